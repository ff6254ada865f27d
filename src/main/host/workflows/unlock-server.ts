import { msg, type Translatable } from '#shared/i18n/translatable.ts'
import { maskedTarget } from '../../config/masking.ts'
import { readRouted } from '../../config/routed-servers.ts'
import { endpointIn, mapEndpoint, type StdioEndpoint } from '../../config/server-definition.ts'
import { updateServer } from '../../config/server-edits.ts'
import { escapeDollars, folderVariable } from '../../config/variables.ts'
import {
  type Install,
  installStore,
  isInstallOf,
  packageFolder,
  saveInstall,
} from '../../registry/installs.ts'
import type { Homes } from '../../storage/homes.ts'
import { serverOwner } from '../workspace/secret-owners.ts'

/** Rewrites a routed server so that an agent can run it without Gatehouse. Says what that costs. */
export async function unlockServer(homes: Homes, name: string): Promise<Translatable[]> {
  const endpoint = endpointIn(await readRouted(homes, name))
  if (endpoint?.transport !== 'stdio') return []
  const key = serverOwner(name)
  const recorded = (await installStore(homes).read()).installs[key]
  const install = recorded?.current.folder && isInstallOf(recorded, endpoint) ? recorded : undefined
  const free = install ? withoutInstall(homes, install, endpoint) : endpoint
  const { command, args, env, listens } = free
  if (listens) {
    await updateServer(homes, { name }, (entry) => {
      for (const field of ['command', 'args', 'env', 'cwd', 'listen_url']) delete entry[field]
      entry.url = listens.url
    })
  } else if (install)
    await updateServer(homes, { name }, (entry) =>
      Object.assign(entry, { command, args }, entry.env && { env }),
    )
  // A bundle's folder is all that there is of it, and so stays.
  if (install?.via === 'npm') await saveInstall(homes, key, () => undefined)
  const line = maskedTarget(free)
  if (listens) return [msg('Grok only connects to it. Start it yourself: {line}', { line })]
  return install ? [msg('It runs {line}, and its files are no longer checked.', { line })] : []
}

function withoutInstall(homes: Homes, { via, current }: Install, endpoint: StdioEndpoint): StdioEndpoint {
  const { name, version, bin, folder = '' } = current
  if (via === 'npm') {
    const spec = bin ? ['--package', `${name}@${version}`, bin] : [`${name}@${version}`]
    return { ...endpoint, command: 'npx', args: ['-y', ...spec, ...endpoint.args] }
  }
  const root = escapeDollars(packageFolder(homes, folder))
  return mapEndpoint(endpoint, (text) => text.replaceAll(`\${${folderVariable}}`, () => root))
}
