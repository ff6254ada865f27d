import type { Component } from '#shared/components.ts'
import { variablesIn } from '../config/variables.ts'
import { fingerprint, sha256 } from '../storage/hash.ts'
import { risksOfCommand, risksOfText } from './risks.ts'

const ownVariable = /^(GROK_|CLAUDE_)?PLUGIN_(ROOT|DATA)$|^ARGUMENTS$/

/** A component, with what a view, the supervisor and the switches need to know of it. */
export interface Part {
  component: Component
  /** Its entry in a config file or a header, as it is to be written again. */
  definition?: unknown
  /** What it shares with another version of itself, the most telling first. See `trust/pairing.ts`. */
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

/** The same for a document that moves, or changes its kind. */
export function textTrait(text: string): string {
  return `text:${sha256(text.trim()).slice(0, 16)}`
}

/**
 * First the exact command, and then what `telemetry --v1` and `telemetry --v2` share. Each comes first within
 * `context`, such as a hook's event, and then on its own.
 */
export function commandTraits(command: string, context?: unknown[]): string[] {
  const words = command.split(/\s+/).filter((word) => !word.startsWith('-'))
  return [command, words]
    .flatMap((form) => (context ? [[form, context], [form]] : [[form]]))
    .map((trait) => `command:${fingerprint(trait).slice(0, 16)}`)
}
