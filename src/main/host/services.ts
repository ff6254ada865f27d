import { agentPlaces } from '../agents/known-agents.ts'
import type { Authorizer } from '../auth/authorizer.ts'
import { CredentialFile } from '../auth/credential-file.ts'
import { Keychain } from '../auth/keychain.ts'
import type { Fetch } from '../auth/login.ts'
import { loginEnvironment } from '../config/shell-environment.ts'
import { ownVariables, type Variables } from '../config/variables.ts'
import type { Bundle } from '../manifest/bundle.ts'
import { DescriptionCache } from '../mcp/description-cache.ts'
import { Network } from '../mcp/network.ts'
import { ProcessLedger } from '../mcp/process-ledger.ts'
import type { Copies } from '../registry/copy.ts'
import { Sandbox } from '../sandbox/sandbox.ts'
import { findHomes, type Homes } from '../storage/homes.ts'
import { KnownTools } from '../tools/known-tools.ts'

/** What a host needs before it has read any config. */
export interface Services {
  homes: Homes
  /** With what the login shell adds. It is asked once, and only if something needs it. */
  environment: () => Promise<Variables>
  fetch: Fetch
  keychain: Keychain
  credentials: CredentialFile
  /** Loaded when first needed, since it brings the SDK with it. */
  authorizer: () => Promise<Authorizer>
  /** Loaded when a registry is first searched. */
  copies: () => Promise<Copies>
  /** The manifest of each bundle that was read to make its form: a download's by its hash, and a file's by its stamp. */
  bundleManifests: Map<string, Bundle>
  ledger: ProcessLedger
  sandbox: Sandbox
  knownTools: KnownTools
  descriptions: DescriptionCache
  /** Ends sign-ins and lets refreshes finish, and then closes the connections that they use. */
  close: () => Promise<void>
}

export async function createServices(env: NodeJS.ProcessEnv): Promise<Services> {
  const homes = await findHomes(env)
  let login: Promise<Variables> | undefined
  const environment = (): Promise<Variables> => (login ??= loginEnvironment(ownVariables(env)))
  const network = new Network(environment)
  const { fetch } = network
  const keychain = new Keychain(homes)
  const clientMetadataUrl = env.GATEHOUSE_CLIENT_METADATA_URL
  let authorizer: Promise<Authorizer> | undefined
  let copies: Promise<Copies> | undefined
  const sandbox = new Sandbox({ homes, environment, agentPlaces })
  return {
    homes,
    environment,
    fetch,
    keychain,
    credentials: new CredentialFile(homes),
    authorizer: () =>
      (authorizer ??= import('../auth/authorizer.ts').then(
        ({ Authorizer }) => new Authorizer({ homes, fetch, keychain, clientMetadataUrl }),
      )),
    copies: () => (copies ??= import('../registry/copy.ts').then(({ Copies }) => new Copies(homes))),
    bundleManifests: new Map(),
    ledger: new ProcessLedger(homes),
    sandbox,
    knownTools: new KnownTools(homes),
    descriptions: new DescriptionCache(homes),
    close: async () => {
      await (await authorizer)?.close()
      await Promise.all([network.close(), sandbox.close()])
    },
  }
}
