#!/usr/bin/env node
import { hook } from './verbs/hook.ts'

// An agent waits for a hook at every event, so that verb loads none of the others, nor their parser.
const [verb, id, ...rest] = process.argv.slice(2)

if (verb === 'hook' && id !== undefined && !id.startsWith('-') && rest.length === 0) void hook(id)
else void import('./run-command.ts').then(({ runCommand }) => runCommand())
