import { dirname, join } from 'node:path'
import { msg } from '#shared/i18n/translatable.ts'
import {
  configLockFile,
  grokConfigSchema,
  readGrokConfig,
  userConfigFile,
} from '../../../config/grok-config.ts'
import { grokId } from '../../../plugins/enablement.ts'
import { describePlugin } from '../../../plugins/plugin.ts'
import { check, type Table } from '../../../storage/documents.ts'
import { isWithin } from '../../../storage/files.ts'
import { withGrokLock } from '../../../storage/flock.ts'
import { type Homes, viewsFolder } from '../../../storage/homes.ts'
import { setListed, tableAt } from '../../../storage/toml-file.ts'
import { readTrustedRoots, setRootTrusted } from '../../../trust/trusted-roots.ts'
import type { Adapter, PluginDeliverer } from '../../adapter.ts'
import { type Lock, tableIn } from '../../config-file.ts'
import { stringsIn } from '../../rules.ts'
import { skippedByGrok } from './behaviour.ts'
import { ownPlugins } from './own-plugins.ts'

function lock(homes: Homes): Lock {
  return (file, work) => withGrokLock(file, configLockFile(homes), work)
}

/** Views go in `[plugins] paths`. Grok would copy over or delete one that was in its registry. */
const deliverer: PluginDeliverer = {
  files: ({ file }) => [file],
  skips: skippedByGrok,
  projectSwitches: {
    file: (project) => join(project, '.grok', 'config.toml'),
    switchesOn: false,
    // The id holds the view's path, so it switches off nothing of anyone else who has the file.
    keyOf: ({ name, view }) => grokId('config', view, name),
    read: (document, key) =>
      stringsIn(tableIn(document, 'plugins').disabled).includes(key) ? false : undefined,
    write: (document, key, on) => setListed(tableAt(document, 'plugins'), 'disabled', key, on === false),
  },
  hooksNeed: 'Its hooks run only after `/reload-plugins`, in each new session.',

  async loaded(homes, _site, plugins) {
    const { paths, disabled } = (await readGrokConfig(homes)).plugins
    return plugins.filter(
      ({ name, view }) =>
        paths.includes(view) && !disabled.includes(name) && !disabled.includes(grokId('config', view, name)),
    )
  },

  async edits(homes, { file }, plugins) {
    const views = plugins.map(({ view }) => view)
    const change = (document: Table): void => {
      const { paths } = check(grokConfigSchema, document, file).plugins
      const kept = paths.filter((path) => dirname(path) !== viewsFolder(homes) || views.includes(path))
      const wanted = [...kept, ...views.filter((view) => !kept.includes(view))]
      if (wanted.join() !== paths.join()) tableAt(document, 'plugins').paths = wanted
    }
    return [{ file, change, last: false, lock: lock(homes) }]
  },

  clash: ({ id }, [rival]) =>
    rival && {
      effect: 'shadowed',
      warning: msg('`{id}` is shadowed: Grok gives its name to {rival}. Remove that one.', {
        id,
        rival: describePlugin(rival),
      }),
    },

  /** Grok trusts a path outside the user's home only if it is listed. */
  async prepare(homes, _site, plugins) {
    const wanted = plugins.map(({ view }) => view).filter((view) => !isWithin(homes.user, view))
    const listed = [...(await readTrustedRoots(homes))].filter((root) => dirname(root) === viewsFolder(homes))
    for (const view of new Set([...wanted, ...listed])) {
      if (wanted.includes(view) !== listed.includes(view))
        await setRootTrusted(homes, view, wanted.includes(view))
    }
  },
}

export const grok: Adapter = {
  id: 'grok',
  name: 'Grok Build',
  locate: ({ homes }) => ({ folder: homes.grok, file: userConfigFile(homes) }),
  // We create the folder and its config ourselves.
  marks: ['bin', 'sessions', 'auth.json'],
  serversKey: 'mcp_servers',
  lock,
  rules: {
    files: ({ file }) => [file],
    texts: (config) => stringsIn(config.permission),
  },
  searchOnly: msg("it puts the entry's name before each id, and then drops names that hold `__` twice"),
  reads: ({ kind }) => kind !== 'plugin' && kind !== 'local',
  reload: 'Start a new session in Grok. The hooks of plugins run there only after `/reload-plugins`.',
  deliverer,
  hookCaller: { prefix: 'GROK_', runsBesideFile: true },
  ownPlugins,
}
