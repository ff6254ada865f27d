import { z } from 'zod'
import {
  inEnglish,
  msg,
  rewrite,
  toTranslatable,
  type Translatable,
  translatableOf,
  translatableSchema,
  type Wording,
} from './i18n/translatable.ts'

const errorCodeSchema = z.enum([
  'usage',
  'not-found',
  'ambiguous',
  'conflict',
  'invalid-file',
  'unsafe-path',
  'too-large',
  'locked',
  'git',
  'refused',
  'cancelled',
  'timeout',
  'missing-command',
  'unset-variable',
  'exited',
  'unreachable',
  'tls',
  'protocol',
  'needs-auth',
  'unavailable',
  'host',
  'sandbox',
  'internal',
])
export type ErrorCode = z.infer<typeof errorCodeSchema>

/** What went wrong and what to do next, in the form that crosses IPC and the control socket. */
export const problemSchema = z.object({
  code: errorCodeSchema,
  message: z.string(),
  hint: z.string().optional(),
  /** `message` and `hint` are always English. These are the same as ids with parameters. */
  translatable: z.object({ message: translatableSchema, hint: translatableSchema.optional() }).optional(),
})
export type Problem = z.infer<typeof problemSchema>

export class GatehouseError extends Error implements Problem {
  readonly code: ErrorCode
  readonly hint: string | undefined
  readonly translatable: Problem['translatable']

  constructor(code: ErrorCode, message: Wording, hint?: Wording) {
    const problem = createProblem(code, message, hint)
    super(problem.message)
    this.name = 'GatehouseError'
    this.code = code
    this.hint = problem.hint
    this.translatable = problem.translatable
  }

  static from(problem: Problem): GatehouseError {
    return new GatehouseError(problem.code, messageOf(problem), hintOf(problem))
  }
}

export function createProblem(code: ErrorCode, message: Wording, hint?: Wording): Problem {
  const translatable = { message: toTranslatable(message), hint: hint ? toTranslatable(hint) : undefined }
  return {
    code,
    message: inEnglish(translatable.message),
    hint: translatable.hint && inEnglish(translatable.hint),
    translatable,
  }
}

export function toProblem(error: unknown): Problem {
  if (!(error instanceof GatehouseError))
    return { code: 'internal', message: error instanceof Error ? error.message : String(error) }
  const { code, message, hint, translatable } = error
  return { code, message, hint, translatable }
}

export function withHint(problem: Problem, hint: Wording): Problem {
  return createProblem(problem.code, messageOf(problem), hint)
}

/** The same error after an edit of its message, such as masking. */
export function rewrittenError(problem: Problem, edit: (text: string) => string): GatehouseError {
  return new GatehouseError(problem.code, rewrite(messageOf(problem), edit), hintOf(problem))
}

export function messageOf({ message, translatable }: Problem): Translatable {
  return translatableOf(message, translatable?.message)
}

export function hintOf({ hint, translatable }: Problem): Translatable | undefined {
  return hint ? translatableOf(hint, translatable?.hint) : undefined
}

/** What `describeProblem` says, to be translated or put inside another message. */
export function descriptionOf(problem: Problem): Translatable {
  const [message, hint] = [messageOf(problem), hintOf(problem)]
  return hint ? msg('{message} {hint}', { message, hint }) : message
}

export function describeProblem({ message, hint }: Problem): string {
  return hint ? `${message} ${hint}` : message
}

export type Outcome<T> = { ok: true; value: T } | { ok: false; problem: Problem }

/** For work whose failure is reported beside other results instead of ending them all. */
export async function attempt<T>(work: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { ok: true, value: await work() }
  } catch (error) {
    return { ok: false, problem: toProblem(error) }
  }
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if (!outcome.ok) throw GatehouseError.from(outcome.problem)
  return outcome.value
}
