// Electron's entry for a measured start, of the app or of an empty window. No debugger is attached to either.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { app, BrowserWindow, session } from 'electron'

const { subject, servers, settleMs, idleMs } = JSON.parse(process.env.BENCH_PLAN)

/** The time at which a frame has been drawn after `condition` came to hold in the page. */
function drawnWhen({ mainFrame }, condition) {
  return mainFrame.executeJavaScript(`new Promise((resolve) => {
    const look = () => {
      if (!(${condition})) return
      observer.disconnect()
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())))
    }
    const observer = new MutationObserver(look)
    observer.observe(document, { childList: true, subtree: true, characterData: true })
    look()
  })`)
}

function total(read) {
  return app.getAppMetrics().reduce((sum, metrics) => sum + read(metrics), 0)
}

function proportionalKib({ pid }) {
  return Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1])
}

async function measure(page) {
  const rows = "[...document.querySelectorAll('[role=rowheader], tbody th')]"
  const named = (prefix) => `${rows}.some((cell) => cell.textContent.startsWith('${prefix}'))`
  const found = {
    usableAt: await drawnWhen(page, subject === 'app' ? named('server-') : 'document.body.innerText'),
  }
  if (subject === 'app') {
    // Read from the page, since asking for snapshots would fill both processes with copies that no user has.
    found.readyAt = await drawnWhen(
      page,
      `document.querySelector('main').textContent.includes('${servers} ready')`,
    )
    await page.executeJavaScript("location.hash = 'marketplace'")
    await drawnWhen(page, named('billing-'))
  }
  await sleep(settleMs)
  found.residentKib = total(({ memory }) => memory.workingSetSize)
  if (process.platform === 'linux') found.proportionalKib = total(proportionalKib)
  const busySeconds = () => total(({ cpu }) => cpu.cumulativeCPUUsage)
  const before = busySeconds()
  await sleep(idleMs)
  found.idleSeconds = busySeconds() - before
  console.log(JSON.stringify(found))
  app.quit()
}

app.once('web-contents-created', (_event, page) => page.once('dom-ready', () => void measure(page)))

if (subject === 'app') {
  await import('../out/main/desktop.js')
} else {
  app.setPath('userData', join(process.env.HOME, 'empty-window'))
  void app.whenReady().then(() => {
    session.defaultSession.setSpellCheckerLanguages([])
    const window = new BrowserWindow({
      width: 1280,
      height: 800,
      autoHideMenuBar: true,
      webPreferences: { spellcheck: false },
    })
    return window.loadURL('data:text/html,Empty')
  })
}
