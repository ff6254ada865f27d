import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import { execa } from 'execa'
import { attempt, GatehouseError, messageOf } from '#shared/errors.ts'
import { msg, type Translatable, type Wording } from '#shared/i18n/translatable.ts'
import type { SandboxEntry } from '#shared/rights.ts'
import { resourcesFolder } from '../storage/installation.ts'
import { enter, launchVariable, quote } from './confinement.ts'
import type { FileAccess } from './file-access.ts'
import { systemFolders } from './runtimes.ts'

const onLinux = process.platform === 'linux'
const packages = { bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep' }
/** The library would let every sandbox write here. */
const sharedTemporaryFolder = '/tmp/claude'

/** These are run by programs that cannot read the app's archive, so they are found beside it. */
const locate = createRequire(join(resourcesFolder, 'sandbox', 'index.js')).resolve
const libraryFile = locate('@anthropic-ai/sandbox-runtime')
const socketFilter = join(dirname(libraryFile), '..', 'vendor', 'seccomp', process.arch, 'apply-seccomp')
const fetchPreload = join(resourcesFolder, 'sandbox', 'fetch-through-proxy.cjs')
const ownFiles = [socketFilter, fetchPreload, dirname(locate('undici'))]

const evaluate = `eval "$${launchVariable}"`
/** The library leaves root all its capabilities inside, with which it would ignore the modes of files. */
const launchLine =
  onLinux && process.getuid?.() === 0
    ? `exec setpriv --bounding-set=-all --inh-caps=-all bash -c ${quote(evaluate)}`
    : evaluate

/** All that we ask of `@anthropic-ai/sandbox-runtime`. It allows one of these to a process. */
export class Runtime {
  readonly #manager: typeof SandboxManager

  /** Throws, with the cause and its remedy, unless a sandbox has really been started. */
  static async start(onRefusedHost: (id: string, host: string) => void): Promise<Runtime> {
    checkSystem()
    const started = await attempt(async () => {
      const library: { SandboxManager: typeof SandboxManager } = await import(pathToFileURL(libraryFile).href)
      await library.SandboxManager.initialize({
        network: { allowedDomains: [], deniedDomains: [] },
        filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
        credentials: { files: [{ path: sharedTemporaryFolder, mode: 'deny' }] },
        seccomp: { applyPath: socketFilter },
        // It searches the working folder of this process, which no sandbox may write to. We guard the others.
        mandatoryDenySearchDepth: 1,
      })
      return new Runtime(library.SandboxManager, onRefusedHost)
    })
    if (!started.ok) throw cannotStart(messageOf(started.problem))
    await started.value.#tryOut()
    return started.value
  }

  private constructor(manager: typeof SandboxManager, onRefusedHost: (id: string, host: string) => void) {
    this.#manager = manager
    const violations = manager.getSandboxViolationStore()
    violations.subscribe((events) => {
      for (const { line, command } of events) {
        const host = /^deny network-outbound (\S+) \(host is not on the allow list\)/.exec(line)?.[1]
        if (host && command) onRefusedHost(command, host)
      }
      if (events.length > 0) violations.clear()
    })
  }

  /** `id` is all that ties a connection to its list of hosts, so it must not be guessable. */
  async open(
    id: string,
    { read, write, hidden }: Pick<FileAccess, 'read' | 'write' | 'hidden'>,
    readOnly: readonly string[],
    hosts: string[],
  ): Promise<SandboxEntry> {
    const manager = this.#manager
    const literally = (paths: readonly string[]): { path: string; literal: true }[] =>
      paths.map((path) => ({ path, literal: true }))
    const proxySockets = [manager.getLinuxHttpSocketPath(), manager.getLinuxSocksSocketPath()]
    const filesystem = {
      denyRead: literally(['/', ...hidden]),
      allowRead: literally([...read, ...ownFiles, ...proxySockets.filter((path) => path !== undefined)]),
      allowWrite: literally(write),
      denyWrite: literally(readOnly),
    }
    const line = await manager.wrapWithSandbox(launchLine, 'bash', { filesystem }, undefined, {
      commandId: id,
      commandText: id,
    })
    manager.registerCommandNetworkLists(id, { allowedDomains: hosts })
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(fetchPreload)}` }
    return { line, path: process.env.PATH ?? '', prelude: '', env }
  }

  close(id: string): void {
    this.#manager.unregisterCommandNetworkLists(id)
    this.#manager.cleanupAfterCommand()
  }

  stop(): Promise<void> {
    return this.#manager.reset()
  }

  /** Having the programs does not mean that the kernel lets them work. */
  async #tryOut(): Promise<void> {
    const id = crypto.randomUUID()
    const entry = await this.open(id, { read: systemFolders, write: [], hidden: [] }, [], [])
    const { command, args, env } = enter(entry, { command: 'echo', args: [id], env: {}, cwd: '/' })
    const { stdout, stderr } = await execa(command, args, { env, extendEnv: false, reject: false })
    this.close(id)
    if (stdout === id) return
    await this.stop()
    throw cannotStart(
      msg('A trial run failed: {said}', { said: stderr.split('\n')[0] ?? '' }),
      onLinux
        ? 'It needs user namespaces. On Ubuntu 24.04 and later, give `bwrap` an AppArmor profile that allows them; in a container, allow them there.'
        : undefined,
    )
  }
}

function checkSystem(): void {
  if (process.platform === 'win32')
    throw cannotStart(
      msg('Gatehouse has none for Windows.'),
      'Run Gatehouse in WSL 2, or choose full rights.',
    )
  if (!onLinux) return
  const folders = process.env.PATH?.split(delimiter) ?? []
  const missing = Object.entries(packages).flatMap(([program, name]) =>
    folders.some((folder) => existsSync(join(folder, program))) ? [] : name,
  )
  if (missing.length > 0)
    throw cannotStart(
      msg('These programs are not installed: {list}.', { list: missing.join(', ') }),
      msg('On Debian or Ubuntu, run `sudo apt-get install {list}`.', { list: missing.join(' ') }),
    )
  // Without it the library goes on, and leaves every socket of the user's open.
  if (!existsSync(socketFilter))
    throw cannotStart(
      msg('It has no filter of sockets for this processor ({arch}).', { arch: process.arch }),
      'Choose full rights, or do without this code.',
    )
}

function cannotStart(cause: Translatable, hint?: Wording): GatehouseError {
  return new GatehouseError('sandbox', msg('The sandbox cannot start. {cause}', { cause }), hint)
}
