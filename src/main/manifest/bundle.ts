import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, sep } from 'node:path'
import {
  getMcpConfigForManifest,
  MANIFEST_SCHEMAS_LOOSE,
  type McpbManifestAny,
  replaceVariables,
} from '@anthropic-ai/mcpb/browser'
import { GatehouseError } from '#shared/errors.ts'
import { msg, verbatim } from '#shared/i18n/translatable.ts'
import { folderVariable, mapValues } from '../config/variables.ts'
import { check, isTable, parseJson, type Table } from '../storage/documents.ts'
import { invalidFile, statIfPresent } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import { type Manifest, manifestSchema } from './manifest.ts'
import { overLimit } from './tree.ts'
import { bundleLimits, Zip } from './zip.ts'

const manifestFile = 'manifest.json'
const signature = { start: 'MCPB_SIG_V1', end: 'MCPB_SIG_END' }
const folder = `\${${folderVariable}}`

/** What a bundle's manifest says for this platform. Its texts still hold `${__dirname}` and `${user_config.KEY}`. */
export interface Bundle {
  name: string
  version: string
  author: string
  sha256: string
  command: string
  args: string[]
  env: Record<string, string>
  options: NonNullable<McpbManifestAny['user_config']>
}

export interface OpenBundle {
  bundle: Bundle
  unpack: (root: string, signal?: AbortSignal) => Promise<void>
}

export async function readBundleFile(file: string, home?: string): Promise<OpenBundle> {
  const stats = await statIfPresent(file)
  if (!stats?.isFile()) throw new GatehouseError('not-found', msg('There is no file {file}.', { file }))
  if (stats.size > bundleLimits.bytes) throw overLimit(file, bundleLimits, 'bytes')
  return openBundle(await readFile(file), file, home)
}

/** A plugin's bundle, in the forms of a plugin's own servers and options. */
export async function readPluginBundle(
  file: string,
): Promise<{ servers: Table; options: Manifest['userConfig'] }> {
  const { name, command, args, env, options } = (await readBundleFile(file)).bundle
  const optionName = (key: string): string => key.replace(/\W/g, '_')
  const written = (text: string): string =>
    text.replace(/\$\{__dirname\}|\$\{user_config\.([^}]+)\}|\$/g, (found, key?: string) =>
      key ? `\${user_config.${optionName(key)}}` : found === '$' ? '$$' : found,
    )
  const userConfig = Object.fromEntries(
    Object.entries(options).map(([key, option]) => [optionName(key), option]),
  )
  return {
    servers: { [name]: { command: written(command), args: args.map(written), env: mapValues(env, written) } },
    options: check(manifestSchema, { name, userConfig }, file).userConfig,
  }
}

/** Reads a `.mcpb` archive, and writes nothing. `label` is what messages call it. */
export async function openBundle(bytes: Buffer, label: string, home = homedir()): Promise<OpenBundle> {
  const zip = await Zip.open(withoutSignature(bytes), label)
  const text = await zip.text(manifestFile)
  if (text === undefined) throw invalidFile(label, msg('it has no manifest.json, and so is not a bundle'))
  const manifest = parseManifest(text, `${label}: ${manifestFile}`)
  const { name, version, author, server, compatibility, user_config: options = {} } = manifest
  const platforms: string[] = compatibility?.platforms ?? []
  if (platforms.length > 0 && !platforms.includes(process.platform))
    throw new GatehouseError(
      'refused',
      msg('`{name}` runs only on {list}.', { name, list: platforms.join(', ') }),
    )

  const systemDirs = {
    HOME: home,
    DESKTOP: join(home, 'Desktop'),
    DOCUMENTS: join(home, 'Documents'),
    DOWNLOADS: join(home, 'Downloads'),
  }
  // Each blank is filled with itself, since its value is known only at the start.
  const userConfig = mapValues(options, (_option, key) => `\${user_config.${key}}`)
  const config = await getMcpConfigForManifest({
    manifest,
    extensionPath: folder,
    systemDirs,
    userConfig,
    pathSeparator: sep,
  })
  if (!config) throw invalidFile(label, msg('its manifest does not say how to run it'))
  const entryPoint = server.entry_point.replace(/^\.\//, '')
  // The server runs in the caller's folder, where a relative path would name someone else's file.
  const anchored = (word: string): string =>
    word.replace(/^\.\//, '') === entryPoint && entryPoint !== '' ? `${folder}/${entryPoint}` : word
  const command = /^(?![$/]|[A-Za-z]:).*\//.test(config.command)
    ? `${folder}/${config.command.replace(/^\.\//, '')}`
    : server.type === 'binary'
      ? anchored(config.command)
      : config.command
  const bundle: Bundle = {
    name,
    version,
    author: author.name,
    sha256: sha256(bytes),
    command,
    args: (config.args ?? []).map(anchored),
    env: config.env ?? {},
    options: mapValues(options, (option) => ({
      ...option,
      default: replaceVariables(option.default, {
        ...systemDirs,
        pathSeparator: sep,
        '/': sep,
      }) as typeof option.default,
    })),
  }
  const programs = command.startsWith(folder) ? [command.slice(folder.length + 1)] : []
  return { bundle, unpack: (root, signal) => zip.extract(root, programs, signal) }
}

/** `mcpb sign` appends its signature after the end of the archive. */
function withoutSignature(bytes: Buffer): Buffer {
  const isSigned = bytes.subarray(-signature.end.length).toString() === signature.end
  const start = isSigned ? bytes.lastIndexOf(signature.start) : -1
  if (start < 2) return bytes
  const archive = Buffer.from(bytes.subarray(0, start))
  // Later releases count it as the archive's comment, whose length is the last field before it.
  if (archive.readUInt16LE(start - 2) === bytes.length - start) archive.writeUInt16LE(0, start - 2)
  return archive
}

function parseManifest(text: string, file: string): McpbManifestAny {
  const written = parseJson(text, file)
  const version = isTable(written) ? String(written.manifest_version ?? written.dxt_version) : ''
  if (!Object.hasOwn(MANIFEST_SCHEMAS_LOOSE, version))
    throw invalidFile(
      file,
      msg('its `manifest_version` is not one of {list}', {
        list: Object.keys(MANIFEST_SCHEMAS_LOOSE).join(', '),
      }),
    )
  const { data, error } =
    MANIFEST_SCHEMAS_LOOSE[version as keyof typeof MANIFEST_SCHEMAS_LOOSE].safeParse(written)
  if (error) {
    const issues = error.issues.slice(0, 3).map(({ path, message }) => `\`${path.join('.')}\` ${message}`)
    throw invalidFile(file, verbatim(issues.join('; ')))
  }
  // The library makes a pattern of each key.
  const badKey = Object.keys(data.user_config ?? {}).find((key) => !/^[\w.-]+$/.test(key))
  if (badKey !== undefined) throw invalidFile(file, msg('`{name}` cannot name a variable.', { name: badKey }))
  return data as McpbManifestAny
}
