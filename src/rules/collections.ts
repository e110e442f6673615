import { type Reads, recording, replay } from '../kube/unknown-reads.ts';

export function append<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

export function cached<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as Value;
}

/** Builds a value once for each app, state or list, and keeps it no longer than that lives. */
export function oncePer<Key extends object, Value>(build: (key: Key) => Value): (key: Key) => Value {
  const results = new WeakMap<Key, { readonly value: Value; readonly reads: Reads }>();
  return (key) => {
    let result = results.get(key);
    if (!result) {
      result = recording(() => build(key));
      results.set(key, result);
    }
    replay(result.reads);
    return result.value;
  };
}
