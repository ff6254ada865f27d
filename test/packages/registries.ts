// An MCP registry and an npm registry on loopback, and the packages and bundles that they serve.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { crc32, deflateRawSync } from 'node:zlib'
import { execaSync } from 'execa'
import { type Files, under } from '../support/files.ts'
import type { Sandbox } from '../support/sandbox.ts'

const official = 'io.modelcontextprotocol.registry/official'

export async function serve(
  sandbox: Sandbox,
  answer: (url: URL, response: ServerResponse, request: IncomingMessage) => unknown,
) {
  const requests: URL[] = []
  const server = createServer((request, response) => {
    const url = new URL(request.url!, `http://${request.headers.host}`)
    requests.push(url)
    answer(url, response, request)
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  const stop = () => {
    server.closeAllConnections()
    return new Promise((resolve) => server.close(resolve))
  }
  sandbox.onDispose(stop)
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, stop }
}

/** An item of `GET /v0.1/servers`. */
export function entry(name: string, server: object = {}, state: object = {}) {
  return {
    server: { name, version: '1.0.0', description: `The ${name} server.`, ...server },
    _meta: { [official]: { status: 'active', updatedAt: '2025-01-01T00:00:00Z', isLatest: true, ...state } },
  }
}

export function npmWay(identifier: string, more: object = {}) {
  return { registryType: 'npm', identifier, version: '1.0.0', transport: { type: 'stdio' }, ...more }
}

export async function startRegistry(sandbox: Sandbox, items: any[] = []) {
  const state = {
    items,
    files: new Map<string, Buffer>(),
    /** Answers a page in the registry's stead, if it returns anything. */
    misbehave: undefined as ((url: URL, response: ServerResponse) => unknown) | undefined,
  }
  const served = await serve(sandbox, (url, response) => {
    const file = state.files.get(url.pathname)
    if (file) return response.end(file)
    if (url.pathname !== '/v0.1/servers' || Number(url.searchParams.get('limit')) > 100)
      return response.writeHead(404).end()
    if (state.misbehave?.(url, response)) return undefined
    const since = Date.parse(url.searchParams.get('updated_since') ?? '')
    const listed = since
      ? state.items.filter((item) => Date.parse(item?._meta?.[official].updatedAt) > since)
      : state.items
    const start = Number(url.searchParams.get('cursor'))
    const end = start + Number(url.searchParams.get('limit'))
    const metadata = { nextCursor: end < listed.length ? String(end) : undefined }
    return response.end(JSON.stringify({ servers: listed.slice(start, end), metadata }))
  })
  return Object.assign(state, served)
}

/** A server whose `about` tool tells its version, arguments, variables and file. With `PORT` it speaks HTTP. */
export function serverScript(version: string, tools = ['about']) {
  return `#!/usr/bin/env node
const { argv, env } = process
function answer({ id, method, params }) {
  if (id === undefined) return undefined
  const about = { version: '${version}', args: argv.slice(2), env, file: __filename }
  const result = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'packaged', version: '${version}' } },
    'tools/list': { tools: ${JSON.stringify(tools)}.map((name) => ({ name, inputSchema: { type: 'object' } })) },
    'tools/call': { content: [{ type: 'text', text: JSON.stringify(about) }] },
    ping: {},
  }[method]
  return JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No such method' } }) })
}
if (env.PORT)
  require('http').createServer(async (request, response) => {
    env.SEEN_HEADER = request.headers['x-team']
    if (request.method !== 'POST') return response.writeHead(405).end()
    const text = answer(await require('stream/consumers').json(request))
    response.writeHead(text ? 200 : 202, { 'content-type': 'application/json' }).end(text)
  }).listen(Number(env.PORT), '127.0.0.1')
else
  require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const text = answer(JSON.parse(line))
    if (text) console.log(text)
  })
`
}

interface Release {
  tools?: string[]
  publisher?: string
  /** More of its package.json. */
  manifest?: object
  files?: Files
}

/** Also points the sandbox's npm at it, in the user's own config. */
export async function startNpmRegistry(sandbox: Sandbox) {
  const packages = new Map<
    string,
    { name: string; 'dist-tags': Record<string, string>; versions: Record<string, object> }
  >()
  const tarballs = new Map<string, Buffer>()
  const served = await serve(sandbox, ({ pathname }, response) => {
    const found = packages.get(decodeURIComponent(pathname.slice(1)))
    const body = tarballs.get(pathname) ?? (found && JSON.stringify(found))
    response
      .writeHead(body ? 200 : 404, { 'content-type': 'application/json' })
      .end(body ?? '{"error":"Not found"}')
  })
  sandbox.write(sandbox.home, { '.npmrc': `registry=${served.url}/\n` })

  /** Publishes a folder that holds a package.json. */
  function publishFolder(folder: string, publisher = 'ada') {
    const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
    const { name, version } = manifest
    const tarball = Buffer.from(
      execaSync(
        'tar',
        ['czf', '-', '--exclude=node_modules', '-C', join(folder, '..'), folder.split('/').at(-1)!],
        { encoding: 'buffer', stripFinalNewline: false },
      ).stdout,
    )
    const path = `/${name}/-/${name.split('/').at(-1)}-${version}.tgz`
    const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`
    const known = packages.get(name) ?? {
      name,
      'dist-tags': {} as Record<string, string>,
      versions: {} as Record<string, object>,
    }
    known.versions[version] = {
      ...manifest,
      _npmUser: { name: publisher },
      dist: { tarball: served.url + path, integrity },
    }
    known['dist-tags'].latest = version
    packages.set(name, known)
    tarballs.set(path, tarball)
    return integrity
  }

  /** Returns its integrity. */
  function publish(name: string, version: string, { tools, publisher, manifest, files }: Release = {}) {
    const own = {
      'package.json': { name, version, bin: 'server.js', ...manifest },
      'server.js': serverScript(version, tools),
      ...files,
    }
    return publishFolder(
      join(sandbox.write(`published/${name}/${version}`, under('package', own)), 'package'),
      publisher,
    )
  }
  return { ...served, publish, publishFolder }
}

export interface Member {
  path: string
  content?: string | Buffer
  mode?: number
  /** What the archive claims, where that is not the truth. */
  size?: number
}

/** Written by hand, since no library writes the archives that have to be refused. */
export function zip(members: Member[]): Buffer {
  const [bodies, directory]: [Buffer[], Buffer[]] = [[], []]
  let offset = 0
  const fields = (...values: [bytes: number, value: number][]) =>
    Buffer.concat(
      values.map(([bytes, value]) => {
        const field = Buffer.alloc(bytes)
        field.writeUIntLE(value, 0, bytes)
        return field
      }),
    )
  for (const { path, content = '', mode = 0o100644, size } of members) {
    const [name, data] = [Buffer.from(path), Buffer.from(content)]
    const packed = data.length > 0 ? deflateRawSync(data) : data
    const common = fields(
      [2, 20],
      [2, 0x800],
      [2, data.length > 0 ? 8 : 0],
      [4, 0],
      [4, crc32(data)],
      [4, packed.length],
      [4, size ?? data.length],
      [2, name.length],
      [2, 0],
    )
    const body = Buffer.concat([fields([4, 0x04034b50]), common, name, packed])
    directory.push(
      fields([4, 0x02014b50], [2, 0x314]),
      common,
      fields([6, 0], [4, mode * 0x10000], [4, offset]),
      name,
    )
    bodies.push(body)
    offset += body.length
  }
  const listing = Buffer.concat(directory)
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, members.length],
    [2, members.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  )
  return Buffer.concat([...bodies, listing, end])
}

export function bundleManifest(version = '1.0.0', config: object = {}, more: object = {}) {
  return {
    manifest_version: '0.3',
    name: 'tides',
    version,
    description: 'Tide tables.',
    author: { name: 'Ada' },
    server: {
      type: 'node',
      entry_point: 'server/index.js',
      mcp_config: { command: 'node', args: ['${__dirname}/server/index.js'], ...config },
    },
    ...more,
  }
}

export function bundle(manifest: { version: string } = bundleManifest(), more: Member[] = []): Buffer {
  return zip([
    { path: 'manifest.json', content: JSON.stringify(manifest) },
    { path: 'server/index.js', content: serverScript(manifest.version) },
    ...more,
  ])
}

export const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex')
