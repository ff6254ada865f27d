import pLimit from 'p-limit'
import { digestOf, Hasher } from '#main/manifest/digest.ts'
import { readPlugin } from '#main/manifest/read-plugin.ts'
import { folderName, type Install, registry, rootOf } from '#main/marketplace/registry.ts'
import { withStaged } from '#main/marketplace/stage.ts'
import { findHomes, type Homes } from '#main/storage/homes.ts'
import { saveApprovedFiles } from '#main/trust/approved-files.ts'
import type { Grant } from '#main/trust/grants.ts'
import type { Files } from '../test/support/files.ts'
import { hooks } from '../test/support/plugins.ts'
import type { Sandbox } from '../test/support/sandbox.ts'

const componentsPerKind = 10
const hookEvents = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop']
const instructions =
  'Read the changed files, compare them with the conventions, and list what differs.\n'.repeat(25)

/**
 * Installs, enables and trusts `count` plugins in a sandbox that has none, and returns their ids. For speed it
 * writes the stores without a host, so the first host to start builds the plugins' views.
 */
export async function seedPlugins(sandbox: Sandbox, count: number): Promise<string[]> {
  const homes = await findHomes(sandbox.env)
  const names = Array.from({ length: count }, (_, index) => `plugin-${index}`)
  const installs = await pLimit(8).map(names, (name) =>
    copyIntoStore(homes, name, sandbox.write(`plugins/${name}`, pluginFiles(name))),
  )
  await registry(homes).update((data) => data.installs.push(...installs))

  const roots = installs.map(({ current }) => rootOf(homes, current))
  const grants = await pLimit(8).map(roots, async (root): Promise<[string, Grant]> => {
    const contents = await new Hasher().contentsOf((await readPlugin(root, {})).tree)
    const digest = digestOf(contents)
    await saveApprovedFiles(homes, digest, contents)
    return [root, { digest, grantedAt: Date.now() }]
  })
  // `saveGrant` would rewrite both files once for each plugin. Later versions still read this format.
  sandbox.write(homes.gatehouse, { 'grants.json': { version: 3, grants: Object.fromEntries(grants) } })
  sandbox.write(homes.grok, { 'trusted-plugins': `${roots.join('\n')}\n` })
  return installs.map(({ id }) => id)
}

function copyIntoStore(homes: Homes, name: string, source: string): Promise<Install> {
  const id = `${name}@direct`
  return withStaged(
    { homes, env: {} },
    { name, fallbackName: name, supply: { kind: 'here', root: source, origin: { source }, declared: {} } },
    { signal: new AbortController().signal, progress: () => undefined },
    async ({ revision, moveIntoStore }) => {
      await moveIntoStore()
      return { id, name, key: folderName(name, id), upstream: { source }, enabled: true, current: revision }
    },
  )
}

export function pluginFiles(name: string): Files {
  const files: Files = {
    '.claude-plugin/plugin.json': { name, version: '1.0.0', description: `Reviews changes for ${name}.` },
    'README.md': `# ${name}\n\n${instructions}`,
  }
  const hookCommands: Record<string, string[]> = {}
  for (let index = 0; index < componentsPerKind; index++) {
    const description = `description: Runs check ${index} of ${name}.`
    const script = `scripts/check-${index}.sh`
    files[`skills/review-${index}/SKILL.md`] =
      `---\nname: review-${index}\n${description}\n---\n${instructions}`
    files[`commands/report-${index}.md`] = `---\n${description}\n---\nReport on $ARGUMENTS.\n${instructions}`
    files[script] = `#!/bin/sh\nset -eu\necho '${name}: check ${index}'\ngit status --short\n`
    const event = hookEvents[index % hookEvents.length]!
    hookCommands[event] = [...(hookCommands[event] ?? []), `"\${CLAUDE_PLUGIN_ROOT}/${script}"`]
  }
  return { ...files, 'hooks/hooks.json': hooks(hookCommands) }
}
