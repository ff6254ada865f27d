import type { Command } from 'commander'
import type { Session } from '../session.ts'
import { addServerInstallVerb } from './mcp-install.ts'
import { addVersionVerbs } from './mcp-versions.ts'
import { addRegistryVerbs } from './registry.ts'

export function addPackageVerbs(
  { program, mcp }: Record<'program' | 'mcp', Command>,
  session: Session,
): void {
  addServerInstallVerb(mcp, session)
  addVersionVerbs(mcp, session)
  addRegistryVerbs(program.command('registry').description('find servers, and choose where to look'), session)
}
