/** Whether `path` is one of `folders` or lies in one. All are absolute and normal, so text is enough, and is far faster. */
export function liesIn(path: string, folders: readonly string[]): boolean {
  return folders.some(
    (folder) => path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/'),
  )
}
