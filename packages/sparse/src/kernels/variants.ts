/** A device compiles each definition once, so one is kept for each list of dtypes and sizes. */
export function variants<Key extends (string | number)[], Definition>(
  define: (...key: Key) => Definition,
): (...key: Key) => Definition {
  const known = new Map<string, Definition>();
  return (...key) => {
    const name = key.join();
    const definition = known.get(name) ?? define(...key);
    known.set(name, definition);
    return definition;
  };
}
