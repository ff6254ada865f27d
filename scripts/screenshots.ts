// Photographs the built app on an invented home: npm run screenshots [-- folder]
// Without a folder it renews the README's pictures. With one, it saves every screen and dialog there, in both
// themes, at the smallest size and in Chinese, for a look after a change to the window.
import { join } from 'node:path'
import { App } from '../test/e2e/support/app.ts'
import { startOAuthProvider } from '../test/support/oauth-provider.ts'
import { repository, Sandbox } from '../test/support/sandbox.ts'
import { seed } from './screenshots.seed.ts'

type Theme = 'light' | 'dark'

const inReadme: Record<string, Theme> = { servers: 'dark', trust: 'light', update: 'light', agents: 'dark' }
const [folder] = process.argv.slice(2)

const sandbox = new Sandbox()
const provider = await startOAuthProvider()
const { env, source, project, publishUpdate } = seed(sandbox, provider.url)
const app = await App.launch(sandbox, env)
const { page } = app

async function save(path: string, colorScheme: Theme): Promise<void> {
  await page.emulateMedia({ colorScheme })
  await page.mouse.move(0, 0)
  await page.evaluate(shortenPaths, [sandbox.home, sandbox.root])
  await page.screenshot({ path, animations: 'disabled' })
}

/** The temporary folder stands for a home, so it is shown as one. */
function shortenPaths(homes: string[]): void {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  while (texts.nextNode()) {
    const text = texts.currentNode as Text
    for (const home of homes) text.data = text.data.replaceAll(`file://${home}`, '~').replaceAll(home, '~')
  }
}

/** Waits for `text`, takes the pictures, and closes the dialog if one is open. */
async function shoot(name: string, text: string): Promise<void> {
  await page.getByText(text).last().waitFor()
  await page.getByText('Loading…').first().waitFor({ state: 'hidden' })
  if (folder) {
    await save(join(folder, `${name}-light.png`), 'light')
    await save(join(folder, `${name}-dark.png`), 'dark')
    await app.resize(900, 600)
    await save(join(folder, `${name}-small.png`), 'light')
    await app.speak('zh-CN')
    await save(join(folder, `${name}-chinese.png`), 'dark')
    await app.speak('en')
    await app.resize(1280, 800)
  } else if (inReadme[name]) {
    await save(join(repository, 'docs/images', `${name}.png`), inReadme[name])
  }
  if (await app.dialog.isVisible()) await page.keyboard.press('Escape')
}

async function welcome(): Promise<void> {
  await shoot('welcome', 'Found on this computer')
  await app.button('Hide this').click()
  await app.goTo('Settings')
  await shoot('settings', 'Start at login')
}

async function marketplace(): Promise<void> {
  await app.goTo('Marketplace')
  await shoot('first-run', 'Suggested')
  await app.addSource(source)
  await app.button('Sources').click()
  await app.button('Add Gatehouse examples').click()
  await shoot('sources', 'gatehouse-examples')
  await app.select('notebook')
  await shoot('marketplace', 'Readme')
  await app.select('design-kit')
  await shoot('marketplace-remote', 'Fetch and inspect')
}

async function trust(): Promise<void> {
  for (const plugin of ['release-notes', 'notebook']) {
    await app.install(plugin)
    await app.switch(`Trust ${plugin}`).click()
    // The review proposes the sandbox.
    await app.button('Trust and enable', app.dialog).click()
    await app.dialog.waitFor({ state: 'hidden' })
  }
  for (const plugin of ['sql-review', 'rust-helper']) {
    await app.install(plugin)
    await app.trust(plugin)
  }
  await app.install('git-craft')
  await app.install('deploy-guard')
  await app.switch('Enable deploy-guard').click()
  await app.switch('Allow Hook: SessionStart').click()
  await shoot('trust', 'Needs review · 1')
  await app.switch('Trust deploy-guard').click()
  await shoot('review', 'Trust this version')
  await app.button(/^View \d+ files$/).click()
  await shoot('files', '"version"')
}

async function plugins(): Promise<void> {
  publishUpdate()
  await app.goTo('Plugins')
  await app.select('my-notes')
  await shoot('options', 'Save options')
  await app.select('sql-review')
  await app.button('Check for update').click()
  await shoot('plugins', 'Review update')
  await app.button('Review update').click()
  await shoot('update', 'files changed')
  await app.button('Uninstall…').click()
  await shoot('uninstall', 'Its servers stop')
  await app.button('Install from…').click()
  await shoot('install', 'Git URL or folder')
}

async function tools(): Promise<void> {
  await app.runTool('everything__get-sum', { a: '19', b: '23' })
  await page.getByRole('searchbox').fill('')
  await shoot('tools', 'is 42')
  await app.runTool('everything__trigger-elicitation-request')
  await shoot('question', 'asks you')
  await page.keyboard.press('ControlOrMeta+k')
  await shoot('palette', 'Add a server')
}

async function servers(): Promise<void> {
  await app.goTo('Servers')
  await app.answerFolderDialog(project)
  await app.button('Open a project…').click()
  await shoot('project', 'Trust this folder')
  await app.select('ledger')
  await app.button(/^Retry/, app.row('ledger')).click()
  await shoot('servers', 'Retry 2 of 3')
  await app.select('ledger', 'Log')
  await shoot('server-log', 'reading settings')
  await app.select('search')
  await shoot('server-variables', 'No value')
  await app.select('search', 'Settings')
  await shoot('server-settings', 'Environment')
  await app.select('everything', 'Tools')
  await shoot('server-tools', 'Resources')
  await app.button('Add server').click()
  await app.dialog
    .getByRole('textbox')
    .fill('{"issues": {"command": "issues-mcp", "env": {"API_KEY": "an-invented-key"}}}')
  await shoot('add-server', 'This holds')
}

async function agents(): Promise<void> {
  await app.goTo('Agents')
  await app.button('Connect…', app.row('Claude Code')).click()
  await shoot('connect', 'enabledPlugins')
  await app.button('Connect…', app.row('Claude Code')).click()
  await app.button('Connect', app.dialog).click()
  await app.select('Claude Code')
  await shoot('agents', 'Restart Claude Code')
  await app.select('Any other client')
  await shoot('other-clients', 'Copy token')
  await app.button('Eject…').click()
  await shoot('eject', 'Every agent is disconnected')
  await app.goTo('Activity')
  await app.select('everything__get-sum')
  await shoot('activity', 'newest first')
}

try {
  await app.resize(1280, 800)
  for (const part of [welcome, marketplace, trust, plugins, tools, servers, agents]) await part()
} finally {
  await app.electron.close()
  await provider.close()
  await sandbox.dispose()
}
