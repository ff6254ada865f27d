import type { Problem } from '#shared/errors.ts'
import type { InstallPlan } from '#shared/packages.ts'
import { noRights, type Rights } from '#shared/rights.ts'
import { useQuery } from '../host/use-query.ts'
import { type Task, useTask } from '../host/use-task.ts'
import type { RightsDraft } from '../rights/draft.ts'
import { goTo } from '../shell/navigation.ts'
import { useDraft } from '../widgets/draft.ts'

interface Choices {
  name?: string
  values: Record<string, string[]>
  /** By key, whether a secret is read from the environment. It is asked only where there is no keychain. */
  outside: Record<string, boolean>
  sandboxed: boolean
  rights?: Rights
}

export interface ServerInstall {
  /** The last that was made, which may be a keystroke behind. */
  plan: InstallPlan | undefined
  /** Why there is none. */
  problem: Problem | undefined
  keychainProblem: Problem | undefined
  choices: Choices
  choose: (change: Partial<Choices>) => void
  rights: RightsDraft
  /** Downloads a registry's bundle, whose manifest completes the form. */
  inspection: Task<'packages.plan'>
  inspect: () => void
  task: Task<'packages.install'>
  isComplete: boolean
  /** The definition that is on the screen is not yet that of the form. */
  isBehind: boolean
  /** Resolves to whether it was installed, and then shows it among the servers. */
  install: (replace?: boolean) => Promise<boolean>
}

const untouched: Choices = { values: {}, outside: {}, sandboxed: true }

/** The form of one way to install a server, and what it would install. */
export function useServerInstall(source: string, via?: string): ServerInstall {
  const subject = `${source} ${via}`
  const [choices = untouched, setChoices] = useDraft<Choices>(`install ${subject}`)
  const choose = (change: Partial<Choices>): void => setChoices({ ...choices, ...change })
  const task = useTask('packages.install', subject)
  const inspection = useTask('packages.plan', subject)
  const fromEnvironment = Object.keys(choices.outside).filter((key) => choices.outside[key])
  const request = { source, via, values: choices.values, fromEnvironment }
  const { outcome, latest } = useQuery(
    'packages.plan',
    { ...request, server: choices.name },
    inspection.value,
  )
  const plan = latest?.ok ? latest.value : undefined
  // Asking may make the keychain ask for its password.
  const keychain = useQuery(
    'packages.keychainProblem',
    plan?.inputs.some(({ secret }) => secret) ? {} : undefined,
  )
  const rights = choices.rights ?? plan?.rights ?? noRights
  const chosen = choices.sandboxed && plan?.rights ? rights : null

  async function install(replace?: boolean): Promise<boolean> {
    if (!plan) return false
    const { digest, definition } = plan
    const installed = await task.run({
      ...request,
      server: definition.name,
      digest,
      rights: chosen ?? undefined,
      replace,
    })
    if (!installed.ok) return false
    setChoices(undefined)
    goTo('servers', installed.value.id)
    return true
  }

  return {
    plan,
    problem: latest?.ok === false ? latest.problem : undefined,
    keychainProblem: keychain.outcome?.ok ? keychain.outcome.value : undefined,
    choices,
    choose,
    rights: {
      sandboxed: choices.sandboxed,
      rights,
      chosen,
      setSandboxed: (sandboxed) => choose({ sandboxed }),
      setRights: (edited) => choose({ rights: edited }),
    },
    inspection,
    inspect: () => void inspection.run({ source, via, fetch: true }),
    task,
    isComplete: plan !== undefined && plan.missing.length === 0 && !plan.invalid,
    isBehind: outcome === undefined,
    install,
  }
}
