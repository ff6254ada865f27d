import type { Input } from '#shared/contract.ts'
import { attempt, unwrap } from '#shared/errors.ts'
import type { Question } from '#shared/tools.ts'
import { startHost, type TestHost } from '../support/host.ts'
import { Sandbox } from '../support/sandbox.ts'

export interface Scenario {
  name: string
  url: string
  context: {
    client_id?: string
    client_secret?: string
    toolCalls?: { name: string; arguments: Input<'tools.call'>['input'] }[]
  }
}

const server = 'subject'

const user = {
  ask: async (question: Question) => ({
    action: 'accept' as const,
    content:
      question.mode === 'form' && JSON.stringify(question.schema).includes('"confirmed"')
        ? { confirmed: true }
        : {},
  }),
  openBrowser: async (url: string) => {
    await (await fetch(url)).text()
  },
}

/** Plays the user of a new host: adds the server, signs in when told to, and tries what it offers. */
export async function play(scenario: Scenario) {
  const { name, url, context } = scenario
  const sandbox = new Sandbox()
  try {
    const env = {
      ...sandbox.env,
      CLIENT_SECRET: context.client_secret,
      // Other scenarios would go and fetch this address.
      ...(name === 'auth/basic-cimd' && {
        GATEHOUSE_CLIENT_METADATA_URL: 'https://conformance-test.local/client-metadata.json',
      }),
    }
    const host = await startHost(sandbox, { env })
    const client = context.client_id && {
      oauth_client_id: context.client_id,
      oauth_client_secret_env_var: 'CLIENT_SECRET',
    }
    await host.run('servers.add', { drafts: [{ name: server, settings: { url, ...client } }] })
    const outcome = await attempt(() => tryEverything(host, scenario))
    // This also takes out of the keychain any secret that registration issued.
    await host.run('servers.remove', { server })
    return outcome
  } finally {
    await sandbox.dispose()
  }
}

async function tryEverything({ host, run }: TestHost, { name: scenario, context }: Scenario) {
  // The host never signs in by itself, so the limit on retries is the user's patience.
  let signInsLeft = 3
  async function signingIn<T>(work: () => Promise<T>) {
    for (;;) {
      const outcome = await attempt(work)
      if (outcome.ok || outcome.problem.code !== 'needs-auth' || signInsLeft-- === 0) return unwrap(outcome)
      await run('servers.signIn', { server }, user)
    }
  }

  const instance = host.scopes.own.find(server)
  const offers = await signingIn(async () => {
    await instance.settled()
    if (instance.connection.state !== 'ready') throw instance.whyNotReady()
    return instance.connection.offers
  })

  const { tools } = await run('tools.discover', {})
  // That server lists a tool, but takes no calls.
  if (scenario === 'json-schema-ref-no-deref') return
  const calls =
    context.toolCalls ??
    tools.map(({ name }) => ({ name, arguments: name === 'add_numbers' ? { a: 2, b: 3 } : {} }))
  for (const call of calls)
    await signingIn(() => run('tools.call', { tool: call.name, input: call.arguments }, user))

  if (offers.resources) {
    for (const { uri } of await run('servers.resources', { server }))
      await run('servers.readResource', { server, uri })
  }
  if (offers.prompts) {
    for (const { name } of await run('servers.prompts', { server }))
      await run('servers.getPrompt', { server, name, input: {} })
  }
}
