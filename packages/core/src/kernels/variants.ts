/**
 * Makes each variant of a definition once. Plans and programs are keyed by the identity of
 * functions, so a definition made afresh for each call would be traced for each call.
 */
export function variants<Key, T extends object>(make: (key: Key) => T): (key: Key) => T {
  const made = new Map<Key, T>();
  return (key) => {
    const variant = made.get(key) ?? make(key);
    made.set(key, variant);
    return variant;
  };
}
