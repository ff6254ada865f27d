import { join } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { findPluginState } from '#main/host/workflows/plugin-lookup.ts'
import { placeOf } from '#main/trust/views.ts'
import { withHookCommands } from '../support/hooks.ts'
import { createSandbox, startHost } from '../support/host.ts'
import { skillPlugin } from '../support/plugins.ts'

// A hook keeps its family through every version. Its options, its program, its event and its place may change.
const families = ['ash', 'birch', 'cedar']
const hookSchema = fc.record({
  family: fc.constantFrom(...families),
  program: fc.constantFrom('sh', 'sh', 'py'),
  option: fc.nat(1),
  event: fc.constantFrom('PreToolUse', 'PreToolUse', 'Stop'),
})
const version = fc.uniqueArray(hookSchema, { selector: ({ family }) => family, minLength: 1 })
const flip = fc.record({ family: fc.constantFrom(...families), on: fc.constantFrom(false, false, true) })
const action = fc.oneof(
  { weight: 3, arbitrary: fc.record({ do: fc.constant('update' as const), version, flip: fc.option(flip) }) },
  { weight: 3, arbitrary: fc.record({ do: fc.constant('switch' as const), flip }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant('trust' as const), flip: fc.option(flip) }) },
  {
    weight: 3,
    arbitrary: fc.record({
      do: fc.constantFrom('rollback' as const, 'rollback' as const, 'revoke' as const),
    }),
  },
)

function filesOf(name: string, hooks: { family: string; program: string; option: number; event: string }[]) {
  const events: Record<string, object[]> = {}
  for (const { family, program, option, event } of hooks)
    (events[event] ??= []).push({
      hooks: [{ type: 'command', command: `${family}.${program} --v${option}` }],
    })
  return skillPlugin(name, { 'hooks/hooks.json': { hooks: events } })
}

const programOf = (command = '') => command.split(' ')[0]!
const familyOf = (command = '') => command.split('.')[0]!

it(
  'turns nothing on unasked, through any sequence of what the window can do',
  { timeout: 300_000 },
  async () => {
    const sandbox = createSandbox()
    const { run, host, plugin: show } = await startHost(sandbox, { role: 'one-shot' })
    const checked = { off: 0, on: 0 }
    let count = 0

    await fc.assert(
      fc.asyncProperty(
        version,
        fc.array(action, { minLength: 10, maxLength: 10 }),
        async (first, actions) => {
          const plugin = `tide${count++}`
          await run('plugins.install', { plugin: sandbox.write(plugin, filesOf(plugin, first)) })
          await run('plugins.trust', {
            plugin,
            digest: (await run('plugins.setEnabled', { plugin, enabled: true })).digest,
          })
          /** For each family that the user last switched off, the program that it last had. */
          const wantedOff = new Map<string, string>()
          const choose = (
            components: { kind: any; id: string; runs?: string }[],
            choice: { family: string; on: boolean } | null,
          ) => {
            const hook = components.find(({ runs }) => familyOf(runs) === choice?.family)
            if (!hook || !choice) return []
            if (choice.on) wantedOff.delete(choice.family)
            else wantedOff.set(choice.family, programOf(hook.runs))
            return [{ kind: hook.kind, id: hook.id, on: choice.on }]
          }

          for (const step of actions) {
            const before = await show(plugin)
            let switches: ReturnType<typeof choose> = []
            if (step.do === 'update') {
              sandbox.write(plugin, filesOf(plugin, step.version))
              const { update } = await run('plugins.checkUpdate', { plugin })
              const offered = update?.capabilities.filter(({ change }) => change !== 'removed') ?? []
              switches = choose(
                offered.map(({ component }) => component),
                step.flip,
              )
              if (update) await run('plugins.acceptUpdate', { plugin, digest: update.digest, switches })
            } else if (step.do === 'switch') {
              switches = choose(before.components, step.flip)
              for (const change of switches)
                await run('plugins.switch', { plugin, digest: before.digest, ...change })
            } else if (step.do === 'trust') {
              switches = choose(before.components, step.flip)
              await run('plugins.trust', { plugin, digest: before.digest, switches })
            } else if (step.do === 'revoke') await run('plugins.revoke', { plugin })
            else if (before.previous)
              await run('plugins.rollback', { plugin, digest: before.previous.digest })

            const { status, plugin: found } = await findPluginState(host.workspace, plugin)
            const delivered = withHookCommands(
              sandbox.read(join(placeOf(host.homes, found).root, 'hooks/hooks.json')),
              status.components,
            )
            for (const { kind, id, runs, on } of status.components) {
              if (kind !== 'hooks') continue
              const family = familyOf(runs)
              // What returns after an absence as another program is a new hook, and is reviewed as one.
              const stayed = before.components.some((old) => familyOf(old.runs) === family)
              if (!stayed && wantedOff.get(family) !== programOf(runs)) wantedOff.delete(family)
              if (wantedOff.has(family)) {
                wantedOff.set(family, programOf(runs))
                expect([runs, on, delivered.includes(family)]).toEqual([runs, false, false])
                checked.off++
              }
              const untouched = !switches.some((change) => change.id === id)
              if (untouched && before.components.some((old) => old.id === id && old.on)) {
                expect([runs, on, delivered.includes(family)]).toEqual([runs, true, status.trusted])
                checked.on++
              }
            }
          }
          await run('plugins.uninstall', { plugin })
        },
      ),
      { seed: 20_261_229, numRuns: 20 },
    )
    expect([checked.off > 50, checked.on > 50]).toEqual([true, true])
  },
)
