import { callFromApp } from '../../tools/apps.ts'
import { readableResult } from '../../tools/call.ts'
import type { Handlers } from '../call.ts'

export const appsHandlers: Handlers<'apps.'> = {
  'apps.call': (context, input, call) => callFromApp(context, input, call).then(readableResult),
}
