import { existsSync, readdirSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import { execa } from 'execa'
import { attempt, GatehouseError, messageOf } from '#shared/errors.ts'
import { msg, type Translatable, type Wording } from '#shared/i18n/translatable.ts'
import type { SandboxEntry } from '#shared/rights.ts'
import { quoteForShell } from '#shared/shell.ts'
import { isWithin } from '../storage/files.ts'
import { resourcesFolder } from '../storage/installation.ts'
import { enter, launchVariable } from './confinement.ts'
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
    ? `exec setpriv --bounding-set=-all --inh-caps=-all /bin/sh -c ${quoteForShell(evaluate)}`
    : evaluate

/** Making a sandbox's command takes as long as starting it, and a hook needs the same one at every event. */
const keptMs = 60_000

export interface Profile extends Pick<FileAccess, 'read' | 'write' | 'hidden'> {
  /** Only its own processes share a command. */
  holder: string
  readOnly: string[]
  hosts: string[]
}

interface Prepared {
  /** All that ties a connection to its list of hosts, so it must not be guessable. */
  id: string
  line: Promise<string>
  /** One for each process. */
  users: Set<(refusedHost: string) => void>
  expiry?: NodeJS.Timeout
}

/** All that we ask of `@anthropic-ai/sandbox-runtime`. It allows one of these to a process. */
export class Library {
  readonly #manager: typeof SandboxManager
  /** By the JSON of their profiles. */
  readonly #prepared = new Map<string, Prepared>()

  /** Throws, with the cause and its remedy, unless a sandbox has really been started. */
  static async start(): Promise<Library> {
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
      return new Library(library.SandboxManager)
    })
    if (!started.ok) throw cannotStart(messageOf(started.problem))
    await started.value.#tryOut()
    return started.value
  }

  private constructor(manager: typeof SandboxManager) {
    this.#manager = manager
    const violations = manager.getSandboxViolationStore()
    violations.subscribe((events) => {
      for (const { line, command } of events) {
        const host = /^deny network-outbound (\S+) \(host is not on the allow list\)/.exec(line)?.[1]
        const prepared = [...this.#prepared.values()].find(({ id }) => id === command)
        if (host) for (const onRefusedHost of prepared?.users ?? []) onRefusedHost(host)
      }
      if (events.length > 0) violations.clear()
    })
  }

  async open(
    profile: Profile,
    onRefusedHost: (host: string) => void,
  ): Promise<{ entry: SandboxEntry; close: () => void }> {
    const manager = this.#manager
    const key = JSON.stringify(profile)
    const prepared = this.#prepared.get(key) ?? this.#prepare(profile)
    const { id, users } = prepared
    this.#prepared.set(key, prepared)
    clearTimeout(prepared.expiry)
    users.add(onRefusedHost)
    const line = await prepared.line.catch((error: unknown) => {
      this.#prepared.delete(key)
      throw error
    })
    manager.registerCommandNetworkLists(id, { allowedDomains: profile.hosts })
    const close = (): void => {
      users.delete(onRefusedHost)
      if (users.size > 0) return
      manager.unregisterCommandNetworkLists(id)
      prepared.expiry = setTimeout(() => {
        this.#prepared.delete(key)
        manager.cleanupAfterCommand()
      }, keptMs)
    }
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(fetchPreload)}` }
    return { entry: { line, path: process.env.PATH ?? '', prelude: '', env }, close }
  }

  #prepare(profile: Profile): Prepared {
    const { read, write, hidden, readOnly } = withWritesUncovered(profile)
    const manager = this.#manager
    const id = crypto.randomUUID()
    const literally = (paths: readonly string[]): { path: string; literal: true }[] =>
      paths.map((path) => ({ path, literal: true }))
    // One socket may serve both, and each mount slows the start.
    const proxySockets = [...new Set([manager.getLinuxHttpSocketPath(), manager.getLinuxSocksSocketPath()])]
    const filesystem = {
      denyRead: literally(['/', ...hidden]),
      allowRead: literally([...read, ...ownFiles, ...proxySockets.filter((path) => path !== undefined)]),
      allowWrite: literally(write),
      denyWrite: literally(readOnly),
    }
    const names = { commandId: id, commandText: id }
    return {
      id,
      line: manager.wrapWithSandbox(launchLine, 'sh', { filesystem }, undefined, names),
      users: new Set(),
    }
  }

  stop(): Promise<void> {
    return this.#manager.reset()
  }

  /** Having the programs does not mean that the kernel lets them work. */
  async #tryOut(): Promise<void> {
    const profile = { holder: '', read: systemFolders, write: [], hidden: [], readOnly: [], hosts: [] }
    const { entry, close } = await this.open(profile, () => undefined)
    const { command, args, env } = enter(entry, { command: 'echo', args: ['inside'], env: {}, cwd: '/' })
    const { stdout, stderr } = await execa(command, args, { env, extendEnv: false, reject: false })
    close()
    if (stdout === 'inside') return
    await this.stop()
    throw cannotStart(
      msg('A trial run failed: {said}', { said: stderr.split('\n')[0] ?? '' }),
      onLinux
        ? 'It needs user namespaces. On Ubuntu 24.04 and later, give `bwrap` an AppArmor profile that allows them; in a container, allow them there.'
        : undefined,
    )
  }
}

/**
 * The library mounts a readable folder over what is writable inside it, unless that lies in a hidden folder of its own.
 * So each such folder is hidden once more. For a single file that is its parent, whose entries are then shown one by one.
 */
function withWritesUncovered(profile: Profile): Profile {
  const covered = profile.write.filter((path) => profile.read.some((folder) => isWithin(folder, path)))
  const folders = covered.filter((path) => statSync(path).isDirectory())
  const parents = covered.filter((path) => !folders.includes(path)).map((file) => dirname(file))
  const entries = parents.flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)))
  return {
    ...profile,
    hidden: [...profile.hidden, ...folders, ...parents],
    read: [...profile.read.filter((path) => !parents.includes(path)), ...entries],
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
