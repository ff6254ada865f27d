import { groupBy } from '#shared/collections.ts'
import { serverId } from '../../config/names.ts'
import { switchName } from '../../config/project-servers.ts'
import type { Claim } from './holds.ts'
import { serverOwner } from './secret-owners.ts'

/** A server, and what it is called in one folder. */
export interface NamedClaim {
  claim: Claim
  /** Its source and its name. The keychain files its secrets under this too. */
  key: string
  id: string
  /** The sources that define the same name and lose to this one. */
  overrides: string[]
  overridden: boolean
  /** The names in Grok's lists that switch it, or its tools, off. We write the first. */
  switchNames: string[]
}

/**
 * Gives each name to the first of its `claims` that `passesGates`. A plugin's server that loses the name goes on under
 * the plugin's name and its own, since that plugin's skills still call it. Any other loser is left out.
 */
export function nameServers(claims: readonly Claim[], passesGates: (claim: Claim) => boolean): NamedClaim[] {
  const byName = groupBy(claims, ({ name }) => name)
  const takenIds = new Set([...byName.keys()].map(serverId))
  const spareId = (claim: Claim): string => {
    const plain = serverId(qualifiedName(claim))
    const id = takenIds.has(plain) ? serverId(`${qualifiedName(claim)} ${keyOf(claim)}`) : plain
    takenIds.add(id)
    return id
  }
  return [...byName.values()].flatMap((rivals) => {
    const winner = rivals.find(passesGates) ?? (rivals[0] as Claim)
    const losers = rivals.filter((rival) => rival !== winner)
    // Two plugins' servers run side by side, as they do in Claude Code.
    const runsBeside = (loser: Claim): boolean => Boolean(winner.owner && loser.owner) && passesGates(loser)
    // A namesake that is held back now would be switched off too. Grok gets our installs' servers only through us.
    const sharesName = ({ owner }: Claim): boolean =>
      losers.some(runsBeside) ||
      (owner?.plugin.install !== undefined && rivals.some((rival) => rival.owner?.plugin !== owner.plugin))
    const name = (claim: Claim): NamedClaim => ({
      claim,
      key: keyOf(claim),
      id: claim === winner ? serverId(claim.name) : spareId(claim),
      overrides:
        claim === winner ? losers.flatMap((loser) => (runsBeside(loser) ? [] : loser.source.label)) : [],
      overridden: claim !== winner && !runsBeside(claim),
      switchNames: switchNamesOf(claim, sharesName(claim)),
    })
    const keys = new Set([keyOf(winner)])
    const kept = losers.filter((loser) => loser.owner && !keys.has(keyOf(loser)) && keys.add(keyOf(loser)))
    return [winner, ...kept].map(name)
  })
}

function keyOf({ name, source, owner }: Claim): string {
  return serverOwner(name, source, owner?.plugin)
}

function qualifiedName({ name, owner }: Claim): string {
  return `${owner?.plugin.name}-${name}`
}

/** As in Grok, the bare name covers every server that has it. So it is written only where that means one. */
function switchNamesOf(claim: Claim, nameIsShared: boolean): string[] {
  if (claim.source.kind === 'local') return [switchName(claim.name, claim.source.project)]
  if (!claim.owner) return [claim.name]
  return nameIsShared ? [qualifiedName(claim), claim.name] : [claim.name, qualifiedName(claim)]
}
