import type { ReactNode } from 'react'
import { descriptionOf, type Problem } from '#shared/errors.ts'
import type { StepName } from '../i18n/rewordings.ts'
import { type Label, t } from '../i18n/translate.ts'
import { fileIn, type Step, stepsIn } from '../i18n/window-wording.ts'
import { Button } from './button.tsx'

const labels: Record<StepName, Label> = {
  'sign-in': 'Sign in',
  'enable-tool': 'Switch it on',
  'review-tools': 'Review changes',
  'disable-plugin': 'Disable it',
  project: 'Review project',
  sources: 'Manage sources',
  install: 'Install from…',
  'add-server': 'Add a server',
  'other-client': 'Show the entry',
  'show-file': 'Show the file',
  servers: 'Show in Servers',
  tools: 'Show in Tools',
  marketplace: 'Browse plugins',
  plugins: 'Show in Plugins',
  trust: 'Show in Trust',
  agents: 'Show in Agents',
}

function stepsFor(problem: Problem): Step[] {
  const description = descriptionOf(problem)
  const file = problem.code === 'invalid-file' ? fileIn(description) : undefined
  return [...stepsIn(description), ...(file ? [{ name: 'show-file' as const, subject: file }] : [])]
}

export function NextSteps({ problem }: { problem: Problem }): ReactNode {
  return stepsFor(problem).map((step, index) => (
    <Button small key={index} onClick={() => void take(step)}>
      {t(labels[step.name])}
    </Button>
  ))
}

/** The steps lead to every part of the window, so they load when one is taken. */
async function take({ name, subject = '' }: Step): Promise<void> {
  const { steps } = await import('../shell/steps.ts')
  await steps[name](subject)
}
