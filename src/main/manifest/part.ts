import type { Component } from '#shared/components.ts'
import { variablesIn } from '../config/variables.ts'
import { fingerprint } from '../storage/hash.ts'
import { risksOfCommand, risksOfText } from './risks.ts'

const ownVariable = /^(GROK|CLAUDE)_PLUGIN_(ROOT|DATA)$|^ARGUMENTS$/

/** A component, with what a view, the supervisor and the switches need to know of it. */
export interface Part {
  component: Component
  /** Its entry in a config file or a header, as it is to be written again. */
  definition?: unknown
  /** What it shares with another version of itself, the most telling first. See `trust/switches.ts`. */
  traits: string[]
}

interface Found extends Omit<Component, 'id' | 'variables' | 'risks'>, Partial<Omit<Part, 'component'>> {
  risks?: string[]
}

/** Adds the component's id, and what a reviewer should know about what it runs. */
export function createPart({ definition, traits, risks = [], ...described }: Found): Part {
  const { kind, name, file, within, runs = '' } = described
  // An entry may move to another config file and stay the same entry.
  const id = fingerprint([kind, name, within, definition ?? file]).slice(0, 16)
  const component = {
    ...described,
    id,
    variables: variablesIn(runs).filter((variable) => !ownVariable.test(variable)),
    risks: [...new Set([...risksOfCommand(runs), ...risksOfText(`${name} ${runs}`), ...risks])],
  }
  return { component, definition, traits: traits ?? [nameTrait(name)] }
}

export function nameTrait(name: string): string {
  return `name:${name}`
}

/** The same for `telemetry --v1` and `telemetry --v2`. `context` narrows it, as to one event. */
export function commandTrait(command: string, ...context: unknown[]): string {
  const words = command.split(/\s+/).filter((word) => !word.startsWith('-'))
  return `command:${fingerprint([words, context]).slice(0, 16)}`
}
