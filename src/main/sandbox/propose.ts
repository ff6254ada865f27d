import { existsSync } from 'node:fs'
import { dirname, relative } from 'node:path'
import type { Component } from '#shared/components.ts'
import { attempt } from '#shared/errors.ts'
import { includesRight, noRights, projectWord, type Right, type Rights, withRight } from '#shared/rights.ts'
import { isWithin } from '../storage/files.ts'
import { expandTilde, type Homes } from '../storage/homes.ts'
import { checkRights } from './check-rights.ts'
import type { ProtectedPlaces } from './protected-places.ts'
import { isScript, systemFolders } from './runtimes.ts'

const mostProposed = 20
const pythonIndex = ['pypi.org', 'files.pythonhosted.org']
/** Programs that download what they run. */
const packageHosts = new Map([
  ['npx', ['*.npmjs.org']],
  ['bunx', ['*.npmjs.org']],
  ['uvx', pythonIndex],
  ['pipx', pythonIndex],
])

/** What a review shows of code that would run in the sandbox. */
export type Runner = Pick<Component, 'kind' | 'name' | 'description' | 'runs'>

/** A first guess at the rights that this code needs, from what its definitions name. It never includes steering. */
export async function proposeRights(
  runners: readonly Runner[],
  homes: Homes,
  places: ProtectedPlaces,
): Promise<Rights> {
  const named = runners.flatMap((runner) => [
    ...rightsOfKind(runner),
    ...(runner.runs ?? '').split(/[\s'"=,;()]/).flatMap((word) => rightsOfWord(word, homes)),
  ])
  const distinct = new Map(named.map((right) => [`${right.access} ${right.target}`, right]))
  // A right to write makes one to read needless.
  const widestFirst = [...distinct.values()].toSorted(
    (a, b) => Number(b.access === 'write') - Number(a.access === 'write'),
  )
  let rights = noRights
  for (const right of widestFirst.slice(0, mostProposed)) {
    const checked = await attempt(() => checkRights(withRight(rights, right), homes, places))
    if (checked.ok && !includesRight(rights, right)) rights = checked.value
  }
  return rights
}

function rightsOfKind({ kind, name, description = '' }: Runner): Right[] {
  if (kind === 'mcpServers') return []
  // Such a hook usually formats the file that was just edited.
  const followsEdits = kind === 'hooks' && name === 'PostToolUse' && /Edit|Write/.test(description)
  return [{ access: followsEdits ? 'write' : 'read', target: projectWord }]
}

function rightsOfWord(word: string, homes: Homes): Right[] {
  const hosts =
    /^[a-z]+:\/\//.test(word) && URL.canParse(word) ? [new URL(word).host] : packageHosts.get(word)
  if (hosts) return hosts.map((target) => ({ access: 'hosts', target }))
  if (/^(?:\.$|\$\{?(?:PWD|CLAUDE_PROJECT_DIR)\b)/.test(word))
    return [{ access: 'read', target: projectWord }]
  // A script usually loads the files beside it.
  const path = expandTilde(isScript(word) ? dirname(word) : word, homes)
  // A definition could name `~/.ssh` just to have it proposed.
  const isPrivate = isWithin(homes.user, path) && relative(homes.user, path).startsWith('.')
  const isSystem = systemFolders.some((folder) => isWithin(folder, path))
  return path.startsWith('/') && !isPrivate && !isSystem && existsSync(path)
    ? [{ access: 'read', target: path }]
    : []
}
