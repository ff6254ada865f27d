// The process that holds the sandbox library and its proxy. The library works from the working folder and takes over
// signals, which a host cannot allow. This process also outlives a host that is killed, and tidies up after it.
import { join } from 'node:path'
import { attempt, type Outcome } from '#shared/errors.ts'
import type { Right, SandboxEntry } from '#shared/rights.ts'
import { makeFolder } from '../storage/files.ts'
import type { Homes } from '../storage/homes.ts'
import type { Confinement } from './confinement.ts'
import { planFileAccess, rightsLacking } from './file-access.ts'
import { guard } from './guards.ts'
import { Library } from './library.ts'
import { preludeOf } from './prelude.ts'
import type { ProtectedPlaces } from './protected-places.ts'

export type HelperRequest = { id: string } & (
  | { type: 'check' }
  | { type: 'open'; confinement: Confinement; homes: Homes; places: ProtectedPlaces }
  | { type: 'error'; text: string }
  | { type: 'close' }
)

export type HelperMessage = { id: string } & (
  | { type: 'answer'; outcome: Outcome<SandboxEntry | undefined> }
  | { type: 'refused'; right: Right }
  | { type: 'lost'; reason: string }
)

const send = (message: HelperMessage): void => void process.send?.(message, () => undefined)
const open = new Map<string, { explain: (error: string) => Right[]; close: () => void }>()
const started = attempt(() => Library.start())

async function openSandbox(
  library: Library,
  { id, confinement, homes, places }: Extract<HelperRequest, { type: 'open' }>,
): Promise<SandboxEntry> {
  const { own, project, rights, cwd } = confinement
  const onLinux = process.platform === 'linux'
  const temporary = onLinux ? '/tmp' : join(own.home, 'tmp')
  await makeFolder(onLinux ? own.home : temporary)
  const access = await planFileAccess(confinement, homes, places)
  const guards = await guard(access.given, project, (reason) => send({ id, type: 'lost', reason }))
  try {
    const { read, write, hidden, programs } = access
    const readOnly = [...guards.paths, ...programs]
    const { entry, close } = await library.open(
      { holder: own.home, read, write, hidden, readOnly, hosts: rights.hosts },
      (target) => send({ id, type: 'refused', right: { access: 'hosts', target } }),
    )
    open.set(id, {
      explain: (error) => rightsLacking(error, access, project),
      close: () => {
        close()
        guards.release()
      },
    })
    return {
      ...entry,
      prelude: onLinux ? preludeOf(access, cwd, homes.user) : '',
      env: { ...entry.env, HOME: own.home, TMPDIR: temporary },
    }
  } catch (error) {
    guards.release()
    throw error
  }
}

async function receive(request: HelperRequest): Promise<void> {
  const { id } = request
  if (request.type === 'error') {
    for (const right of open.get(id)?.explain(request.text) ?? []) send({ id, type: 'refused', right })
    return
  }
  if (request.type === 'close') {
    open.get(id)?.close()
    open.delete(id)
  }
  const library = await started
  const work = async (): Promise<SandboxEntry | undefined> =>
    library.ok && request.type === 'open' ? openSandbox(library.value, request) : undefined
  send({ id, type: 'answer', outcome: library.ok ? await attempt(work) : library })
}

async function end(): Promise<void> {
  const library = await started
  for (const { close } of open.values()) close()
  if (library.ok) await library.value.stop()
  process.exit()
}

process.on('message', (request: HelperRequest) => void receive(request))
for (const event of ['disconnect', 'SIGTERM']) process.once(event, () => void end())
