import { createRequire } from 'node:module'
import { z } from 'zod'
import { attempt, GatehouseError } from '#shared/errors.ts'
import { msg, type Translatable, verbatim } from '#shared/i18n/translatable.ts'
import { quote } from './quote.ts'
import { withDeadline } from './waiting.ts'

type Operation =
  | { method: 'getPassword' | 'deletePassword'; account: string; value?: undefined }
  | { method: 'setPassword'; account: string; value: string }

/** Long enough to type the password that unlocks it. */
const patienceMs = 30_000

// Left to choose a store, the library falls back to the kernel's keyring, which forgets at the next restart.
const program = `
  const { library, method, account, value } = JSON.parse(fs.readFileSync(0, 'utf8'))
  try {
    const { Entry } = require(library)
    const entry = new Entry('Gatehouse', account, { linux: { store: 'secret-service' } })
    process.stdout.write(JSON.stringify({ result: entry[method](value) }))
  } catch (error) {
    process.stdout.write(JSON.stringify({ failure: error.message }))
  }`

const replySchema = z.object({ result: z.unknown().optional(), failure: z.string().optional() })

/**
 * Does one thing with an entry of the operating system's keychain. It takes a process of its own because the
 * native calls cannot be interrupted: a password prompt that nobody answers would keep a thread of ours for good.
 */
export function askKeyring(operation: Operation): Promise<unknown> {
  const late = (): Error => unavailable(msg('it did not answer, and may be locked'))
  return withDeadline(patienceMs, late, async (cancelSignal) => {
    const reply = await attempt(async () => {
      const { execa } = await import('execa')
      const require = createRequire(import.meta.url)
      const library = require.resolve('@napi-rs/keyring')
      const { stdout } = await execa(process.execPath, ['--input-type=commonjs', '--eval', program], {
        input: JSON.stringify({ library, ...operation }),
        env: { ELECTRON_RUN_AS_NODE: '1' },
        cancelSignal,
        killSignal: 'SIGKILL',
      })
      return replySchema.parse(JSON.parse(stdout))
    })
    // The error of a failed process quotes its output, which may be the secret.
    if (!reply.ok) throw unavailable(msg('the library for it could not be run'))
    if (reply.value.failure !== undefined) throw unavailable(explain(reply.value.failure, operation.value))
    return reply.value.result
  })
}

function explain(failure: string, secret: string | undefined): Translatable {
  if (/DBUS_SESSION_BUS_ADDRESS|autolaunch|Failed to connect|not provided by any/.test(failure)) {
    return msg('no Secret Service, such as GNOME Keyring or KWallet, is running')
  }
  return /prompt was dismissed/.test(failure) ? msg('it is locked') : verbatim(quote(failure, [secret]))
}

function unavailable(cause: Translatable): GatehouseError {
  return new GatehouseError(
    'unavailable',
    msg('The system keychain cannot be used: {cause}.', { cause }),
    'Start or unlock it, or keep the value in an environment variable.',
  )
}
