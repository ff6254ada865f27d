import type { Authority } from './discovery.ts'

/** Microsoft Entra's addresses for users of any tenant. Their metadata has a placeholder for the tenant. */
const multiTenant = /^(https?:\/\/[^/?#]+)\/(?:common|organizations)\/v2\.0$/
const oneTenant = /^(https?:\/\/[^/?#]+)\/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\/v2\.0$/
const tenantTemplate = '$1/{tenantid}/v2.0'

/** Whether metadata that was looked up for `url` may name `issuer`. */
export function isIssuerAt(url: string, issuer: string): boolean {
  return bare(issuer) === bare(url) || issuer === bare(url).replace(multiTenant, tenantTemplate)
}

/** Whether the `iss` of a callback is this authority's. Only spellings that discovery has shown count. */
export function isReplyFrom(
  { url, metadata }: Pick<Authority, 'url' | 'metadata'>,
  iss: string | null,
): boolean {
  if (!metadata) return true
  if (iss === null) return metadata.authorization_response_iss_parameter_supported !== true
  return [url, metadata.issuer].includes(iss) || iss.replace(oneTenant, tenantTemplate) === metadata.issuer
}

/** Whether tokens from `issuer` belong to some other authority. Grok's older entries name none. */
export function isForeign({ url, metadata }: Authority, issuer: string | null | undefined): boolean {
  return typeof issuer === 'string' && ![url, metadata?.issuer ?? url].map(bare).includes(bare(issuer))
}

/** Both spellings lead to the same metadata. */
function bare(address: string): string {
  return address.replace(/\/$/, '')
}
