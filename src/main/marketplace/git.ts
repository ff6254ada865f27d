import { randomUUID } from 'node:crypto'
import { mkdir, realpath, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { SimpleGit } from 'simple-git'
import { attempt, GatehouseError, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { mask } from '../config/masking.ts'
import type { Variables } from '../config/variables.ts'
import { isAtOrUnder, relativePath, resolveInside } from '../manifest/relative-path.ts'
import { type TreeLimits, treeLimits } from '../manifest/tree.ts'
import { listFolder, mebibyte, removeTree } from '../storage/files.ts'
import { endTree, markVariable, signalTree } from '../storage/process-tree.ts'
import { progressOf, type Task, throwIfCancelled } from '../storage/task.ts'
import { FetchGuard, largestObject, marketplaceLimits, objectTooLarge, type Unpacked } from './git-limits.ts'
import type { GitLocation } from './git-location.ts'
import {
  mostSubmodules,
  parseSubmodules,
  type Submodule,
  submoduleLocation,
  submodulesFile,
} from './submodules.ts'

const silenceMs = 60_000
// The user's way of reaching servers carries over. Variables that point git at another repository do not.
const keptVariables =
  /^GIT_(SSH|SSH_COMMAND|SSL_CA\w+|SSL_CERT|SSL_KEY|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/
// Outranks the repository's .gitattributes, which could otherwise convert bytes or call a filter program.
const verbatim = '* -text -eol -filter -ident -working-tree-encoding\n'

/**
 * Leaves the files of one commit, or of its subfolder, in the new folder `into`, byte for byte and without `.git`.
 * Nothing is unpacked until all of it is known to keep `limits`. Returns the commit.
 * Submodules come at the commits that it records. One that cannot be had stays empty: see `findUnfetched`.
 */
export async function checkOut(
  location: GitLocation,
  into: string,
  env: Variables,
  task: Task,
  limits: TreeLimits = treeLimits,
  unpacked: Unpacked = { entries: 0, bytes: 0, submodules: 0 },
): Promise<string> {
  const { url, ref, sha, subdir } = location
  const guard = new FetchGuard(url, join(into, '.git'), unpacked)
  const guarded = { ...task, signal: AbortSignal.any([task.signal, guard.signal]) }
  // Git leaves its transport (git-remote-http, ssh) behind when it is stopped, waiting for the server for ever.
  const mark = { token: randomUUID() }
  const marked = { ...env, [markVariable]: mark.token }
  const stopTransport = (): void => void signalTree(mark, false, 'SIGTERM')
  const fetch = ['fetch', '--progress', '--no-tags', ...(subdir ? ['--filter=blob:none'] : [])]

  async function fetchCommit(git: SimpleGit): Promise<string> {
    await git.raw(...fetch, '--depth=1', '--', 'origin', sha ?? ref ?? 'HEAD')
    const commit = (await git.raw('rev-parse', '--verify', 'FETCH_HEAD^{commit}')).trim()
    if (!sha || commit === sha) return commit
    throw new GatehouseError(
      'refused',
      msg('{url} gave commit {commit}, which does not match the pin {sha}.', { url, commit, sha }),
    )
  }

  async function unpack(git: SimpleGit, tree: string): Promise<void> {
    if (subdir) {
      // Asked for sizes now, git would fetch the files that the filter left out one at a time.
      await guard.measure(git, tree, limits, { sizes: false })
      const missing = await missingFiles(git, tree)
      const asking = await openGit(into, marked, guarded, missing)
      if (missing) await guard.download(limits, () => asking.raw(...fetch, '--stdin', '--', 'origin'))
    }
    await guard.measure(git, tree, limits, { sizes: true })
    task.progress(progressOf(msg('Unpacking files')))
    await git.raw('read-tree', '-v', '-u', subdir ? `--prefix=${subdir}/` : '--reset', tree)
  }

  async function checkOutSubmodule({ path, url: written, sha: pin }: PinnedSubmodule): Promise<void> {
    const folder = join(into, path)
    // Where names are compared without case, a link may have taken the place of the folder.
    if ((await resolveInside(await realpath(into), relativePath(path))) !== path) return
    if ((await listFolder(folder)).length > 0 || ++unpacked.submodules > mostSubmodules) return
    const fetched = await attempt(() =>
      checkOut(submoduleLocation(url, written, pin), folder, env, task, limits, unpacked),
    )
    throwIfCancelled(task.signal)
    if (fetched.ok) return
    // Or each of the others could take as long, or as much room, before it failed too.
    if (['too-large', 'timeout'].includes(fetched.problem.code)) unpacked.submodules = mostSubmodules
    await removeTree(folder)
    await mkdir(folder)
  }

  await mkdir(into, { recursive: true })
  task.progress(progressOf(msg('Contacting {url}', { url })))
  // At once, since an app that is quitting does not wait for what follows.
  guarded.signal.addEventListener('abort', stopTransport)
  try {
    const git = await openGit(into, marked, guarded)
    await git.raw('init', '--quiet', '--template=', ...(sha?.length === 64 ? ['--object-format=sha256'] : []))
    await mkdir(join(into, '.git', 'info'))
    await writeFile(join(into, '.git', 'info', 'attributes'), verbatim)
    await git.raw('remote', 'add', '--', 'origin', url)
    // A server may ignore the filter, and send the whole repository around a subfolder.
    const received = subdir ? { ...marketplaceLimits, subject: msg('a repository') } : limits
    const { commit, submodules } = await guard.download(received, async () => {
      const fetched = await fetchCommit(git)
      const tree = subdir ? await subtree(git, fetched, subdir) : fetched
      if (tree) await unpack(git, tree)
      return { commit: fetched, submodules: await listSubmodules(git, fetched, into, subdir) }
    })
    await removeTree(join(into, '.git'))
    for (const submodule of submodules) await checkOutSubmodule(submodule)
    return commit
  } catch (error) {
    await endTree(mark, false)
    throwIfCancelled(task.signal)
    guard.signal.throwIfAborted()
    throw error instanceof GatehouseError ? error : explain(error, location)
  } finally {
    guarded.signal.removeEventListener('abort', stopTransport)
  }
}

type PinnedSubmodule = Submodule & { sha: string }

/** Those at or under `subdir`. Leaves their list and their empty folders in `into`, as a whole checkout has them. */
async function listSubmodules(
  git: SimpleGit,
  commit: string,
  into: string,
  subdir = '',
): Promise<PinnedSubmodule[]> {
  const blob = /^100\d+ blob (\w+)\t/.exec(await git.raw('ls-tree', commit, '--', submodulesFile))?.[1]
  if (!blob || Number(await git.raw('cat-file', '-s', blob)) > mebibyte) return []
  const text = await git.raw('cat-file', 'blob', blob)
  const pinned: PinnedSubmodule[] = []
  const wanted = parseSubmodules(text).filter(({ path }) => isAtOrUnder(path, subdir))
  for (const { path, url } of wanted.slice(0, mostSubmodules)) {
    const entry = await attempt(() => git.raw('ls-tree', '-z', commit, '--', relativePath(path)))
    const [, sha, listed] = /^160000 commit (\w+)\t(.*)\0$/.exec(entry.ok ? entry.value : '') ?? []
    if (sha && listed === path) pinned.push({ path, url, sha })
  }
  if (subdir && subdir.toLowerCase().split('/')[0] !== submodulesFile)
    await writeFile(join(into, submodulesFile), text, { flag: 'wx' })
  if (pinned.some(({ path }) => path === subdir)) await mkdir(join(into, subdir), { recursive: true })
  return pinned
}

/** The id of the folder at `path`, if the commit has one there. */
async function subtree(git: SimpleGit, commit: string, path: string): Promise<string | undefined> {
  return /^\d+ tree (\w+)\t/.exec(await git.raw('ls-tree', commit, '--', path))?.[1]
}

/** The ids, one a line, of the files under `tree` that the filter has left at the server. */
async function missingFiles(git: SimpleGit, tree: string): Promise<string> {
  const objects = await git.raw('rev-list', '--objects', '--quiet', '--missing=print', tree)
  return objects.replaceAll('?', '')
}

async function openGit(
  folder: string,
  inherited: Variables,
  { signal, progress }: Task,
  input?: string,
): Promise<SimpleGit> {
  const env: Variables = {
    ...Object.fromEntries(
      Object.entries(inherited).filter(([name]) => !name.startsWith('GIT_') || keptVariables.test(name)),
    ),
    LC_ALL: 'C',
    GIT_LITERAL_PATHSPECS: '1',
    // With the threshold below, git gives up on reading an object's size, and not after inflating gigabytes.
    GIT_ALLOC_LIMIT: String(largestObject + 1),
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
    // Stored credentials still work; nothing may wait for a person.
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS_REQUIRE: 'never',
  }
  const config = {
    'core.hooksPath': join(folder, '.git', 'no-hooks'),
    'core.fsmonitor': 'false',
    'fetch.recurseSubmodules': 'false',
    'submodule.recurse': 'false',
    'maintenance.auto': 'false',
    'gc.auto': '0',
    'core.bigFileThreshold': '2047m',
    // What arrives stays packed, where its size can be watched.
    'fetch.unpackLimit': '1',
    // A server that is told we have the commit would leave out its files.
    'fetch.negotiationAlgorithm': 'noop',
  }
  const { simpleGit } = await import('simple-git')
  const git = simpleGit({
    baseDir: folder,
    abort: signal,
    input: (commands) => (commands.includes('--stdin') ? input : undefined),
    timeout: { block: silenceMs },
    config: Object.entries(config).map((pair) => pair.join('=')),
    allowConfig: Object.keys(config),
    allowEnvironment: [...Object.keys(env), 'GIT_SSH_COMMAND'],
    unsafe: { allowUnsafeTemplateDir: true },
    progress: ({ stage, progress: percent }) =>
      progress(progressOf(msg('Fetching: {stage}', { stage: stage.replace(':', '') }), percent / 100)),
  }).env(env)
  if (env.GIT_SSH) return git
  const ssh =
    env.GIT_SSH_COMMAND ?? (await git.raw('config', '--default', 'ssh', '--get', 'core.sshCommand')).trim()
  return git.env({ ...env, GIT_SSH_COMMAND: `${ssh} -o BatchMode=yes` })
}

function explain(error: unknown, { url, ref, sha }: GitLocation): GatehouseError {
  const output = toProblem(error).message
  if (error instanceof Error && 'plugin' in error && error.plugin === 'timeout') {
    return new GatehouseError(
      'timeout',
      msg('{url} sent nothing for {seconds} s.', { url, seconds: silenceMs / 1000 }),
      'Check your connection.',
    )
  }
  if (/attempting to allocate \d+ over limit/.test(output)) return objectTooLarge(url)
  if (/spawn git ENOENT/.test(output))
    return new GatehouseError('missing-command', '`git` is not on your PATH.', 'Install git.')
  if (sha && /not our ref|unadvertised object|couldn't find remote ref/.test(output)) {
    return new GatehouseError(
      'refused',
      msg('{url} has no commit matching the pin {sha}.', { url, sha }),
      "Tell the marketplace's maintainer.",
    )
  }
  if (/couldn't find remote ref/.test(output)) {
    return new GatehouseError(
      'git',
      ref ? msg('{url} has no branch or tag `{ref}`.', { url, ref }) : msg('{url} has no commits.', { url }),
    )
  }
  if (
    /could not read (Username|Password)|Authentication failed|Permission denied \(|Host key verification/.test(
      output,
    )
  ) {
    return new GatehouseError(
      'git',
      msg('{url} does not exist, or needs credentials that git does not have.', { url }),
      'Check that `git clone` of it works in a terminal without asking anything.',
    )
  }
  const cause = /^(?:fatal|error|ssh): (.*)/m.exec(output)?.[1] ?? output.trim().split('\n').at(-1) ?? ''
  return new GatehouseError(
    'git',
    msg('Could not fetch {url}: {cause}', { url, cause: mask(cause).trimEnd().replace(/\.?$/, '.') }),
    'Check the address and your connection.',
  )
}
