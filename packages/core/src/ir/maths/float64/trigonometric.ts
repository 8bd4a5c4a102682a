import { range } from "../../../layout/shape.js";
import { variable, when } from "../../control.js";
import { constant, raw } from "../../machine.js";
import { pure } from "../../pure.js";
import type { Value } from "../../value.js";
import { isFinite, opaque, signBit, topWord } from "../bits.js";
import { Extended } from "../extended.js";
import { sineOfTurns, windowAt } from "../trigonometric.js";

/** Enough for the largest float64, with a margin for what the series drops. */
const BITS = 1344n;

/** arctan(1/n), times 2^BITS. */
function arccotangent(n: bigint): bigint {
  let sum = 0n;
  for (let power = (1n << BITS) / n, k = 1n; power > 0n; power /= n * n, k += 2n)
    sum += (k % 4n === 1n ? power : -power) / k;
  return sum;
}

/** π/2, times 2^BITS, by Machin's formula. */
const rightAngle = (): bigint => 8n * arccotangent(5n) - 2n * arccotangent(239n);

/** `count` runs of `width` bits from a number times 2^BITS. The first ends `from` bits after the point. */
const digitsOf = (scaled: bigint, from: number, width: number, count: number): number[] =>
  range(count).map((i) =>
    Number(BigInt.asUintN(width, scaled >> (BITS - BigInt(from + i * width)))),
  );

/** Below this, a count of quarter turns times 33 bits of π/2 is exact. */
const MODEST = 2 ** 20;

type Turns = [quarters: Value, angle: Extended];

/** By Cody and Waite's method. */
function modestTurns(a: Value): Turns {
  const n = raw("rint", a.dtype, a.mul(2 / Math.PI));
  const [first, ...rest] = digitsOf(rightAngle(), 32, 33, 5).map((part, i) =>
    n.mul(-part * 2 ** (-32 - 33 * i)),
  );
  const angle = rest.reduce(
    (sum, part) => sum.add(new Extended(opaque(part))),
    new Extended(opaque(a.add(first))),
  );
  return [raw("cast", "uint32", n), angle];
}

/** By Payne and Hanek's method. The closest that a float64 comes to a quarter turn still leaves 75 good bits. */
function hugeTurns(a: Value): Turns {
  const table = digitsOf((1n << (2n * BITS)) / rightAngle(), -32, 32, 40);
  const window = windowAt(table, topWord(a).shr(20).sub(1013), 6).reverse();
  const digits = [raw("lowWord", "uint32", a), topWord(a).and(0xfffff).or(0x100000)];
  // a · 2/π modulo 4, lowest word first, with 190 bits after the point.
  const words: Value[] = window.map(() => constant(0, "uint32"));
  for (const [i, digit] of digits.entries()) {
    let carry: Value = constant(0, "uint32");
    for (let j = i; j < words.length; j++) {
      const sum = digit
        .astype("uint64")
        .mul(window[j - i])
        .add(words[j])
        .add(carry);
      [words[j], carry] = [sum.astype("uint32"), sum.shr(32).astype("uint32")];
    }
  }
  const quarters = words[5].add(1 << 29).shr(30);
  const parts = [words[5].sub(quarters.shl(30)).astype("int32"), ...words.slice(1, 5).reverse()];
  const turn = parts
    .map((part, i) => new Extended(part.astype("float64").mul(2 ** (-30 - 32 * i))))
    .reduce((sum, part) => sum.add(part));
  const [high, low] = digitsOf(rightAngle(), 52, 53, 2);
  return [quarters, turn.mul(Extended.constant(high * 2 ** -52, a.dtype, low * 2 ** -105))];
}

/** |x| as a count of quarter turns, and an angle within π/4 in two parts. */
const reduce = /* @__PURE__ */ pure("quarterTurns", (x: Value): Value[] => {
  const a = x.abs();
  const flat = ([quarters, { high, low }]: Turns): Value[] => [quarters, high, low];
  const results = flat(modestTurns(a.lt(MODEST).select(a, 0))).map((part) => variable(part));
  when(a.ge(MODEST).and(isFinite(a)), () =>
    flat(hugeTurns(a)).forEach((part, i) => results[i].set(part)),
  );
  return results.map((result) => result.get());
});

export function sine(x: Value): Value {
  const size = sineOfTurns(x, reduce(x), 0);
  return signBit(x).select(size.neg(), size);
}

export const cosine = (x: Value): Value => sineOfTurns(x, reduce(x), 1);
