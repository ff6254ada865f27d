import type { Command } from 'commander'
import { attempt, describeProblem } from '#shared/errors.ts'
import type { ServerStatus } from '#shared/servers.ts'
import type { Session } from '../session.ts'
import { readSecret, table, tell } from '../terminal.ts'
import { serverJson } from './mcp-state.ts'

export function signIn(session: Session, server: string, browser: boolean): Promise<ServerStatus> {
  const openBrowser = async (url: string): Promise<void> => {
    tell([browser ? 'Sign in in your browser. If it does not open, go to:' : 'To sign in, open:', url])
    // The address is on the screen, so a browser that fails to open loses nothing.
    if (browser) await attempt(async () => (await import('open')).default(url))
  }
  return session.live('servers.signIn', { server }, { openBrowser })
}

export function addAccessVerbs(mcp: Command, session: Session): void {
  mcp
    .command('login <name>')
    .description('sign in to a server')
    .option('--no-browser', 'print the address instead of opening it')
    .action(async (server: string, { browser }: { browser: boolean }) => {
      const status = serverJson(await signIn(session, server, browser))
      session.done(status, status.state === 'ready' ? `Signed in to \`${status.name}\`.` : [])
      if (status.state === 'ready') return
      tell(`You signed in, but \`${status.name}\` is not ready. ${status.error ?? ''}`)
      process.exitCode = 1
    })

  mcp
    .command('logout <name>')
    .description("forget a server's tokens, and revoke them where it allows that")
    .action(async (server: string) => {
      const { revoked } = await session.live('servers.signOut', { server })
      session.done(
        { name: server, revoked },
        `Signed out of \`${server}\`${revoked ? ', and its tokens are revoked' : ''}.`,
      )
    })

  const secret = mcp.command('secret').description("keep a server's variables in the keychain")
  secret
    .command('list <name>')
    .description('list the variables that a server reads, and where each is set')
    .action(async (server: string) => {
      const { variables, keychainProblem } = await session.local('servers.variables', { server })
      if (keychainProblem) tell(describeProblem(keychainProblem))
      session.done(
        variables,
        variables.length > 0
          ? table(variables.map(({ name, source }) => [name, source]))
          : 'It reads no variables.',
      )
    })
  secret
    .command('set <name> <variable>')
    .description('keep a value, read from standard input')
    .action(async (server: string, name: string) => {
      await session.change('servers.setSecret', { server, name, value: await readSecret(name) })
      session.done({ name, source: 'keychain' }, `\`${name}\` is in the keychain. Grok cannot read it there.`)
    })
  secret
    .command('remove <name> <variable>')
    .description('forget a value')
    .action(async (server: string, name: string) => {
      await session.change('servers.setSecret', { server, name, value: null })
      session.done({ name, removed: true }, `\`${name}\` is no longer in the keychain.`)
    })
}
