// Loaded into each sandboxed Node program. The proxy is its only way out, and `fetch` ignores the proxy's variables.
let agent

globalThis[Symbol.for('undici.globalDispatcher.1')] ??= {
  dispatch(options, handler) {
    // Most programs never fetch, and need not wait for this.
    agent ??= new (require('undici').EnvHttpProxyAgent)()
    return agent.dispatch(options, handler)
  },
}
