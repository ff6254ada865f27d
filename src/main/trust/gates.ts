import { type Exception, takenAlong } from '#shared/components.ts'
import { descriptionOf, messageOf, type Outcome } from '#shared/errors.ts'
import { because, msg, type Wording } from '#shared/i18n/translatable.ts'
import type { FileChange, Gate, PluginStatus } from '#shared/plugins.ts'
import type { Rights } from '#shared/rights.ts'
import { grouped } from '#shared/text.ts'
import { changesBetween } from '../manifest/digest.ts'
import type { Part } from '../manifest/part.ts'
import type { Plugin, PluginFiles } from '../plugins/plugin.ts'
import { isUnconfinable } from './confinable.ts'
import type { Grant, TrustRecord } from './grants.ts'
import { allOff, allOn, exceptionsOf, switchedOff, type Switches } from './switches.ts'
import { type ViewOptions, viewOptionsOf } from './view-options.ts'

/** Proof that a plugin passed all three gates. Only `evaluateGates` can make one. */
class Permit {
  readonly #plugin: Plugin
  readonly files: PluginFiles
  readonly allowed: readonly Part[]
  readonly scriptsOff: boolean
  /** Absent for full rights. */
  readonly rights: Rights | undefined
  readonly options: ViewOptions
  /** Absent for the user's own work. */
  readonly grantedAt: number | undefined

  constructor(
    { plugin, switches, off, rights }: Verdict,
    files: PluginFiles,
    grant: Grant | undefined,
    options: ViewOptions,
  ) {
    this.#plugin = plugin
    this.files = files
    this.scriptsOff = switches.kindsOff.includes('scripts')
    this.rights = rights
    this.allowed = files.parts
      .filter(({ component }) => !off.has(component.id) && !takenAlong(component, off, this.scriptsOff))
      .filter((part) => !(rights && isUnconfinable(part)))
    this.options = options
    this.grantedAt = grant?.grantedAt
  }

  get plugin(): Plugin {
    return this.#plugin
  }
}
export type { Permit }

export interface Verdict {
  plugin: Plugin
  gates: PluginStatus['gates']
  switches: Switches
  /** The ids of the components whose own switch is off. */
  off: ReadonlySet<string>
  except: Exception[]
  rights: Rights | undefined
  changes: FileChange[]
  permit?: Permit
  /** The same for its view. Agents work in every folder, so one project cannot take that away. */
  viewPermit?: Permit
}

/** `chosen` holds the values that the user has given to its options. */
export function evaluateGates(
  plugin: Plugin,
  record: Outcome<TrustRecord>,
  chosen: Readonly<Record<string, string>> = {},
): Verdict {
  const { files } = plugin
  const { grant, switches = allOn } = record.ok ? record.value : { switches: allOff }
  const contentDigest = files.ok ? files.value.contentDigest : undefined
  const changes =
    contentDigest && grant && contentDigest.digest !== grant.digest
      ? changesBetween(grant.contents ?? {}, contentDigest.contents)
      : []
  const gates = {
    source: sourceGate(plugin),
    enabled: plugin.offHere ?? plugin.enabled,
    trust: trustGate(plugin, record, changes),
  }
  const parts = files.ok ? files.value.parts : []
  const off = switchedOff(switches, parts)
  const verdict = {
    plugin,
    gates,
    switches,
    off,
    except: exceptionsOf(switches, parts, off),
    rights: record.ok ? record.value.rights : undefined,
    changes,
  }
  const holdsName = gates.source.open || plugin.winsElsewhere
  if (!files.ok || !holdsName || !plugin.enabled.open || !gates.trust.open) return verdict
  const permit = new Permit(verdict, files.value, grant, viewOptionsOf(files.value, chosen))
  return {
    ...verdict,
    viewPermit: permit,
    permit: gates.source.open && gates.enabled.open ? permit : undefined,
  }
}

function sourceGate({ files, losesTo }: Plugin): Gate {
  if (!files.ok) return shut(descriptionOf(files.problem))
  return losesTo
    ? shut(msg('Its name is held by {id} ({origin})', { id: losesTo.id, origin: losesTo.origin }))
    : open('Every path stays inside its root')
}

function trustGate({ files, ownWork }: Plugin, record: Outcome<TrustRecord>, changes: FileChange[]): Gate {
  if (!record.ok) return shut(msg('Cannot be checked. {cause}', { cause: messageOf(record.problem) }))
  if (!files.ok) return shut(msg('Its files cannot be checked. {cause}', { cause: messageOf(files.problem) }))
  const { grant, listed, revoked } = record.value
  if (revoked) return shut('Revoked')
  if (ownWork) return open('Trusted as your own work; changes are not tracked')
  if (!grant)
    return shut(listed ? 'Needs review: there is no record of the digest that was approved' : 'Not granted')
  if (grant.digest !== files.value.contentDigest?.digest) {
    return shut(
      changes.length > 0
        ? msg('Needs review: {count} [file|files] changed since you trusted it', {
            count: grouped(changes.length),
          })
        : 'Needs review: its catalog entry changed since you trusted it',
    )
  }
  return listed
    ? open('Granted for exactly these files')
    : shut('Needs review: it is no longer in trusted-plugins')
}

function open(reason: Wording): Gate {
  return { open: true, ...because(reason) }
}

function shut(reason: Wording): Gate {
  return { open: false, ...because(reason) }
}
