import { defineConfig } from 'vitest/config'
import base from '../../vitest.config.ts'

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/system/*.test.ts'],
    exclude: [],
    globalSetup: 'test/system/unpack-grok.ts',
  },
})
