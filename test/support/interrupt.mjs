// Loaded with `--import`, it has the process signal itself just before one of its changes to the disk.
// INTERRUPT is JSON: { signal, at: the number of that change, matching: a pattern for the changes that count }.
// Without `at`, it prints how many there were.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

const { signal, at, matching = '' } = JSON.parse(process.env.INTERRUPT)
const counts = new RegExp(matching)
let seen = 0

function watch(api, names) {
  for (const name of names) {
    const original = api[name]
    api[name] = (...args) => {
      const change = `${name} ${String(args[0])}`
      if (counts.test(change) && ++seen === at) {
        fs.writeSync(2, `Interrupted at ${change}\n`)
        process.kill(process.pid, signal)
      }
      return original(...args)
    }
  }
}

watch(fs, ['renameSync', 'mkdirSync', 'rmdirSync', 'rmSync'])
watch(fs.promises, ['rename', 'open', 'writeFile', 'cp', 'symlink'])
syncBuiltinESMExports()
if (!at) process.on('exit', () => fs.writeSync(2, `Changes: ${seen}\n`))
