import {
  Bot,
  History,
  type LucideIcon,
  Puzzle,
  Server,
  Settings,
  ShieldCheck,
  Store,
  Wrench,
} from 'lucide-react'
import { create } from 'zustand'
import type { Label } from '../i18n/translate.ts'

export const screens = [
  { id: 'servers', title: 'Servers', icon: Server },
  { id: 'tools', title: 'Tools', icon: Wrench },
  { id: 'marketplace', title: 'Marketplace', icon: Store },
  { id: 'plugins', title: 'Plugins', icon: Puzzle },
  { id: 'trust', title: 'Trust', icon: ShieldCheck },
  { id: 'agents', title: 'Agents', icon: Bot },
  { id: 'activity', title: 'Activity', icon: History },
  { id: 'settings', title: 'Settings', icon: Settings },
] as const satisfies { id: string; title: Label; icon: LucideIcon }[]
export type ScreenId = (typeof screens)[number]['id']

interface Navigation {
  screen: ScreenId
  selected: Partial<Record<ScreenId, string>>
  /** Counts the calls of `goTo`, which moves the focus even within one screen. */
  visits: number
  /** The open tab of the details, unless it is their first. */
  tab?: Label
}

export const useNavigation = create<Navigation>(() => ({ screen: 'servers', selected: {}, visits: 0 }))

/** Shows a screen, with the item given or else the one that was last open there. */
export function goTo(screen: ScreenId, item?: string): void {
  useNavigation.setState(({ selected, visits }) => ({
    screen,
    visits: visits + 1,
    tab: undefined,
    selected: { ...selected, [screen]: item ?? selected[screen] },
  }))
}

export function select(item: string | undefined): void {
  useNavigation.setState(({ screen, selected, tab }) => ({
    selected: { ...selected, [screen]: item },
    tab: item === selected[screen] ? tab : undefined,
  }))
}

export function showTab(tab: Label): void {
  useNavigation.setState({ tab })
}

export function useSelected<Item extends { id: string }>(
  screen: ScreenId,
  items: readonly Item[],
): Item | undefined {
  const id = useNavigation(({ selected }) => selected[screen])
  return id === undefined ? undefined : items.find((item) => item.id === id)
}
