import { join, posix } from 'node:path'
import { z } from 'zod'
import { attempt, toProblem } from '#shared/errors.ts'
import { describeIssues, readJson, type Table } from '../storage/documents.ts'
import { readText } from '../storage/files.ts'
import { declaredFor } from './dialects.ts'
import { parseHeader, splitDocument } from './header.ts'
import { resolveDeclared } from './layout.ts'
import { claudeManifest, isDocumentKind, loadedKinds, manifestFiles } from './load-table.ts'
import { type Manifest, manifestSchema, slug } from './manifest.ts'
import type { Part } from './part.ts'
import { readComponents } from './read-plugin.ts'
import type { RelativePath } from './relative-path.ts'
import { readTree } from './tree.ts'
import { unknownManifestKeys, unloadedConfigs } from './unknown.ts'

/** An error keeps the plugin, or one of its components, from loading. */
export interface Finding {
  severity: 'error' | 'warning'
  file: string
  message: string
}

/** For a plugin's author: every problem, where reading a plugin stops at the first. */
export async function validatePlugin(root: string, skipped: readonly string[]): Promise<Finding[]> {
  const findings: Finding[] = []
  const tree = await readTree(root, skipped, (file, failure) =>
    findings.push(error(file, toProblem(failure).message)),
  )
  const paths = new Set<string>(tree.files.map(({ path }) => path))
  const manifests: Manifest[] = []
  for (const file of manifestFiles.filter((each) => paths.has(each))) {
    const salvaged = await salvageManifest(root, file, findings)
    if (salvaged) manifests.push(salvaged)
  }
  const [manifest] = manifests
  const read = await attempt(() => readComponents(tree, manifests))
  if (!read.ok) return findings.length > 0 ? findings : [error('.', read.problem.message)]

  const { parts, warnings, passedOver } = read.value
  for (const text of warnings) {
    const [, file = 'hooks/', message = text] = /^(.+?\.(?:json|md))(?::| (?=\()) ?(.*)/is.exec(text) ?? []
    findings.push(error(file, message))
  }
  for (const { file, kind } of passedOver)
    findings.push(
      warning(file, `Its \`${kind}\` is not followed: every agent gets that of another manifest.`),
    )
  for (const file of unloadedConfigs(read.value)) {
    if (!findings.some((finding) => finding.file === file))
      findings.push(warning(file, 'Nothing is loaded from it. Name it in the manifest, if it should be.'))
  }
  for (const part of parts) for (const finding of await checkPart(root, paths, part)) findings.push(finding)
  if (findings.length === 0 && !manifest && parts.every(({ component }) => component.kind === 'scripts')) {
    const catalog = tree.files.find(({ path }) => path.endsWith('-plugin/marketplace.json'))
    findings.push(
      catalog
        ? error(catalog.path, 'This is a marketplace. Validate the folder of each of its plugins.')
        : error(
            'plugin.json',
            'There is no manifest, and there are no skills, commands, agents, hooks or servers.',
          ),
    )
  }
  return findings
}

/** Reports each field that is wrong, and keeps the rest so that the components can be checked too. */
async function salvageManifest(
  root: string,
  file: RelativePath,
  findings: Finding[],
): Promise<Manifest | undefined> {
  const read = await attempt(() => readJson(join(root, file), z.record(z.string(), z.unknown())))
  if (!read.ok)
    return void findings.push(error(file, read.problem.message.replace(`${join(root, file)}: `, '')))

  const written: Table = { ...read.value }
  for (const issue of manifestSchema.safeParse(written).error?.issues ?? []) {
    findings.push(error(file, `${describeIssues(new z.ZodError([issue]))}.`))
    delete written[String(issue.path[0])]
  }
  const manifest = { ...manifestSchema.parse({ name: 'plugin', ...written }), file }
  if (manifest.name !== slug(manifest.name)) {
    findings.push(
      error(
        file,
        `Grok takes only lower-case letters, digits and inner hyphens for \`name\`, as in \`${slug(manifest.name)}\`.`,
      ),
    )
  }
  if (typeof written.author === 'string')
    findings.push(warning(file, 'Grok skips a plugin whose `author` is text; write {"name": …}.'))
  if (
    file === claudeManifest &&
    declaredFor('agents', manifest)?.some((path) => !String(path).endsWith('.md'))
  )
    findings.push(
      warning(file, 'Claude Code refuses a plugin whose `agents` names a folder; list the files.'),
    )
  for (const key of unknownManifestKeys(written))
    findings.push(warning(file, `Gatehouse does not know \`${key}\`, and does not pass it on to agents.`))
  for (const kind of loadedKinds) {
    const declared = declaredFor(kind, manifest) ?? []
    const safe: typeof declared = []
    for (const item of declared) {
      const resolved = typeof item === 'string' ? await attempt(() => resolveDeclared(root, item)) : undefined
      if (resolved?.ok === false) findings.push(error(file, `\`${kind}\`: ${resolved.problem.message}`))
      else safe.push(item)
    }
    if (safe.length < declared.length) Object.assign(manifest, { [kind]: safe, experimental: undefined })
  }
  return manifest
}

async function checkPart(root: string, paths: ReadonlySet<string>, { component }: Part): Promise<Finding[]> {
  const { kind, name, file, runs = '', risks } = component
  const findings = risks.map((risk) => warning(file, `\`${name}\`: ${risk}.`))
  if (isDocumentKind(kind)) {
    const { valid } = await parseHeader(splitDocument((await readText(join(root, file))) ?? '').written)
    if (!valid)
      findings.push(warning(file, 'Its frontmatter is not valid YAML; a value with a colon needs quotes.'))
    if (kind === 'skills' && name !== slug(name))
      findings.push(warning(file, `The skill's name \`${name}\` is not kebab-case.`))
  }
  if (kind === 'mcpServers' && runs === '')
    findings.push(warning(file, `\`${name}\` has an empty URL, so it is never connected.`))
  if (kind === 'hooks' && /(^|\s)\$\{?(CLAUDE|GROK)_PLUGIN_ROOT/.test(runs)) {
    findings.push(
      warning(file, `\`${name}\`: the plugin's root is not quoted, which fails on a path with a space.`),
    )
  }
  for (const rest of runs.split(/_PLUGIN_ROOT\}?"?\//).slice(1)) {
    const path = /^[\w./-]+(?=["'\s]|$)/.exec(rest)?.[0] ?? ''
    const missing = !paths.has(path) && !/^(node_modules|\.venv)\//.test(path)
    if (missing && posix.extname(path).length > 1)
      findings.push(warning(file, `\`${name}\` uses ${path}, which does not exist.`))
  }
  return findings
}

function error(file: string, message: string): Finding {
  return { severity: 'error', file, message }
}

function warning(file: string, message: string): Finding {
  return { severity: 'warning', file, message }
}
