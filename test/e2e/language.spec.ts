import { expect } from '@playwright/test'
import { test } from './support/test.ts'

test('shows the host’s errors in Chinese, and follows a change of language', async ({
  sandbox,
  launch,
}, info) => {
  sandbox.configure({ mcp_servers: { ledger: { command: 'no-{name}-here' } } })
  const app = await launch()
  await app.row('ledger').click()
  const alert = app.page.getByRole('alert')
  await expect(alert).toContainText('ledger could not start: no-{name}-here is not on your PATH.')

  await app.speak('zh-CN')
  await expect(alert).toContainText('ledger 无法启动：no-{name}-here 不在你的 PATH 中。')
  await expect(alert).toContainText('请安装它，或填写命令的完整路径。')
  await expect(app.page.getByText(/could not start/)).toHaveCount(0)
  await app.page.screenshot({ path: info.outputPath('server.png') })

  await app.button('添加服务器').click()
  await app.dialog.getByRole('textbox').fill('{ "mcpServers": { "atlas": { "command": "atlas" } } }')
  await app.dialog.getByRole('textbox').last().fill('at__las')
  await app.button('添加服务器', app.dialog).click()
  await expect(app.dialog.getByRole('alert')).toContainText('at__las 不能用作服务器名称')
})
