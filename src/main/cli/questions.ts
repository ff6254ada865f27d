import type { Answer, Question } from '#shared/tools.ts'
import { isTable, type Table } from '../storage/documents.ts'
import { confirm, isInteractive, prompt, quoted, tell } from './terminal.ts'

/** Puts a server's question to the person at the terminal. Without one, it is declined. */
export async function askAtTerminal(question: Question): Promise<Answer> {
  tell([`\`${question.server}\` asks:`, ...quoted(question.message)])
  if (question.mode === 'url') {
    tell(quoted(question.url))
    return { action: (await confirm('Have you finished there?')) ? 'accept' : 'decline' }
  }
  if (!isInteractive()) tell('Declined, as there is no terminal to answer on.')
  if (!(await confirm('Answer it?'))) return { action: 'decline' }

  const content: NonNullable<Answer['content']> = {}
  for (const [name, field] of Object.entries(
    isTable(question.schema.properties) ? question.schema.properties : {},
  )) {
    const value = isTable(field) ? await askField(name, field) : undefined
    if (value !== undefined) content[name] = value
  }
  return { action: 'accept', content }
}

async function askField(
  name: string,
  { title, type, enum: choices }: Table,
): Promise<string | number | boolean | string[] | undefined> {
  const form = Array.isArray(choices) ? choices.join(' | ') : type === 'boolean' ? 'y/n' : String(type)
  const text = (await prompt(`${typeof title === 'string' ? title : name} (${form}): `)).trim()
  if (text === '') return undefined
  if (type === 'boolean') return /^[yt]/i.test(text)
  if (type === 'array') return text.split(',').map((item) => item.trim())
  if (type !== 'number' && type !== 'integer') return text
  return Number.isFinite(Number(text)) ? Number(text) : askField(name, { title, type })
}
