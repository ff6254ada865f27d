import { join } from 'node:path'
import { Notification } from 'electron'
import { resourcesFolder } from '../storage/installation.ts'
import type { Alert } from './alerts.ts'

const maxKept = 20

export class Notifier {
  // A garbage-collected notification loses its click handler. Not every system reports a close, so keep the latest.
  readonly #kept: Notification[] = []
  readonly #show: (route: string) => void

  constructor(show: (route: string) => void) {
    this.#show = show
  }

  notify({ title, body, route }: Alert): void {
    const linux = process.platform === 'linux'
    const notification = new Notification({
      title,
      // Linux desktops read the body as markup, links included.
      body: linux ? body.replaceAll('<', '‹').replaceAll('>', '›') : body,
      ...(linux && { icon: join(resourcesFolder, 'icons', 'window.png') }),
    })
    notification.on('click', () => this.#show(route))
    if (this.#kept.push(notification) > maxKept) this.#kept.shift()
    notification.show()
  }
}
