// Electron's Node has these. The types are those of Node 20, on which the command line has to run.
declare module 'module' {
  function enableCompileCache(folder: string): unknown
  function flushCompileCache(): void
}

export {}
