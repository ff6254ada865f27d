import type { Homes } from '../storage/homes.ts'
import type { Challenges } from './challenges.ts'
import type { Clients } from './clients.ts'
import type { CredentialFile } from './credential-file.ts'
import type { Fetch } from './login.ts'
import type { Refusals } from './refusals.ts'

/** What refreshing, signing in and signing out all work with. */
export interface Parts {
  homes: Homes
  fetch: Fetch
  file: CredentialFile
  clients: Clients
  challenges: Challenges
  refusals: Refusals
}
