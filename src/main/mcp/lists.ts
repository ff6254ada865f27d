import type {
  Client,
  Prompt,
  RequestOptions,
  Resource,
  ResourceTemplateType,
} from '@modelcontextprotocol/client'

/** What a server lists besides its tools. */
export interface Lists {
  resources: Resource[]
  resourceTemplates: ResourceTemplateType[]
  prompts: Prompt[]
}

export const listers: {
  [Kind in keyof Lists]: (client: Client, options: RequestOptions) => Promise<Lists[Kind]>
} = {
  resources: async (client, options) => (await client.listResources(undefined, options)).resources,
  resourceTemplates: async (client, options) =>
    (await client.listResourceTemplates(undefined, options)).resourceTemplates,
  prompts: async (client, options) => (await client.listPrompts(undefined, options)).prompts,
}
