import { join, win32 } from 'node:path'
import { quoteForShell } from '#shared/shell.ts'
import { isTable } from '../storage/documents.ts'
import { readText, writeAtomically } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import { cliScript } from '../storage/installation.ts'

/** What our entry, and our marketplace of views, are called in an agent's files. */
export const gatewayName = 'gatehouse'

/** What agents' configs name. It stays put while the app is updated or moved. */
export function launcherFile(homes: Homes): string {
  return join(homes.gatehouse, 'bin', process.platform === 'win32' ? 'gatehouse.cmd' : 'gatehouse')
}

/** A server entry that runs `gatehouse connect`. */
export function connectEntry(homes: Homes, ...args: string[]): { command: string; args: string[] } {
  return { command: launcherFile(homes), args: ['connect', ...args] }
}

/** A shell line that runs the launcher. Without quotes, where none are needed, every shell reads it alike. */
export function launcherCommand(homes: Homes, ...args: string[]): string {
  const file = process.platform === 'win32' ? launcherFile(homes).replaceAll('\\', '/') : launcherFile(homes)
  return [file, ...args].map((word) => (/^[\w./:-]+$/.test(word) ? word : quoteForShell(word))).join(' ')
}

/** Such an entry is never supervised: the host would be connecting to itself. */
export function pointsAtGatehouse(written: unknown): boolean {
  if (!isTable(written) || typeof written.command !== 'string') return false
  const words: unknown[] = [written.command, ...(Array.isArray(written.args) ? written.args : [])]
  return words.some(
    (word, at) =>
      words[at + 1] === 'connect' && /^gatehouse(\.cmd|\.exe|@.*)?$/i.test(win32.basename(String(word))),
  )
}

/** Points the launcher at the program that is running now. It needs no PATH, and no variable from the agent. */
export async function writeLauncher(homes: Homes): Promise<void> {
  const variables = Object.entries({
    GATEHOUSE_HOME: homes.gatehouse,
    GROK_HOME: homes.grok,
    ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }),
  })
  const text = (process.platform === 'win32' ? batchFile : shellScript)(variables, [
    process.execPath,
    cliScript,
  ])
  if ((await readText(launcherFile(homes))) !== text) await writeAtomically(launcherFile(homes), text, 0o700)
}

const heading = 'Written by Gatehouse, format version 1. Changes are overwritten.'

function shellScript(variables: [string, string][], command: string[]): string {
  const exports = variables.map(([name, value]) => `export ${name}=${quoteForShell(value)}`)
  return [
    '#!/bin/sh',
    `# ${heading}`,
    ...exports,
    `exec ${command.map(quoteForShell).join(' ')} "$@"`,
    '',
  ].join('\n')
}

function batchFile(variables: [string, string][], command: string[]): string {
  const quote = (word: string): string => `"${word.replaceAll('%', '%%')}"`
  const sets = variables.map(([name, value]) => `set ${quote(`${name}=${value}`)}`)
  return [
    '@echo off',
    `rem ${heading}`,
    // Left to itself, chcp would swallow the agent's first message.
    String.raw`"%SystemRoot%\System32\chcp.com" 65001 <nul >nul`,
    'setlocal',
    ...sets,
    `${command.map(quote).join(' ')} %*`,
    '',
  ].join('\r\n')
}
