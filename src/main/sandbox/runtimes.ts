import { existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { liesIn } from './paths.ts'

/** The system's programs and libraries. */
export const systemFolders =
  process.platform === 'darwin'
    ? '/System /Library /usr /bin /sbin /opt /Applications /dev /private/etc /private/var/db /nix'.split(' ')
    : '/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /nix /snap'.split(' ')

/** What a runtime or its version manager keeps beside `bin`. Their other files may be the user's tokens. */
const besidePrograms =
  'bin lib lib64 libexec include ssl pyvenv.cfg versions version pyenv.d installs tools toolchains'.split(' ')
/** Runtimes that are reached only through links, relative to the home folder. */
const managed = [
  '.local/share/uv/python',
  '.local/share/uv/tools',
  '.local/share/pipx/venvs',
  '.local/pipx/venvs',
]
const interpreters = ['node', 'python', 'python3']

interface Search {
  program: string
  /** The folders of the user's PATH. */
  path: readonly string[]
  home: string
  /** Whether sandboxed code could have put a link there, or the place needs a right. */
  isOffLimits: (path: string) => boolean
  /** Whether it is open anyway. */
  isShown: (path: string) => boolean
}

/** Where the programs on the user's PATH, and the one to be run, keep their files. */
export function findRuntimes({ program, path, home, isOffLimits, isShown }: Search): string[] {
  const found = new Set(managed.map((folder) => join(home, folder)))
  const named = isAbsolute(program) && !isOffLimits(program) && isProgram(program) ? [program] : []
  const folders = [...path, ...named.map((file) => dirname(file)).filter(isProgramFolder)].filter(
    (folder) => !isOffLimits(folder) && !liesIn(home, [folder]),
  )
  const programs = folders.flatMap((folder) =>
    [basename(program), ...interpreters].map((name) => join(folder, name)).filter(isProgram),
  )
  const targets = [...named, ...programs].map((file) => realpathSync.native(file))
  for (const file of [...named, ...targets]) found.add(packageOf(file))
  for (const folder of [...folders, ...targets.map((file) => dirname(file)).filter(isProgramFolder)]) {
    found.add(folder)
    if (isProgramFolder(folder) && dirname(folder) !== home)
      for (const name of besidePrograms) found.add(join(dirname(folder), name))
  }
  const allowed = [...found].filter((place) => !isShown(place) && !isOffLimits(place) && existsSync(place))
  return allowed.filter((place) => !allowed.some((other) => place.startsWith(`${other}/`)))
}

export function isScript(word: string): boolean {
  return /\.(?:[cm]?[jt]s|py|rb|sh|jar)$/.test(word)
}

/** A script among Node's packages needs the others too. Any other file stands for itself. */
export function packageOf(file: string): string {
  const at = file.indexOf('/node_modules/')
  return at < 0 ? file : file.slice(0, at + '/node_modules'.length)
}

function isProgramFolder(folder: string): boolean {
  return ['bin', 'shims'].includes(basename(folder))
}

function isProgram(file: string): boolean {
  try {
    const stats = statSync(file, { throwIfNoEntry: false })
    return stats !== undefined && stats.isFile() && (stats.mode & 0o111) !== 0
  } catch {
    // A folder on the PATH may be closed to this user.
    return false
  }
}
