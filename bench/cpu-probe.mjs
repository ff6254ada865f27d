// Loaded into the command, to leave the processor time that it took, in milliseconds, in the file CPU_PROBE_FILE.
// The command ends after its servers, so its figure is the one that stays.
import { writeFileSync } from 'node:fs'

process.on('exit', () => {
  const { user, system } = process.cpuUsage()
  writeFileSync(process.env.CPU_PROBE_FILE, String((user + system) / 1000))
})
