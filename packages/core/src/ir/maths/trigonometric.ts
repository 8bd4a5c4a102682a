import { floorToPowerOfTwo, range } from "../../layout/shape.js";
import { mulHigh } from "../lower/integers.js";
import { constant } from "../machine.js";
import { pure } from "../pure.js";
import type { Value } from "../value.js";
import { byPrecision, isFinite, opaque, polynomial, signBit, topWord } from "./bits.js";
import { factorial } from "./coefficients.js";
import { unlessTiny } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";

/** 2/π in binary: a word for the whole part, then as much as the largest float32 needs. */
const TWO_OVER_PI = [
  0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
];

/** The `count` words of a table that begin at bit `start`. Each bit of the word's number moves them all, or not. */
export function windowAt(table: readonly number[], start: Value, count: number): Value[] {
  let words = table.map((word): Value => constant(word, "uint32"));
  for (let step = floorToPowerOfTwo(table.length - count - 1); step >= 1; step /= 2) {
    const [all, moves] = [words, start.and(32 * step).ne(0)];
    words = range(count + step).map((i) => moves.select(all.at(i + step) ?? 0, all[i]));
  }
  const shift = start.and(31);
  return range(count).map((i) => words[i].shl(shift).or(words[i + 1].shr(1).shr(shift.xor(31))));
}

/**
 * |x| as a count of quarter turns and an angle within π/4 in two parts, by Payne and Hanek's method: earlier
 * bits of 2/π only add whole turns, so one window of them serves an argument of any size.
 */
const reduce = pure("quarterTurns", (x: Value): [quarters: Value, high: Value, low: Value] => {
  const a = x.abs();
  const digits = topWord(a).and(0x7fffff).or(0x800000);
  const [w0, w1, w2] = windowAt(TWO_OVER_PI, topWord(a).shr(23).max(126).sub(120), 3);
  // |x| · 2/π modulo 4, with 62 bits after the point.
  const middle = digits.mul(w1);
  const low = middle.add(mulHigh(digits, w2));
  const high = digits.mul(w0).add(mulHigh(digits, w1)).add(low.lt(middle));
  const quarters = high.add(1 << 29).shr(30);

  const rest = high.sub(quarters.shl(30));
  const [coarse, fine, finest] = [
    rest
      .astype("int32")
      .shr(8)
      .astype("float32")
      .mul(2 ** -22),
    rest
      .and(0xff)
      .shl(16)
      .or(low.shr(16))
      .astype("float32")
      .mul(2 ** -46),
    low
      .and(0xffff)
      .astype("float32")
      .mul(2 ** -62),
  ];
  const turn = Extended.sum(coarse, fine).add(new Extended(finest));
  const angle = turn.mul(Extended.constant(Math.PI / 2));
  const isSmall = a.lt(Math.PI / 4);
  return [isSmall.select(0, quarters), isSmall.select(a, angle.high), isSmall.select(0, angle.low)];
});

/** (sin r - r) / r³ and (cos r - 1) / r², in powers of r². */
const SINE = range(8).map((k) => (-1) ** (k + 1) / factorial(2 * k + 3));
const COSINE = range(9).map((k) => (-1) ** (k + 1) / factorial(2 * k + 2));

/** sin(|x| + `ahead` · π/2), given |x| in quarter turns and an angle. */
export function sineOfTurns(x: Value, [turned, high, low]: readonly Value[], ahead: number): Value {
  const terms = byPrecision(x, 4, 8);
  const quarters = turned.add(ahead);
  const square = high.mul(high);
  const sine = high.add(
    opaque(
      high
        .mul(square)
        .mul(polynomial(square, SINE.slice(0, terms)))
        .add(low),
    ),
  );
  const cosine = opaque(
    square.mul(polynomial(square, COSINE.slice(0, terms + 1))).sub(high.mul(low)),
  ).add(1);
  const size = quarters.and(1).select(cosine, sine);
  return isFinite(x).select(quarters.and(2).select(size.neg(), size), NaN);
}

function sinFloat32(x: Value): Value {
  const sine = sineOfTurns(x, reduce(x), 0);
  return unlessTiny(x, signBit(x).select(sine.neg(), sine));
}

const cosFloat32 = (x: Value): Value => sineOfTurns(x, reduce(x), 1);

const tanFloat32 = (x: Value): Value => unlessTiny(x, sinFloat32(x).div(cosFloat32(x)));

export const sin = mathFunction("sin", { real: nativeOr("sin", sinFloat32) });
export const cos = mathFunction("cos", { real: nativeOr("cos", cosFloat32) });
export const tan = mathFunction("tan", { real: nativeOr("tan", tanFloat32) });
