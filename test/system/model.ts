import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'

/** A call that the model makes, in the words of the agent that it talks to. */
export interface ToolCall {
  name: string
  /** Codex groups a server's tools under one. */
  namespace?: string
  input?: object
  /** Runs before the agent hears of the call, to change something in the middle of a conversation. */
  before?: () => unknown
}

type Event = Record<string, unknown>

/** One model API: where a request holds the results of earlier calls, and the events of one reply. */
interface Api {
  path: string
  results: (request: any) => unknown[]
  /** Without a call, the reply ends the conversation. */
  reply: (id: string, call: ToolCall | undefined) => (Event | '[DONE]')[]
}

const lastWords = 'Finished.'
const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }
const argumentsOf = ({ input = {} }: ToolCall) => JSON.stringify(input)

const anthropicMessages: Api = {
  path: '/v1/messages',
  results: ({ messages }) =>
    messages
      .flatMap(({ content }: any) => content)
      .flatMap((block: any) => (block.type === 'tool_result' ? [block.content] : [])),
  reply(id, call) {
    const [block, delta, stop] = call
      ? [
          { type: 'tool_use', id, name: call.name, input: {} },
          { type: 'input_json_delta', partial_json: argumentsOf(call) },
          'tool_use',
        ]
      : [{ type: 'text', text: '' }, { type: 'text_delta', text: lastWords }, 'end_turn']
    return [
      { type: 'message_start', message: { id, role: 'assistant', model: 'scripted', content: [], usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: stop }, usage },
      { type: 'message_stop' },
    ]
  },
}

const openAiResponses: Api = {
  path: '/v1/responses',
  results: ({ input }) => input.flatMap((item: any) => ('output' in item ? [item.output] : [])),
  reply(id, call) {
    const item = call
      ? {
          type: 'function_call',
          call_id: id,
          name: call.name,
          namespace: call.namespace,
          arguments: argumentsOf(call),
        }
      : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: lastWords }] }
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ]
  },
}

const chatCompletions: Api = {
  path: '/v1/chat/completions',
  results: ({ messages }) => messages.flatMap(({ role, content }: any) => (role === 'tool' ? [content] : [])),
  reply(id, call) {
    const said = call
      ? {
          tool_calls: [
            { index: 0, id, type: 'function', function: { name: call.name, arguments: argumentsOf(call) } },
          ],
        }
      : { content: lastWords }
    const choices = [
      { delta: { role: 'assistant', ...said } },
      { delta: {}, finish_reason: call ? 'tool_calls' : 'stop' },
    ]
    const chunk = { id, object: 'chat.completion.chunk', created: 0, model: 'scripted' }
    return [...choices.map((choice) => ({ ...chunk, choices: [{ index: 0, ...choice }] })), '[DONE]']
  },
}

function frame(event: Event | '[DONE]') {
  if (typeof event === 'string') return `data: ${event}\n\n`
  return `${typeof event.type === 'string' ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`
}

/** A model on loopback that makes `calls` in turn, whatever it is told, and keeps all that it is sent. */
export async function startScriptedModel(calls: readonly ToolCall[]) {
  const requests: any[] = []
  const results: unknown[] = []
  const failures: unknown[] = []

  async function nextCall(api: Api, request: any) {
    // An agent also asks for titles and summaries, and offers at most one tool with those.
    if (!(request.tools?.length > 1)) return undefined
    results.splice(0, Infinity, ...api.results(request))
    const call = calls[results.length]
    await call?.before?.()
    return call
  }

  const server = createServer((incoming, response) => {
    const api = [anthropicMessages, openAiResponses, chatCompletions].find(
      ({ path }) => incoming.url!.split('?')[0] === path,
    )
    if (!api) return void response.writeHead(404).end()
    json(incoming)
      .then(async (request) => {
        const events = api.reply(`reply_${requests.push(request)}`, await nextCall(api, request))
        response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(frame).join(''))
      })
      .catch((error) => {
        failures.push(error)
        response.writeHead(400).end()
      })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    results,
    /** Fails if a step of the script did. */
    close() {
      server.close().closeAllConnections()
      if (failures.length > 0) throw failures[0]
    },
  }
}
