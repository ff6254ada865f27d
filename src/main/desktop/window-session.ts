import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { app, type BrowserWindow, clipboard, dialog, shell } from 'electron'
import { type Activity, entryPoints, grantDetails } from '#shared/activity.ts'
import { GatehouseError, toProblem } from '#shared/errors.ts'
import { msg } from '#shared/i18n/translatable.ts'
import { untrustProject } from '../config/project-store.ts'
import { gatewayToken } from '../gateway/access.ts'
import type { Uses } from '../host/call.ts'
import type { EntryPointHandlers } from '../host/call.ts'
import { Conversation } from '../host/conversation.ts'
import { dismissGrantNotices } from '../host/grant-notices.ts'
import type { Host } from '../host/host.ts'
import { readApp } from '../tools/apps.ts'
import { formatActivity } from './activity-export.ts'
import { createAppServer } from './app-server.ts'
import type { OpenSession } from './ipc.ts'

/** Connects each loaded page to the host, and adds the commands that need Electron. */
export function windowSessions(host: Host): OpenSession {
  const serveApp = createAppServer()
  return (window, send) => {
    const handlers: EntryPointHandlers = {
      'desktop.openLink': (_context, { url }) => openBrowser(url),
      'desktop.showFile': (_context, { file }) => shell.showItemInFolder(file),
      'desktop.pickFolder': async () =>
        (await dialog.showOpenDialog(window, { properties: ['openDirectory'] })).filePaths[0] ?? null,
      'desktop.copyGatewayToken': async ({ homes }) => clipboard.writeText(await gatewayToken(homes)),
      'desktop.exportActivity': (_context, { entries }) => exportActivity(window, entries),
      'desktop.dismissGrantNotices': ({ homes }, { ids }) => dismissGrantNotices(homes, ids),
      'desktop.answerCall': ({ approvals }, { id, answer }) => approvals.answer(id, answer),
      'desktop.openApp': async ({ servers }, { tool }, call) => {
        const app = await readApp(servers, tool, call)
        return { url: await serveApp(app), origins: app.origins, withheld: app.withheld }
      },
      'desktop.untrustFolder': (context, { root }) => untrustFolder(context, root),
    }
    const conversation = new Conversation(host, { name: entryPoints.window, handlers, openBrowser, send })
    // The page begins with a snapshot, and need not draw again for what happened before it.
    host.feed.flush()
    const unsubscribe = host.feed.subscribe((events) => send({ type: 'events', events }))
    return {
      receive: (message) => void conversation.receive(message),
      close: () => {
        unsubscribe()
        conversation.close()
      },
    }
  }
}

async function untrustFolder({ homes, activity }: Uses<'homes' | 'activity'>, root: string): Promise<void> {
  await untrustProject(homes, root)
  const detail = grantDetails.folder
  activity.record({ kind: 'revoke', agent: entryPoints.window, subject: root, detail, outcome: 'ok' })
}

async function openBrowser(url: string): Promise<void> {
  if (!/^https?:\/\//i.test(url))
    throw new GatehouseError('refused', 'Only http and https addresses are opened.')
  await shell.openExternal(url)
}

async function exportActivity(window: BrowserWindow, entries: Activity[]): Promise<string | null> {
  const { canceled, filePath } = await dialog.showSaveDialog(window, {
    defaultPath: join(app.getPath('home'), 'gatehouse-activity.csv'),
    filters: [
      { name: 'CSV', extensions: ['csv'] },
      { name: 'JSON', extensions: ['json'] },
    ],
    properties: ['showOverwriteConfirmation'],
  })
  if (canceled) return null
  const text = formatActivity(entries, /\.json$/i.test(filePath) ? 'json' : 'csv')
  await writeFile(filePath, text, { mode: 0o600 }).catch((error: unknown) => {
    const cause = toProblem(error).message
    throw new GatehouseError(
      'refused',
      msg('{filePath} could not be written ({cause}).', { filePath, cause }),
      'Choose another place.',
    )
  })
  return filePath
}
