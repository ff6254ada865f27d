import { byKind, type Component, type Kind, kindNouns, otherHeaderLines } from '#shared/components.ts'
import type { ComponentStatus, PendingUpdate, PluginStatus, Readiness } from '#shared/plugins.ts'
import { plural } from '#shared/text.ts'
import { summarizeRights } from './rights-text.ts'
import { oneLine, quoted, table } from './terminal.ts'

export function pluginJson(
  status: PluginStatus,
): Omit<PluginStatus, 'components'> & { components: Record<Kind, ComponentStatus[]> } {
  return {
    ...status,
    components: byKind((kind) => status.components.filter((component) => component.kind === kind)),
  }
}

export function nextStep({ id, enabled, trusted, gates }: PluginStatus): string {
  if (!gates.source.open) return `It is not loaded. ${gates.source.reason}`
  const steps = [
    ...(enabled ? [] : [`gatehouse plugin enable ${id}`]),
    ...(trusted ? [] : [`gatehouse plugin trust ${id}`]),
  ]
  return steps.length === 0
    ? 'It may run.'
    : `Nothing of it runs until you run ${steps.map((step) => `\`${step}\``).join(' and ')}.`
}

export function describeComponent(label: string, component: Component): string[] {
  const { kind, name, description, preApproves, runs, variables, risks } = component
  const header = otherHeaderLines(component).map((line) => `    Header: ${oneLine(line)}`)
  return [
    `  ${label}${kindNouns[kind]} ${oneLine(name)}`,
    ...(description ? [`    About: ${oneLine(description)}`] : []),
    ...(preApproves ? [`    Pre-approves: ${oneLine(preApproves)}`] : []),
    ...header,
    ...(runs ? quoted(runs) : []),
    ...(variables.length > 0 ? [`    Reads ${variables.join(', ')}`] : []),
    ...risks.map((risk) => `    Note: ${oneLine(risk)}`),
  ]
}

function labelled(label: string, component: Component): string[] {
  return describeComponent(`${label.padEnd(9)} `, component)
}

function describeFiles(changes: PluginStatus['changes']): string[] {
  return table(changes.map(({ change, path }) => ['', change, path]))
}

/** `label` says what becomes of each component. */
export function describePlugin(
  status: PluginStatus,
  label: (component: ComponentStatus) => string = ({ access }) => access,
): string[] {
  const { id, version, description, root, origin, provenance, gates, fileCount, changes, components } = status
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', title, ...lines] : []
  const gate = (name: string, { open, reason }: PluginStatus['gates']['trust']): string[] => [
    '',
    name,
    open ? 'open' : 'shut',
    reason,
  ]
  const facts = [
    ['From', origin],
    ['Root', `${root} (${plural(fileCount, 'file')})`],
    [
      'Source',
      provenance && [provenance.source, provenance.ref, provenance.subdir].filter(Boolean).join(' '),
    ],
    ['Commit', provenance?.commit],
    ['Digest', status.digest],
    ['Rights', summarizeRights(status.rights)],
    ['Update', status.update && `staged; see \`gatehouse plugin update ${id}\``],
    ['Wins over', status.winsOver.map((rival) => rival.id).join(', ')],
  ]
  return [
    oneLine([id, version].filter(Boolean).join(' ')),
    ...(description ? quoted(description, '  ') : []),
    ...table(facts.filter(([, value]) => value).map((fact) => ['', ...fact])),
    ...section(
      'Gates',
      table([gate('Source', gates.source), gate('Enabled', gates.enabled), gate('Trust', gates.trust)]),
    ),
    ...section('Changed since you trusted it', describeFiles(changes)),
    ...section(
      'Components',
      components.flatMap((component) => labelled(label(component), component)),
    ),
    ...section(
      'Not known to load in any agent',
      status.unknown.map((name) => `  ${oneLine(name)}`),
    ),
    ...section(
      'Options',
      table(
        status.options.map(({ key, value, isSet, required, title }) => [
          '',
          key,
          value ?? (isSet ? '(set)' : required ? '(needed)' : '(not set)'),
          title,
        ]),
      ),
    ),
    ...section(
      'Agents that find it by themselves',
      table(
        status.outlook.map(({ agent, loads, reason }) => [
          '',
          agent,
          loads ? 'loads it' : 'does not load it',
          reason,
        ]),
      ),
    ),
    ...section(
      'Warnings',
      status.warnings.map((warning) => `  ${oneLine(warning)}`),
    ),
  ]
}

export function describeReadiness(readiness: readonly Readiness[]): string[] {
  return ['', 'In each agent', ...table(readiness.map(({ name, reason }) => ['', name, reason]))]
}

export function describePendingUpdate(
  { id, version }: PluginStatus,
  update: PendingUpdate,
  diffs: readonly string[],
): string[] {
  return [
    oneLine(
      `${id}: ${version ?? 'the version in use'} to ${update.version ?? 'a new version'} ${update.commit ? `(${update.commit.slice(0, 7)})` : ''}`,
    ),
    '',
    update.capabilities.length > 0 ? 'Capabilities' : 'No capability changes.',
    ...update.capabilities.flatMap(({ change, component, was, on }) => [
      ...labelled(change, component),
      ...(on || change === 'removed'
        ? []
        : ['    Starts off, as it may stand for something that you switched off.']),
      ...(was && was !== component.runs ? ['    It was:', ...quoted(was)] : []),
    ]),
    ...(update.unsetOptions.length > 0
      ? ['', oneLine(`It needs a value for ${update.unsetOptions.join(', ')}.`)]
      : []),
    '',
    'Files',
    ...describeFiles(update.files),
    ...diffs.flatMap((diff) => ['', ...quoted(diff, '  ')]),
    '',
  ]
}
