import { posix } from 'node:path'
import { groupBy } from '#shared/collections.ts'
import type { Command } from '../../manifest/commands.ts'
import { generatedFolders } from '../../manifest/load-table.ts'
import { type RelativePath, relativePath } from '../../manifest/relative-path.ts'

const longestName = 64
const largestSkill = 4000
/** Arguments, shell commands and file mentions, none of which a skill fills in. */
const placeholder = /\$ARGUMENTS|\$\d|! ?`|(?:^|\s)@\S/

interface CommandSkill {
  command: Command
  path: RelativePath
  text: string
}

/** The skills that Codex makes of a plugin's commands when it installs one itself, under the same names. */
export function commandSkills(commands: readonly Command[]): CommandSkill[] {
  const skills = commands.flatMap((command) => skillOf(command) ?? [])
  // It makes none where two commands would get one name.
  return [...groupBy(skills, ({ path }) => path).values()].flatMap((same) => (same.length > 1 ? [] : same))
}

function skillOf(command: Command): CommandSkill | undefined {
  const { component, path, body } = command
  const written = component.header?.description
  const description = typeof written === 'string' ? written.trim() : ''
  const source = path.slice(0, -'.md'.length).replaceAll('/', '-')
  const name = `source-command-${source}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/-$/, '')
  const isTemplate = placeholder.test(body) || (body.includes('{{') && body.includes('}}'))
  if (!description || isTemplate || name.length > longestName || posix.basename(path) === 'README.md')
    return undefined
  const text = [
    `---\nname: "${name}"\ndescription: ${JSON.stringify(description)}\n---`,
    `# ${name}`,
    `Use this skill when the user asks to run the migrated source command \`${source}\`.`,
    '## Command Template',
    `${body.trim()}\n`,
  ].join('\n\n')
  if (Buffer.byteLength(text) > largestSkill) return undefined
  return { command, path: relativePath(`${generatedFolders.skills}/${name}/SKILL.md`), text }
}
