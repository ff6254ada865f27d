import { pathToFileURL } from 'node:url'
import { execaSync } from 'execa'
import { type Files, writeFiles } from './files.ts'

export function createRepository(folder: string, files: Files) {
  const git = (...args: string[]) =>
    execaSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: folder,
      env: { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' },
    }).stdout
  const commit = (changes: Files) => {
    writeFiles(folder, changes)
    git('add', '--all')
    git('commit', '--quiet', '--allow-empty', '--message', 'Change')
    return git('rev-parse', 'HEAD')
  }
  writeFiles(folder, {})
  git('init', '--quiet', '--initial-branch=main')
  return { folder, url: pathToFileURL(folder).href, git, commit, first: commit(files) }
}

type Repository = ReturnType<typeof createRepository>

/** Commits `module` as a submodule of `parent`, which knows it by `url`. */
export function addSubmodule(parent: Repository, path: string, module: Repository, url = module.url) {
  parent.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', module.url, path)
  parent.git('config', '--file', '.gitmodules', `submodule.${path}.url`, url)
  return parent.commit({})
}
