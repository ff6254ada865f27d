import { setToolEnabled } from '../../config/server-edits.ts'
import { callFromApp } from '../../tools/apps.ts'
import { callTool, readableResult } from '../../tools/call.ts'
import { findServer } from '../../tools/caller-servers.ts'
import { resolveTool } from '../../tools/resolve.ts'
import type { Handlers } from '../call.ts'
import { allowTool } from '../workflows/edit-servers.ts'
import { applyPreset, setRule } from '../workflows/tool-rules.ts'

export const toolHandlers: Handlers<'tools.' | 'apps.'> = {
  'tools.discover': async ({ servers, feed }) => {
    await servers.tools.discovered()
    return feed.snapshot(servers)
  },
  'tools.search': ({ servers }, { query, limit, audience }) =>
    servers.tools.search(audience, query, limit).map(({ tool, score }) => ({ id: tool.id, score })),
  'tools.setEnabled': async ({ homes, workspace, servers }, { tool: wanted, enabled }) => {
    const { tool, instance } = await resolveTool(servers.tools, 'user', wanted)
    const server = findServer(workspace.servers, instance.spec.identity.id)
    const { switchNames } = server
    if (enabled) await allowTool({ homes }, server, tool.name)
    for (const name of enabled ? switchNames : switchNames.slice(0, 1))
      await setToolEnabled(homes, name, tool.name, enabled)
    return { id: tool.id }
  },
  'tools.setRule': setRule,
  'tools.applyPreset': applyPreset,
  'tools.call': (context, { tool, input }, call) =>
    callTool(context, 'user', tool, input, call).then(readableResult),
  'apps.call': (context, input, call) => callFromApp(context, input, call).then(readableResult),
}
