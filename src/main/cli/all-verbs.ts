import type { Command } from 'commander'
import { openDesktop } from './open-desktop.ts'
import { Session } from './session.ts'
import { addActivityVerb } from './verbs/activity.ts'
import { addAgentVerbs } from './verbs/agent.ts'
import { addCostVerb } from './verbs/cost.ts'
import { addHookVerb } from './verbs/hook.ts'
import { addHostVerbs } from './verbs/host.ts'
import { addMarketplaceVerbs } from './verbs/marketplace.ts'
import { addAccessVerbs } from './verbs/mcp-access.ts'
import { addServerConfigVerbs } from './verbs/mcp-config.ts'
import { addServerInstallVerb } from './verbs/mcp-install.ts'
import { addModeVerb } from './verbs/mcp-mode.ts'
import { addServerStateVerbs } from './verbs/mcp-state.ts'
import { addVersionVerbs } from './verbs/mcp-versions.ts'
import { addBrowseVerbs } from './verbs/plugin-browse.ts'
import { addInstallVerbs } from './verbs/plugin-install.ts'
import { addTrustVerbs } from './verbs/plugin-trust.ts'
import { addProfileVerbs } from './verbs/profile.ts'
import { addProjectVerbs } from './verbs/project.ts'
import { addRegistryVerbs } from './verbs/registry.ts'
import { addSandboxVerbs } from './verbs/sandbox.ts'
import { addSetupVerbs } from './verbs/setup.ts'
import { addPolicyVerbs } from './verbs/tool-policy.ts'
import { addToolVerbs } from './verbs/tool.ts'
import { addUpdatesVerbs } from './verbs/updates.ts'

/** Adds every verb that works through a session, and returns that session. */
export function addVerbs(program: Command): Session {
  const session = new Session(() => program.opts())
  addHookVerb(program)
  addHostVerbs(program, session)
  const mcp = program.command('mcp').description('add, inspect and sign in to servers')
  for (const add of [
    addServerStateVerbs,
    addServerConfigVerbs,
    addServerInstallVerb,
    addVersionVerbs,
    addAccessVerbs,
    addModeVerb,
  ])
    add(mcp, session)
  const tool = program.command('tool').description('find and call tools, and decide who may')
  for (const add of [addToolVerbs, addPolicyVerbs]) add(tool, session)
  addMarketplaceVerbs(program.command('marketplace').description('choose where plugins come from'), session)
  const plugin = program.command('plugin').description('install plugins, and decide what may run')
  for (const add of [addBrowseVerbs, addInstallVerbs, addTrustVerbs]) add(plugin, session)
  addSandboxVerbs({ program, plugin, mcp }, session)
  addRegistryVerbs(program.command('registry').description('find servers, and choose where to look'), session)
  addProjectVerbs(
    program.command('project').description("decide whether a project's servers may run"),
    session,
  )
  addAgentVerbs(program, session)
  addProfileVerbs(program, session)
  addSetupVerbs(program, session)
  addActivityVerb(program, session)
  addUpdatesVerbs(program, session)
  addCostVerb(program, session)

  program
    .argument('[command]')
    .usage('[options] [command]')
    .action(async (unknown?: string) => {
      if (unknown !== undefined) program.error(`error: unknown command '${unknown}'`)
      await openDesktop(program.opts())
    })
  return session
}
