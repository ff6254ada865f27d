import { posix, win32 } from 'node:path'
import type { StdioEndpoint } from '../config/server-definition.ts'

const programFile = /\.(?:[cm]?[jt]sx?|pyz?|rb|pl|php|sh|bash|ps1|bat|cmd|exe|jar|dll|lua|go|wasm)$/i
const projectFile =
  /^(?:package\.json|deno\.jsonc?|pyproject\.toml|go\.mod|Cargo\.toml|Gemfile|Makefile|__main__\.py|index\.js)$/
/** With these a tool runs the project in its working folder, as in `npm start` and `node .`. */
const projectWords = new Set(['.', 'run', 'start', 'task', 'exec', 'make'])

const dataFile = /\.(?:db|sqlite3?|duckdb|jsonc?|jsonl|ya?ml|toml|ini|env|csv|txt|md)$/i

/** The first word of a command line that means something else in each working folder. */
export function findRelativePath({ command, args, env, cwd }: StdioEndpoint): string | undefined {
  if (cwd) return isAnchored(cwd) ? undefined : cwd
  if (/[\\/]/.test(command) && !isAnchored(command)) return command
  // An argument that is a full path may hold spaces. Any other may be a line for a shell, or `--flag=value`.
  return args
    .map((arg) => arg.replace(/^--?[\w-]+=/, ''))
    .flatMap((arg) => (isAnchored(arg) ? [] : (arg.match(/"[^"]*"|'[^']*'|[^\s=,;&|'"()]+/g) ?? [])))
    .map((word) => word.replace(/^["']|["']$/g, ''))
    .concat(Object.values(env).filter((value) => /^\.\.?(?:$|[\\/])/.test(value)))
    .find((word) => !isAnchored(word) && looksLikePath(word))
}

/** Whether it starts from the root, the home folder, a drive, a URL's scheme or a variable without a value. */
function isAnchored(path: string): boolean {
  return win32.isAbsolute(path) || /^(?:[~$]|[\w+.-]+:\/\/)/.test(path)
}

/** A bare word, `@scope/name` and `owner/image` may as well name a package. */
function looksLikePath(word: string): boolean {
  if (/^\.\.?(?:$|[\\/:])/.test(word)) return true
  return /^[\w.][\w./\\-]*$/.test(word) && (programFile.test(word) || dataFile.test(word))
}

/**
 * Whether what a plugin's command line runs depends on its working folder. `root` is the text that stands for the
 * plugin's own folder in it, and `files` are the plugin's.
 */
export function namesPluginFile(
  { command, args, env }: StdioEndpoint,
  root: string,
  files: readonly string[],
): boolean {
  const own = new Set(files)
  const relativeWords = (texts: readonly string[]): string[] =>
    texts
      .filter((text) => !(text.startsWith(root) && own.has(text.slice(root.length + 1))))
      .flatMap((text) => text.split(/[\s=;&|'"()]/))
      .filter((word) => word !== '' && !win32.isAbsolute(word) && !/^[-~]|:\/\//.test(word))
  const words = relativeWords(/[\\/]/.test(command) ? [command, ...args] : args)
  const paths = words.map(toPath)
  if (paths.some((path) => own.has(path) || programFile.test(path))) return true
  if (/[\\/]/.test(command) && relativeWords([command]).length > 0) return true
  if (relativeWords(Object.values(env)).some((word) => own.has(toPath(word)))) return true

  // Beside a program that is named in full, a word such as `.` or `src` is that program's own argument.
  if ([command, ...args].some((text) => text.includes(root))) return false
  const modules = new Set(files.flatMap(moduleNames))
  const isProject = files.some((file) => projectFile.test(file))
  return (
    [command, ...paths].some((word) => isProject && projectWords.has(word)) ||
    paths.some((path) => modules.has(path) || modules.has(path.replaceAll('.', '/')))
  )
}

function toPath(word: string): string {
  return posix.join(word.replaceAll('\\', '/'), '.')
}

/** The names under which `node server` or `python -m server` would find a file. */
function moduleNames(file: string): string[] {
  const { dir, name } = posix.parse(file)
  return programFile.test(file) ? [posix.join(dir, name), ...(dir ? [dir] : [])] : []
}
