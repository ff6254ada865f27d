import { lstat } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { errorCode, ifMissing, invalidFile, readText, updateFile } from '../storage/files.ts'
import { sha256 } from '../storage/hash.ts'
import type { Homes } from '../storage/homes.ts'
import { withOwnLock } from '../storage/lock.ts'
import {
  type BackupIndex,
  backupIndex,
  noteMissingFolders,
  readBackup,
  removeEmptyFolders,
  saveBackup,
} from './backups.ts'
import { type Edit, editedText, parseConfig } from './config-file.ts'

/** A file's text, which is absent if the file is, and what we know of its past. */
export interface FileState {
  text: string | undefined
  original: string | undefined
  /** Whether every change since `original` was ours. */
  untouched: boolean
}

export async function readState(homes: Homes, file: string, index: BackupIndex): Promise<FileState> {
  return stateOf(homes, file, await readText(file, { keepBom: true }), index)
}

async function stateOf(
  homes: Homes,
  file: string,
  text: string | undefined,
  index: BackupIndex,
): Promise<FileState> {
  if (text === undefined && (await lstat(file).catch(ifMissing)))
    throw invalidFile(file, msg('it is a link to a file that does not exist'))
  if (text === undefined) return { text, original: text, untouched: true }
  const known = index.files[file]
  const hashes = [known?.written, await readBackup(homes, file, 'written')].filter(Boolean)
  const untouched = hashes.length > 0 && hashes.includes(sha256(text))
  if (!known && !untouched) return { text, original: text, untouched: true }
  return { text, original: await readBackup(homes, file, 'original'), untouched }
}

/** Where an edit leads back to what the file first said, and no one else has written, its very bytes return. */
export function textAfter({ text, original, untouched }: FileState, edit: Edit): string | undefined {
  const first = parseConfig(original, edit.file)
  const edited = editedText(text ?? '', edit, first)
  if (edited === (text ?? '')) return text
  return untouched && isDeepStrictEqual(parseConfig(edited, edit.file), first) ? original : edited
}

/** Backs the file up and edits it. Most edits change nothing, and those take no lock. */
export async function applyEdit(homes: Homes, edit: Edit): Promise<void> {
  const { file, last, lock = withOwnLock } = edit
  const store = backupIndex(homes)
  const seen = await store.read()
  // A file that does not parse may be in the middle of a save, so it is read again under the lock.
  const isDone = await attempt(async () => {
    const state = await readState(homes, file, seen)
    return textAfter(state, edit) === state.text && !(last && seen.files[file])
  })
  if (isDone.ok && isDone.value) return

  await store.update(async (index) => {
    await noteMissingFolders(index, file)
    await lock(file, () => write(homes, edit, index)).catch((error: unknown) => {
      if (!['EACCES', 'EPERM', 'EROFS'].includes(String(errorCode(error)))) throw error
      throw new GatehouseError(
        'refused',
        msg('{file} cannot be written: it or its folder is read-only.', { file }),
        'Make it writable, or change it by hand; `gatehouse agent snippet` prints the entry.',
      )
    })
    if (last) await removeEmptyFolders(index)
  })
}

async function write(homes: Homes, edit: Edit, index: BackupIndex): Promise<void> {
  const { file, last } = edit
  let noted = index.files[file]
  await updateFile(file, async (text) => {
    const state = await stateOf(homes, file, text, index)
    const after = textAfter(state, edit)
    noted = index.files[file]
    if (after === text) return text
    await saveBackup(homes, file, 'original', state.original)
    await saveBackup(homes, file, 'previous', text)
    noted = { written: state.untouched ? sha256(after ?? '') : undefined }
    if (!last) await saveBackup(homes, file, 'written', noted.written)
    return after
  })
  if (noted && !last) index.files[file] = noted
  else delete index.files[file]
  if (last) await saveBackup(homes, file, 'written', undefined)
}
