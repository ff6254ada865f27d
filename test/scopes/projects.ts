import type { Files } from '../support/files.ts'
import type { Sandbox } from '../support/sandbox.ts'

/** A project folder that the user has trusted, with all its servers approved. */
export async function trustedProject(sandbox: Sandbox, name: string, files: Files = {}) {
  const folder = sandbox.write(name, files)
  await sandbox.json('--project', folder, 'project', 'trust', '--yes')
  return folder
}
