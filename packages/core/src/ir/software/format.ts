// A float64's bits, taken apart and put together again.
import { computeIf } from "../control.js";
import { constant } from "../machine.js";
import type { Value } from "../value.js";
import { highOf, leadingZeros, lowOf, ofWords, shiftLeft, shiftRightSticky } from "./words.js";

export const SIGN = 1n << 63n;
export const INFINITY = 0x7ffn << 52n;
export const NAN = 0xfffn << 51n;
export const BIAS = 1023;

/** The bits below a significand of 53 that `rounded` takes. Its leading bit is then bit 62. */
export const SPARE = 10;

/** Integers that are known not to overflow, and so need no guards. */
export const small = (n: number): Value => constant(n, "int32");

export const magnitudeOf = (x: Value): Value => x.and(SIGN - 1n);
export const isNegative = (x: Value): Value => highOf(x).ge(2 ** 31);
export const isFinite = (x: Value): Value => highOf(magnitudeOf(x)).lt(0x7ff00000);
export const isNan = (x: Value): Value => highOf(magnitudeOf(x)).or(lowOf(x).ne(0)).gt(0x7ff00000);
export const isZero = (x: Value): Value => highOf(magnitudeOf(x)).or(lowOf(x)).eq(0);

/** The number is `significand · 2^(exponent − BIAS − 52)`. */
export type Parts = [significand: Value, exponent: Value];

/** A subnormal number has the exponent 1, and fewer than 53 bits. */
export function partsOf(x: Value): Parts {
  const top = highOf(magnitudeOf(x));
  const exponent = top.shr(20).max(1);
  return [ofWords(lowOf(x), top.sub(exponent.sub(1).shl(20))), exponent.astype("int32")];
}

/** With 53 bits, unless it is 0. */
export function normalPartsOf(x: Value): Parts {
  const [significand, exponent] = partsOf(x);
  const lack = leadingZeros(significand).sub(11);
  return [shiftLeft(significand, lack), exponent.sub(lack)];
}

/**
 * The magnitude nearest to `bits · 2^(exponent − BIAS − 62)`, with ties to even. Bit 62 leads, or else
 * the exponent is 1. That bit, and a carry out of the rest, each add 1 to the exponent's field.
 */
export function rounded(bits: Value, exponent: Value): Value {
  const half = lowOf(bits)
    .shr(SPARE)
    .and(1)
    .add(2 ** (SPARE - 1) - 1);
  const kept = bits.add(half).shr(SPARE);
  const field = exponent.sub(1).astype("uint32").shl(20);
  return ofWords(lowOf(kept), highOf(kept).add(field));
}

/** As `rounded`, where bit 61 or 62 leads, and the exponent may be out of range. */
export function roundedNear(given: Value, givenExponent: Value): Value {
  const isShort = highOf(given).lt(2 ** 30);
  const [bits, exponent] = [isShort.select(given.shl(1), given), givenExponent.sub(isShort)];
  const fitting = computeIf(exponent.lt(1), bits, () =>
    shiftRightSticky(bits, small(1).sub(exponent)),
  );
  return exponent.gt(2 * BIAS).select(INFINITY, rounded(fitting, exponent.max(1)));
}
