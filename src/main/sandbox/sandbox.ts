import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { delimiter, dirname, isAbsolute, join } from 'node:path'
import type { Activity } from '#shared/activity.ts'
import { attempt, createProblem, type Outcome, unwrap } from '#shared/errors.ts'
import { inEnglish, msg } from '#shared/i18n/translatable.ts'
import { describeRight, noRights, type Right, type SandboxEntry, withRight } from '#shared/rights.ts'
import type { Variables } from '../config/variables.ts'
import { activityFile, appendActivity } from '../storage/activity-file.ts'
import type { Homes } from '../storage/homes.ts'
import { cliScript } from '../storage/installation.ts'
import { checkRights } from './check-rights.ts'
import { type Confinement, fileErrors, type Lease } from './confinement.ts'
import type { HelperMessage, HelperRequest } from './helper.ts'
import { findProtectedPlaces, findSecretPlaces, type ProtectedPlaces } from './protected-places.ts'
import { addRefusal } from './refusals.ts'

const idleMs = 10 * 60_000
const mostRefusalsOfOneProcess = 20
const helperEnded = msg("The sandbox's helper process has ended.")

interface Parts {
  homes: Homes
  environment: () => Promise<Variables>
  /** The agents' own folders and files. */
  agentPlaces: (homes: Homes, env: Variables) => Promise<string[]>
}

/** Prepares sandboxes, by way of a helper process that runs only while they are in use. */
export class Sandbox {
  readonly #parts: Parts
  readonly #answers = new Map<string, (outcome: Outcome<SandboxEntry | undefined>) => void>()
  readonly #leases = new Map<string, { refuse: (right: Right) => void; lose: (reason: string) => void }>()
  #helper: ChildProcess | undefined
  #idleTimer: NodeJS.Timeout | undefined
  #recording: Promise<unknown> = Promise.resolve()

  constructor(parts: Parts) {
    this.#parts = parts
  }

  async protectedPlaces(): Promise<ProtectedPlaces> {
    const { homes, environment, agentPlaces } = this.#parts
    return findProtectedPlaces(homes, await agentPlaces(homes, await environment()))
  }

  /** Throws, with the cause and its remedy, where no sandbox can start. */
  async check(): Promise<void> {
    await this.#ask({ id: randomUUID(), type: 'check' })
  }

  /** `agent` is who the activity log names for a refusal. */
  async lease(confinement: Confinement, agent: string): Promise<Lease> {
    const id = randomUUID()
    const { homes } = this.#parts
    // Finding them all takes long, and only a right to write has to be checked against them all.
    const places = await (confinement.rights.write.length > 0
      ? this.protectedPlaces()
      : findSecretPlaces(homes))
    const entry = (await this.#ask({ id, type: 'open', confinement, homes, places })) as SandboxEntry
    const refused = new Set<string>()
    const refuse = (right: Right): void => {
      const key = `${right.access} ${right.target}`
      if (refused.has(key) || refused.size >= mostRefusalsOfOneProcess) return
      refused.add(key)
      this.#recording = this.#recording.then(() => attempt(() => this.#record(confinement, right, agent)))
    }
    return {
      entry,
      lost: new Promise((lose) => this.#leases.set(id, { refuse, lose })),
      noteError: (text) => {
        if (refused.size < mostRefusalsOfOneProcess && fileErrors.test(text))
          this.#send({ id, type: 'error', text })
      },
      noteSteering: () => refuse({ access: 'steer', target: '' }),
      release: async () => {
        if (this.#helper) await attempt(() => this.#ask({ id, type: 'close' }))
        this.#leases.delete(id)
        await this.#recording
      },
    }
  }

  async close(): Promise<void> {
    const helper = this.#helper
    clearTimeout(this.#idleTimer)
    this.#forget(helper)
    if (helper?.connected) {
      helper.disconnect()
      await once(helper, 'exit')
    }
    await this.#recording
  }

  async #ask(request: HelperRequest): Promise<SandboxEntry | undefined> {
    const env = await this.#parts.environment()
    this.#helper ??= this.#startHelper(env)
    const outcome = await new Promise<Outcome<SandboxEntry | undefined>>((resolve) => {
      this.#answers.set(request.id, resolve)
      this.#send(request)
    })
    this.#answers.delete(request.id)
    clearTimeout(this.#idleTimer)
    const closeIfUnused = (): unknown => this.#leases.size + this.#answers.size > 0 || this.close()
    // The next helper looks again, since what was missing may have been installed.
    if (!outcome.ok && outcome.problem.code === 'sandbox') await closeIfUnused()
    else this.#idleTimer = setTimeout(closeIfUnused, idleMs).unref()
    return unwrap(outcome)
  }

  #send(request: HelperRequest): void {
    // A failure means that the helper has gone, which its `exit` reports.
    this.#helper?.send(request, () => undefined)
  }

  #startHelper(env: Variables): ChildProcess {
    const path = env.PATH?.split(delimiter).filter((folder) => isAbsolute(folder))
    const helper = spawn(process.execPath, [join(dirname(cliScript), 'sandbox-helper.js')], {
      cwd: '/',
      env: { ...env, PATH: path?.join(delimiter), NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // A signal to our group would keep it from tidying up.
      detached: true,
      windowsHide: true,
    })
    for (const event of ['error', 'exit']) helper.on(event, () => this.#forget(helper))
    return helper.on('message', (message: HelperMessage) => {
      if (message.type === 'answer') this.#answers.get(message.id)?.(message.outcome)
      else if (message.type === 'refused') this.#leases.get(message.id)?.refuse(message.right)
      else this.#leases.get(message.id)?.lose(message.reason)
    })
  }

  #forget(helper: ChildProcess | undefined): void {
    if (helper !== this.#helper) return
    this.#helper = undefined
    const problem = createProblem('sandbox', helperEnded, 'Try again.')
    for (const answer of this.#answers.values()) answer({ ok: false, problem })
    for (const { lose } of this.#leases.values()) lose(problem.message)
  }

  async #record({ holder, project }: Confinement, right: Right, agent: string): Promise<void> {
    const { homes } = this.#parts
    const checked = await attempt(async () =>
      checkRights(withRight(noRights, right), homes, await this.protectedPlaces()),
    )
    // What can never be allowed is logged, and not offered.
    const refusal = checked.ok ? { ...right, holder } : undefined
    const entry: Activity = {
      at: Date.now(),
      kind: 'sandbox',
      agent,
      project,
      subject: holder.id,
      plugin: holder.kind === 'plugin' ? holder.id : undefined,
      outcome: 'refused',
      detail: inEnglish(describeRight(right)),
      refusal,
    }
    appendActivity(activityFile(homes.gatehouse), `${JSON.stringify(entry)}\n`)
    if (refusal) await addRefusal(homes, refusal)
  }
}
