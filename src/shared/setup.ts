import { z } from 'zod'
import { type Component, componentSchema, takenAlong } from './components.ts'
import { problemSchema } from './errors.ts'
import { type Label, translatableSchema } from './i18n/translatable.ts'
import { rightsSchema } from './rights.ts'

const kindSchema = z.enum(['marketplace', 'plugin', 'server', 'rule', 'profile', 'use'])
export type SetupKind = z.infer<typeof kindSchema>

export const setupNouns: Record<SetupKind, Label> = {
  marketplace: 'Marketplace',
  plugin: 'Plugin',
  server: 'Server',
  rule: 'Tool rule',
  profile: 'Profile',
  use: 'Profile in use',
}

const subjectSchema = z.object({ kind: kindSchema, name: z.string() })
export type SetupSubject = z.infer<typeof subjectSchema>

/** One entry of a set-up file that differs from what this computer has. */
const differenceSchema = subjectSchema.extend({
  /** What applying would do. */
  changes: z.array(translatableSchema),
  /** What it would leave as the user has it. */
  kept: z.array(translatableSchema),
  /** Names all that applying would do to it. A consent is to this, or to nothing. */
  fingerprint: z.string(),
  /** What a server would run. */
  runs: z.string().optional(),
  /** Set where code would run. `null` is full rights. */
  rights: rightsSchema.nullable().optional(),
  /** From a review: all that a plugin holds, where more of it would run than does now. */
  components: z.array(componentSchema.extend({ on: z.boolean() })).optional(),
  warnings: z.array(translatableSchema).optional(),
  /** From a review: why it cannot be applied. */
  problem: problemSchema.optional(),
})
export type SetupDifference = z.infer<typeof differenceSchema>

export const comparisonSchema = z.object({
  file: z.string(),
  differences: z.array(differenceSchema),
  /** What this computer has beyond the file. */
  extras: z.array(subjectSchema),
})
export type SetupComparison = z.infer<typeof comparisonSchema>

/** What only the user can supply. `key` is a variable or an option. */
const needSchema = z.object({
  need: z.enum(['variable', 'option', 'sign-in', 'scripts']),
  /** The server's id, or for an option the plugin's. */
  id: z.string(),
  key: z.string().optional(),
})
export type SetupNeed = z.infer<typeof needSchema>

export const appliedSchema = z.object({
  applied: z.array(subjectSchema),
  failed: z.array(subjectSchema.extend({ problem: problemSchema })),
  needs: z.array(needSchema),
})
export type SetupResult = z.infer<typeof appliedSchema>

export const savedSchema = z.object({
  file: z.string(),
  changed: z.boolean(),
  plugins: z.number(),
  servers: z.number(),
  /** What was left out, or will not work on another computer. */
  warnings: z.array(translatableSchema),
})

export function canApply({ changes, problem }: SetupDifference): boolean {
  return changes.length > 0 && !problem
}

/** Those of a reviewed plugin's components that would run: switched on, and not held back by something that is off. */
export function runningOf(components: readonly (Component & { on: boolean })[]): Set<Component> {
  const off = new Set(components.flatMap(({ id, on }) => (on ? [] : id)))
  const scriptsOff = components.some(({ kind, on }) => kind === 'scripts' && !on)
  return new Set(components.filter((each) => each.on && !takenAlong(each, off, scriptsOff)))
}
