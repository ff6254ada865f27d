import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Sandbox } from './sandbox.ts'

const preload = pathToFileURL(join(import.meta.dirname, 'interrupt.mjs')).href

/** Starts the built command, which signals itself at one of its changes to the disk. See `interrupt.mjs`. */
export function spawnInterrupted(
  sandbox: Sandbox,
  args: string[],
  plan: { signal?: 'SIGKILL' | 'SIGSTOP'; at?: number; matching?: string },
) {
  return sandbox.spawn(args, {
    env: { NODE_OPTIONS: `--import=${preload}`, INTERRUPT: JSON.stringify(plan) },
  })
}

/** The temporary copies, claims, lock folders and scratch folders in a sandbox. */
export function leftovers(sandbox: Sandbox) {
  return readdirSync(sandbox.root, { recursive: true, withFileTypes: true })
    .filter(
      (entry) =>
        /\.gatehouse-(\d|lock)|\.tmp$/.test(entry.name) ||
        entry.parentPath.endsWith('scratch') ||
        (entry.isDirectory() && entry.name.endsWith('.lock')),
    )
    .map(({ parentPath, name }) => join(parentPath, name))
}
