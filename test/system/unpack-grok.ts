import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { modules, requireNoNetwork, unpackedGrok } from './agents.ts'

/** Grok's launcher unpacks the program into each new home, which takes seconds. The tests share one copy. */
export async function setup() {
  requireNoNetwork()
  rmSync(unpackedGrok, { recursive: true, force: true })
  await execa(join(modules, '.bin/grok'), ['--version'], {
    extendEnv: false,
    env: { PATH: process.env.PATH, HOME: unpackedGrok, GROK_HOME: unpackedGrok },
  })
}
