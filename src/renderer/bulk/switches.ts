import type { CommandName, Input } from '#shared/contract.ts'
import type { BulkAction } from '../widgets/bulk-bar.tsx'

/** Enable and Disable, for rows that have a switch. */
export function switchActions<Name extends CommandName, Row extends { id: string; enabled: boolean }>(
  command: Name,
  inputOf: (row: Row, enabled: boolean) => Input<Name>,
  hasSwitch: (row: Row) => boolean = () => true,
): BulkAction<Row>[] {
  return [true, false].map((enabled) => ({
    label: enabled ? 'Enable' : 'Disable',
    suits: (row) => hasSwitch(row) && row.enabled !== enabled,
    run: (rows, batch) => batch.run(command, rows, (row) => inputOf(row, enabled)),
  }))
}
