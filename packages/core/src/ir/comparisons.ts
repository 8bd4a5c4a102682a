// JavaScript's `if`, `&&` and `?:` take any object as true, and give it no say. The one sign that
// they were used on a traced comparison is that nothing in the kernel takes its result.
import { ArgumentError } from "../errors.js";
import { trace } from "./trace.js";
import { Value } from "./value.js";

let watched: Value[] | undefined;

function watching<T>(comparisons: Value[] | undefined, build: () => T): T {
  const before = watched;
  watched = comparisons;
  try {
    return build();
  } finally {
    watched = before;
  }
}

/** Runs the library's own tracing, which is free to drop a comparison. */
export const unwatched = <T>(build: () => T): T => watching(undefined, build);

export function noteComparison<V extends Value>(compare: () => V): V {
  const result = unwatched(compare);
  watched?.push(result);
  return result;
}

/** Runs a user's `body`, and refuses it if it drops a comparison. */
export function checkingComparisons(body: () => void): void {
  const comparisons: Value[] = [];
  watching(comparisons, body);
  if (comparisons.every((x) => Value.isUsed(x))) return;
  throw new ArgumentError(
    `${trace().emitter.operation}: the result of a comparison is never used. JavaScript's if, ?:, ` +
      `&&, || and ! take every traced value as true. Write k.when(c, () => ...), c.select(a, b), ` +
      `c.and(d), c.or(d) and c.not(), or remove the comparison.`,
  );
}
