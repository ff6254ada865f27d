import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import type { FileEdit } from '#shared/agents.ts'
import { mask, secretValues } from '../config/masking.ts'
import type { Homes } from '../storage/homes.ts'
import { backupIndex } from './backups.ts'
import type { Edit } from './config-file.ts'
import { readState, textAfter } from './edits.ts'

/** A name and its quoted value, or a flag and the argument after it. Read from the text, so that comments count. */
const pair =
  /(?:(?<![\w.-])([\w.-]+)["']?\s*[:=]|["'](-[\w-]+)["']\s*,)\s*(?="([^"\\\n]*(?:\\.[^"\\\n]*)*)"|'([^'\n]*)')/g

/** What `edits` would do, one diff for each file that they change. */
export async function previewEdits(homes: Homes, edits: readonly Edit[]): Promise<FileEdit[]> {
  const index = await backupIndex(homes).read()
  const previews: FileEdit[] = []
  for (const file of new Set(edits.map((edit) => edit.file))) {
    const state = await readState(homes, file, index)
    const after = edits
      .filter((edit) => edit.file === file)
      .reduce((text, edit) => textAfter({ ...state, text }, edit), state.text)
    if (after !== state.text) previews.push({ file, diff: maskedDiff(file, state.text ?? '', after ?? '') })
  }
  return previews
}

function maskedDiff(file: string, before: string, after: string): string {
  const secrets = [...before.matchAll(pair)].flatMap(([, name, flag, double, single]) =>
    secretValues({ [name ?? flag ?? '']: double ?? single }),
  )
  const patch = createTwoFilesPatch(file, file, before, after, undefined, undefined, {
    context: 2,
    headerOptions: FILE_HEADERS_ONLY,
  })
  return mask(patch.replace('\uFEFF', ''), new Set(secrets))
}
