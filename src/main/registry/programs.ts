import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import { GatehouseError } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { expand, type Variables } from '../config/variables.ts'

const node = { product: 'Node.js', url: 'https://nodejs.org' }
const uv = { product: 'uv', url: 'https://docs.astral.sh/uv' }
const python = { product: 'Python', url: 'https://www.python.org' }
/** Where the programs that servers commonly run on come from. */
export const programSources = new Map(
  Object.entries({
    npm: node,
    npx: node,
    node,
    bunx: { product: 'Bun', url: 'https://bun.sh' },
    uvx: uv,
    uv,
    python,
    python3: python,
    docker: { product: 'Docker', url: 'https://docs.docker.com/get-docker' },
    dnx: { product: '.NET SDK 10', url: 'https://dotnet.microsoft.com/download' },
  }),
)

/** Fails if a command that is looked up on the PATH is not there. */
export function requireProgram(command: string, env: Variables): void {
  if (/[\\/]/.test(command)) return
  const endings = process.platform === 'win32' ? ['', '.exe', '.cmd', '.bat'] : ['']
  const folders = expand('$PATH', env).split(delimiter).filter(isAbsolute)
  if (folders.some((folder) => endings.some((ending) => existsSync(join(folder, command + ending))))) return
  const source = programSources.get(command)
  throw new GatehouseError(
    'missing-command',
    msg('It needs `{command}`, which is not on your PATH.', { command }),
    source ? msg('Install {product} from {url}, and try again.', source) : 'Install that, and try again.',
  )
}
