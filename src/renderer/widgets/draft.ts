import { create } from 'zustand'

// In memory only, since a draft can hold a secret.
const useDrafts = create<Record<string, unknown>>(() => ({}))

/**
 * Like `useState` for what someone has typed, but it outlives a change of tab, row or screen. `key` names the form
 * and its subject. There is no draft until one is set, and setting `undefined` discards it.
 */
export function useDraft<Draft>(key: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  const draft = useDrafts((drafts) => drafts[key]) as Draft | undefined
  return [draft, (next) => useDrafts.setState({ [key]: next })]
}

/** For when the subject is gone, so that a later one of the same name starts afresh. */
export function discardDraft(key: string): void {
  useDrafts.setState({ [key]: undefined })
}
