export type Variables = Readonly<Record<string, string | undefined>>

/** Stands for the folder of a server's locked install or bundle. Bundles gave it this name. */
export const folderVariable = '__dirname'

const reference = /\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_][\w.]*)(?:\}|:-([^}]*)(?:\}|$)))/g
const bareReference = /\$(?:\$|([A-Za-z_]\w*))/g

/** No `${` after the last `}` is ever closed, so the rest of the text is not searched again from each. */
function replaceReferences(
  text: string,
  replace: (written: string, name: string | undefined, fallback?: string) => string,
): string {
  const closed = text.lastIndexOf('}') + 1
  const head = text
    .slice(0, closed)
    .replace(reference, (written, bare?: string, braced?: string, fallback?: string) =>
      replace(written, bare ?? braced, fallback),
    )
  return head + text.slice(closed).replace(bareReference, (written, bare?: string) => replace(written, bare))
}

/**
 * Expands `$VAR`, `${VAR}`, `${VAR:-fallback}` and `$$`. A variable without a value stays as written, since
 * it may be meant for a shell further on, and is added to `unset`.
 */
export function expand(text: string, variables: Variables, unset?: Set<string>): string {
  return replaceReferences(text, (written, name, fallback) => {
    if (name === undefined) return '$'
    const value = valueOf(name, variables)
    if (fallback !== undefined) return value || fallback
    if (value === undefined) unset?.add(name)
    return value ?? written
  })
}

/** Windows ignores the case of a name: its PATH is spelled `Path`. */
function valueOf(name: string, variables: Variables): string | undefined {
  if (Object.hasOwn(variables, name)) return variables[name]
  if (process.platform !== 'win32') return undefined
  return Object.entries(variables).find(([other]) => other.toUpperCase() === name.toUpperCase())?.[1]
}

export function variablesIn(text: string): string[] {
  const names = new Set<string>()
  replaceReferences(text, (written, name) => {
    if (name !== undefined) names.add(name)
    return written
  })
  return [...names]
}

export function mapValues<T, U>(
  record: Readonly<Record<string, T>>,
  map: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]))
}

/** The variables of this process that a server may be given. */
export function ownVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  // It is how we were started. In a server, it would turn any Electron app into Node.
  const { ELECTRON_RUN_AS_NODE: _ours, ...inherited } = env
  return inherited as Record<string, string>
}

/** Writes a text so that `expand` gives it back as it is. */
export function escapeDollars(text: string): string {
  return text.replaceAll('$', () => '$$')
}
