import { endOfString } from '#shared/exact-json.ts'
import { SecretFinder } from './secret-finder.ts'
import { type Endpoint, targetOf } from './server-definition.ts'
import { type Variables, variablesIn } from './variables.ts'

export const maskText = '••••••'

const secretName =
  /key(?!board|word|map|ring)|token|secret|passw|passphrase|auth(?!or$|or_|ority)|credential|cookie|signature|(^|[_-])(pat|pass|sig)$/i
const quantityWord = /^(max|min|limit|timeout|ttl|count|size|length|budget)$/i
const randomLooking = /^(?=.*\d)(?=.*[a-z])[\w+=-]{24}[\w+=-]*$/i
const shortestSecret = 4
const commonWord = /^(?:[A-Z]?[a-z_-]+|\d{1,6})$/
const longestWord = 16
const longestLabel = 80
/** An AWS key is 40 characters of Base64, and so may begin with a slash. */
const path = /^(?![A-Za-z\d+/]{40}$)([~.]?\/|[A-Za-z]:[\\/])/

/** Stricter than `secretName`, since arguments also hold `--auth none` and `--max-tokens 4096`. */
const label = String.raw`[\w.-]*(?:key|token|secret|password|authorization)`
const labelledOption = new RegExp(`^--${label}$`, 'i')
const labelledArgument = new RegExp(
  String.raw`^(?:--[\w-]+=)?${label}(?:=|: *)((?:Bearer |Basic |Token )?\S+)`,
  'i',
)
const labelledJson = new RegExp(String.raw`"${label}"\s*:\s*"`, 'gi')

/**
 * Secrets that can be told by their form or by what stands before them. The group is the secret.
 * `x{8}x*` stands for `x{8,}`, for which V8 keeps a stack that a very long word overflows.
 */
