// What software floats do to the 64 bits of a number. On words, these need none of the guards of `Value`'s shifts.
import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";

export const lowOf = (x: Value): Value => x.astype("uint32");
export const highOf = (x: Value): Value => x.shr(32).astype("uint32");

export const ofWords = (low: Value, high: Value): Value =>
  high.astype("uint64").shl(32).or(low.astype("uint64"));

const shifted = (operator: "shl" | "shr", word: Value, count: Value): Value =>
  raw(operator, "uint32", word, count);

/** A count from 0 to 63, as whether it passes a word, the rest of it, and 31 less that. */
function countsOf(count: Value): [isWide: Value, bits: Value, others: Value] {
  const bits = count.astype("uint32").and(31);
  return [count.ge(32), bits, bits.xor(31)];
}

export function shiftLeft(x: Value, count: Value): Value {
  const [isWide, bits, others] = countsOf(count);
  const [low, high] = [isWide.select(0, lowOf(x)), isWide.select(lowOf(x), highOf(x))];
  const crossing = shifted("shr", low.shr(1), others);
  return ofWords(shifted("shl", low, bits), shifted("shl", high, bits).or(crossing));
}

/** The last bit is set if any that was dropped is, which is all that rounding needs to know of them. */
export function shiftRightSticky(x: Value, count: Value): Value {
  const [isWide, bits, others] = countsOf(count.min(63));
  const [low, high] = [isWide.select(highOf(x), lowOf(x)), isWide.select(0, highOf(x))];
  const spilt = (word: Value): Value => shifted("shl", word.shl(1), others);
  const isInexact = spilt(low)
    .or(isWide.select(lowOf(x), 0))
    .ne(0);
  return ofWords(
    shifted("shr", low, bits).or(spilt(high)).or(isInexact),
    shifted("shr", high, bits),
  );
}

/** As an int32. It is 64 for 0. */
export function leadingZeros(x: Value): Value {
  const isShort = highOf(x).eq(0);
  const zeros = raw("leadingZeros", "uint32", isShort.select(lowOf(x), highOf(x)));
  return zeros.add(isShort.select(32, constant(0, "uint32"))).astype("int32");
}
