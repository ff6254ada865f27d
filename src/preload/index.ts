import { contextBridge, ipcRenderer, webUtils } from 'electron'
import { createBridge, ipcChannel } from '#shared/bridge.ts'
import type { HostMessage } from '#shared/messages.ts'

const { bridge, receive } = createBridge((message) => ipcRenderer.send(ipcChannel, message))

ipcRenderer.on(ipcChannel, (_event, message: HostMessage) => receive(message))
contextBridge.exposeInMainWorld('gatehouse', bridge)
contextBridge.exposeInMainWorld('gatehouseFiles', { pathOf: (file: File) => webUtils.getPathForFile(file) })
