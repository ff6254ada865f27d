import { useEffect } from 'react'

declare global {
  interface Window {
    /** Empty for a file that the user has neither dropped nor chosen. */
    gatehouseFiles: { pathOf: (file: File) => string }
  }
}

const hasFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer?.types.includes('Files') === true

function allowDrop(event: DragEvent): void {
  if (hasFiles(event)) event.preventDefault()
}

/** Any other file is told in the same dialog why it is no bundle. */
function drop(event: DragEvent): void {
  if (!hasFiles(event)) return
  event.preventDefault()
  const files = [...(event.dataTransfer?.files ?? [])]
  const bundles = files.filter(({ name }) => /\.(?:mcpb|dxt)$/i.test(name))
  void import('../marketplace/bundle-dialog.tsx').then(({ showBundle }) =>
    (bundles.length > 0 ? bundles : files.slice(0, 1)).forEach(showBundle),
  )
}

/** A bundle that is dropped anywhere on the window opens its review. */
export function useBundleDrop(): void {
  useEffect(() => {
    const mounted = new AbortController()
    addEventListener('dragover', allowDrop, { signal: mounted.signal })
    addEventListener('drop', drop, { signal: mounted.signal })
    return () => mounted.abort()
  }, [])
}
