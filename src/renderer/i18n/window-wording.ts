import { ownValue } from '#shared/collections.ts'
import type { Translatable } from '#shared/i18n/translatable.ts'
import { type Rewording, rewordings, type StepName } from './rewordings.ts'

/** What a button under an error does, and to what. */
export interface Step {
  name: StepName
  subject?: string
}

function rewordingOf(id: string): Rewording | undefined {
  return ownValue(rewordings, id)
}

export function forWindow({ id, params }: Translatable): Translatable {
  const reworded = Object.entries(params ?? {}).map(([name, param]) => [
    name,
    typeof param === 'object' ? forWindow(param) : param,
  ])
  return { id: rewordingOf(id)?.says ?? id, params: params && Object.fromEntries(reworded) }
}

/** The steps that a text advises, in any of the phrases that it is made of. */
export function stepsIn(text: Translatable): Step[] {
  return phrasesIn(text).flatMap(({ id, params = {} }) => {
    const { step, on = '' } = rewordingOf(id) ?? {}
    const subject = params[on]
    return step ? { name: step, subject: typeof subject === 'string' ? subject : undefined } : []
  })
}

/** The first file that a text names by its full path. */
export function fileIn(text: Translatable): string | undefined {
  return phrasesIn(text)
    .map(({ params }) => params?.file)
    .find((file): file is string => typeof file === 'string' && /^(?:\/|[a-z]:\\)/i.test(file))
}

function phrasesIn(text: Translatable): Translatable[] {
  const inner = Object.values(text.params ?? {}).filter((param) => typeof param === 'object')
  return [text, ...inner.flatMap(phrasesIn)]
}
