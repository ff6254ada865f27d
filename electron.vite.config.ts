import tailwindcss from '@tailwindcss/vite'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import type { Plugin } from 'vite'

// What is bundled is shipped, and its licences have to go with it.
const license = { fileName: 'third-party-licenses.md' }

/** Without it the first screen is laid out twice: in the system's font, and then in ours. */
const preloadFont: Plugin = {
  name: 'preload-font',
  transformIndexHtml: (_html, { bundle = {} }) =>
    Object.keys(bundle)
      .filter((file) => file.includes('inter-latin-wght'))
      .map((href) => ({ tag: 'link', attrs: { rel: 'preload', as: 'font', crossorigin: true, href } })),
}

/** The package is of type `module`, and launchers name `cli.js`. */
const markCommonJs: Plugin = {
  name: 'mark-commonjs',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' })
  },
}

export default defineConfig({
  main: {
    plugins: [markCommonJs],
    build: {
      // The command line runs on plain Node, which may be older than Electron's.
      target: 'node20.19',
      // One bundle starts several times faster than the packages it is made of. Native code stays outside.
      externalizeDeps: false,
      license,
      rolldownOptions: {
        input: {
          desktop: 'src/main/desktop/main.ts',
          cli: 'src/main/cli/main.ts',
          'sandbox-helper': 'src/main/sandbox/helper.ts',
        },
        external: ['koffi', '@napi-rs/keyring', 'open'],
        output: {
          // It loads faster, and does not run every getter of a built-in module as `import` does.
          format: 'cjs',
          strict: true,
          entryFileNames: '[name].js',
          // Beside the entries, so that any module finds the package's root in the same way.
          chunkFileNames: '[name]-[hash].js',
          // All that most runs of a hook load is one file, since each more is a fiftieth of Node's own start.
          codeSplitting: { groups: [{ name: 'hook', test: /cli[\\/]verbs[\\/]hook\.ts$/ }] },
          // V8 keeps the source in memory, at two bytes a character if even one is outside Latin-1.
          minify: {
            codegen: { asciiOnly: true, removeWhitespace: true },
            compress: true,
            mangle: { keepNames: true },
          },
          comments: false,
        },
      },
    },
  },
  preload: {
    build: {
      externalizeDeps: false,
      // A sandboxed preload cannot be an ES module.
      rolldownOptions: { output: { format: 'cjs', entryFileNames: 'index.cjs' } },
    },
  },
  renderer: {
    plugins: [react(), tailwindcss(), preloadFont],
    build: { minify: true, license, assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
  },
})
