// Integers of any width as lists of 32-bit words, the lowest first. Every device has atomics on those.
import { constant } from "../ir/machine.js";
import type { Value } from "../ir/value.js";

export const wordsOf = (x: Value): Value[] =>
  x.dtype === "int64" || x.dtype === "uint64"
    ? [x.astype("uint32"), x.shr(32).astype("uint32")]
    : [x.astype("uint32")];

/** The uint32 or uint64 of one word or two. */
export const fromWords = ([low, high]: readonly Value[]): Value =>
  high ? high.astype("uint64").shl(32).or(low) : low;

/**
 * Adds `words` to a total, through `addTo`, which adds to one word of it and gives what that held.
 * Each carry is passed on by whoever caused it, so many threads may add to one total at once.
 */
export function ripple(words: readonly Value[], addTo: (i: number, addend: Value) => Value): void {
  let carry: Value = constant(false, "bool");
  for (const [i, word] of words.entries()) {
    const addend = word.add(carry);
    const old = addTo(i, addend);
    if (i + 1 < words.length) carry = addend.lt(word).or(old.add(addend).lt(old));
  }
}
