import { skillPlugin } from './plugins.ts'
import type { Sandbox } from './sandbox.ts'

export function installWithGrok(sandbox: Sandbox, files: any) {
  const path = sandbox.write('home/.grok/installed-plugins/tide-1234', files)
  const record = (name: string, at: string) => ({
    kind: { type: 'Git', url: `https://example.invalid/${name}.git`, commit: 'a'.repeat(40) },
    path: at,
    plugins: { [name]: {} },
    extra: 1,
  })
  const repos = {
    'tide-1234': record('tide', path),
    'reef-1': record('reef', sandbox.write('home/.grok/installed-plugins/reef-1', skillPlugin('reef'))),
  }
  sandbox.write('home/.grok/installed-plugins', { 'registry.json': { version: 1, repos } })
  sandbox.configure({ plugins: { enabled: ['tide'] } })
  return path
}

export function installWithClaude(sandbox: Sandbox, files: any, folder = 'home/.claude') {
  const installPath = sandbox.write(`${folder}/plugins/cache/shop/tide/1.0.0`, files)
  sandbox.write(folder, {
    'plugins/installed_plugins.json': {
      version: 2,
      plugins: { 'tide@shop': [{ scope: 'user', installPath }] },
    },
    'settings.json': '{\n  // mine\n  "theme": "dark",\n  "enabledPlugins": { "tide@shop": true }\n}\n',
  })
}
