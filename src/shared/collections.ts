/** `Map.groupBy`, which Node 20 lacks. An item is listed under each key that it has. */
export function groupBy<Item>(
  items: Iterable<Item>,
  keysOf: (item: Item) => string | string[],
): Map<string, Item[]> {
  const groups = new Map<string, Item[]>()
  for (const item of items) {
    for (const key of [keysOf(item)].flat()) {
      const group = groups.get(key)
      if (group) group.push(item)
      else groups.set(key, [item])
    }
  }
  return groups
}

const remembered = 10_000

/** Sets a key in a map that someone else can fill, and forgets the oldest beyond a limit. */
export function remember<Key, Value>(known: Map<Key, Value>, key: Key, value: Value): void {
  known.set(key, value)
  const [oldest] = known.keys()
  if (known.size > remembered && oldest !== undefined) known.delete(oldest)
}

/** For a key that someone else chose, which may be `constructor` or the like. */
export function ownValue<Value>(entries: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(entries, key) ? entries[key] : undefined
}