const patterns = [
  /\b(?:Bearer|Basic) +([\w.~+/=-]{8}[\w.~+/=-]*)/g,
  /:\/\/[^\s/:@]*:([^\s/@$]+)@/g,
  /\bhttps?:\/\/([\w-]{20}[\w-]*)@/g,
  /[?&][\w-]*(?:key|token|secret|password|signature|sig)=([^\s&#'"$]+)/gi,
  /(?:\bpassword|; ?pwd)=([^\s;&|`()<>'"$•]+)/gi,
  /(?:key|token|secret|password)[= ](?<=--[\w-]*[= ])([\w.~+=][\w.~+/=-]{3,})/gi,
  // The second form passes over a word that is no token, which would otherwise be read again from each `eyJ` in it.
  /\b(?:(eyJ[\w-]+\.[\w-]+\.[\w-]+)|eyJ[\w-]+)/g,
  /\b((?:sk|pk|rk|xai|glpat|xox[a-z])-[\w-]{16}[\w-]*|(?:gh[pousr]|github_pat|sk_live|sk_test)_\w{16}\w*)/g,
]

export function mask(text: string, secrets: Iterable<string> = []): string {
  return masker(secrets)(text)
}

/** Prepares the search for `secrets` once, for masking many texts. */
export function masker(secrets: Iterable<string>): (text: string) => string {
  const finder = finderOf(secrets)
  return (text) => patterns.reduce(hidePattern, hideSecrets(text, finder.lengthsIn(text)))
}

/** For the texts of a server's definition, each of which comes after a `label` such as `--password ` or `KEY=`. */
export function definitionMasker(secrets: Iterable<string>): (text: string, label?: string) => string {
  const finder = finderOf(secrets)
  return (text, label = '') => patterns.reduce(hidePattern, hideSecrets(text, secretsAt(text, label, finder)))
}

/** A server's command line or URL, to be shown. */
export function maskedTarget(endpoint: Endpoint): string {
  return definitionMasker(writtenSecretsOf(endpoint))(targetOf(endpoint))
}

/**
 * For each place in a definition's text, the length of the secret that starts there, or 0. A password such as
 * `postgres` is one only where something says so: elsewhere it is the user, the scheme or the image.
 */
export function secretsAt(text: string, label: string, finder: SecretFinder): Int32Array {
  return finder.lengthsIn(text).map((length, at) => {
    if (length === 0 || length > longestWord || !commonWord.test(text.slice(at, at + length))) return length
    const before = label.slice(-longestLabel) + text.slice(Math.max(0, at - longestLabel), at)
    return announcesSecret(before) ? length : 0
  })
}

function announcesSecret(before: string): boolean {
  const words = before.split(/[\s"'=:]/).filter(Boolean)
  const last = words.at(-1) ?? ''
  if (!/[\s"'=:]$/.test(before)) return false
  const isUrlPassword = before.endsWith(':') && last.startsWith('//') && !/[/@]/.test(last.slice(2))
  const name = last.split(/[;&?,{]/).at(-1) ?? ''
  return isUrlPassword || /^(Bearer|Basic|pwd)$/i.test(name) || secretName.test(name)
}

function finderOf(secrets: Iterable<string>): SecretFinder {
  // The second form is the one in a command line that has been quoted for display.
  return new SecretFinder([...secrets].flatMap((secret) => [secret, secret.replaceAll("'", `'\\''`)]))
}

/** Secrets that overlap are hidden together, so that no part of either shows. */
function hideSecrets(text: string, lengths: Int32Array): string {
  let masked = ''
  let end = 0
  lengths.forEach((length, at) => {
    if (length === 0) return
    if (at >= end) masked += text.slice(end, at) + maskText
    end = Math.max(end, at + length)
  })
  return masked + text.slice(end)
}

function hidePattern(text: string, pattern: RegExp): string {
  return text.replace(pattern, (found, secret?: string) => {
    if (secret === undefined) return found
    const at = found.lastIndexOf(secret)
    return found.slice(0, at) + maskText + found.slice(at + secret.length)
  })
}

/**
 * For a command that the user is asked to approve. Its author chooses what is labelled a secret, so one is hidden
 * only if it is a plain word that stands nowhere but after its label.
 */
export function maskForReview(text: string, secrets: readonly string[]): string {
  const words = secrets.filter((secret) => !/[\s;&|$`()<>/\\]/.test(secret))
  return hideSecrets(text, new SecretFinder(new SecretFinder(words).onceIn(text)).lengthsIn(text))
}

export function isSecretName(name: string): boolean {
  return secretName.test(name)
}

/** The values among `pairs` that are secret by their name or their look. A path to a secret is not one. */
export function secretValues(pairs: Variables): string[] {
  return Object.entries(pairs).flatMap(([name, value = '']) => {
    const secret = value.replace(/^(Bearer|Basic|Token) +/i, '')
    const exempt = secret.length < shortestSecret || /^(true|false)$/i.test(secret) || path.test(secret)
    if (exempt || isQuantity(name, value)) return []
    return secretName.test(name) || randomLooking.test(secret) ? [secret] : []
  })
}

/** As in `MAX_TOKENS=4096` and `AUTH_TIMEOUT_MS=30000`. */
function isQuantity(name: string, value: string): boolean {
  if (!/^\d{1,9}$/.test(value)) return false
  const [last = '', previous = ''] = name.split('-').toReversed()
  const words = [...last.split('_'), previous.slice(previous.lastIndexOf('_') + 1)]
  return words.some((word) => quantityWord.test(word))
}

export function secretsOf(endpoint: Endpoint): string[] {
  if (endpoint.transport === 'http') return [...secretValues(endpoint.headers), ...found(endpoint.url)]
  const { args, env } = endpoint
  const texts = [...args, ...Object.values(env)]
  // What follows a variable in a shell's script is a command, and must stay in sight.
  const words = args.flatMap((arg, at) =>
    /^(-[a-z]?c|\/c)$/i.test(args[at - 1] ?? '') ? arg.split(/[\s;&|`()<>]+/) : arg,
  )
  const labelled = [
    ...words.filter((word, at) => labelledOption.test(words[at - 1] ?? '') && !word.startsWith('-')),
    ...words.flatMap((word) => labelledArgument.exec(word)?.[1] ?? []),
    ...texts.flatMap(labelledInJson),
  ]
  return [
    ...secretValues(env),
    ...labelled.flatMap((secret) => secretValues({ secret })),
    ...found(texts.join(' ')),
  ]
}

/** Secrets written into a definition itself. `${TOKEN}` only names one. */
export function writtenSecretsOf(endpoint: Endpoint): string[] {
  return secretsOf(endpoint).filter(
    (secret) => !/^\$\{?\w+\}?$/.test(secret) || variablesIn(secret).length === 0,
  )
}

function labelledInJson(text: string): string[] {
  return [...text.matchAll(labelledJson)].flatMap(({ 0: before, index }) => {
    const end = endOfString(text, index + before.length, '"')
    return end < text.length ? text.slice(index + before.length, end) : []
  })
}

function found(text: string): string[] {
  return patterns
    .flatMap((pattern) => [...text.matchAll(pattern)].flatMap((match) => match[1] ?? []))
    .filter((secret) => secret.length >= shortestSecret)
}
