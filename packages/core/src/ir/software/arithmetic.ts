// IEEE 754 arithmetic on the bits of float64s. Drivers inline each call, so it is kept short.
import { range } from "../../layout/shape.js";
import { computeIf } from "../control.js";
import { constant, raw } from "../machine.js";
import { reciprocal } from "../maths/bits.js";
import type { Value } from "../value.js";
import { BIAS, INFINITY, NAN, SIGN, SPARE } from "./format.js";
import { isFinite, isNan, isNegative, isZero, magnitudeOf } from "./format.js";
import { normalPartsOf, partsOf, rounded, roundedNear } from "./format.js";
import { highOf, leadingZeros, lowOf, shiftLeft, shiftRightSticky } from "./words.js";

/** The one with the greater magnitude first. A NaN's is greater than any other. */
function bySize(a: Value, b: Value): [large: Value, small: Value] {
  const swaps = magnitudeOf(a).lt(magnitudeOf(b));
  return [swaps.select(b, a), swaps.select(a, b)];
}

export function add(a: Value, b: Value): Value {
  const [large, small] = bySize(a, b);
  const [[x, exponent], [y, lesser]] = [large, small].map(partsOf);
  const subtracts = isNegative(a.xor(b));
  const term = shiftRightSticky(y.shl(SPARE - 1), exponent.sub(lesser));
  const sum = x.shl(SPARE - 1).add(subtracts.select(term.neg(), term));
  const zeros = leadingZeros(sum);
  const lack = zeros.sub(1).min(exponent);
  const magnitude = rounded(shiftLeft(sum, lack), exponent.add(1).sub(lack));
  const [cancels, sign] = [zeros.eq(64), large.and(SIGN)];
  return computeIf(cancels.or(exponent.ge(2 * BIAS)), magnitude.or(sign), () => {
    const finite = exponent
      .sub(lack)
      .lt(2 * BIAS)
      .select(magnitude, INFINITY)
      .or(sign);
    // Terms that cancel give +0, or NaN if they are infinite.
    return isFinite(large).select(
      cancels.select(a.and(b).and(SIGN), finite),
      cancels.select(NAN, large),
    );
  });
}

/** Products of digits of this many bits can be summed in a word, where a target may have no wide product. */
const DIGIT = 14;

/** The top 63 of the 106 bits of a product of significands, the last of them sticky. */
function productOf(x: Value, y: Value): Value {
  const digitsOf = (own: Value): Value[] =>
    range(4).map((i) => lowOf(own.shr(i * DIGIT)).and(2 ** DIGIT - 1));
  const [xs, ys] = [digitsOf(x), digitsOf(y)];
  let carry: Value = constant(0, "uint32");
  const columns = range(7).map((column) => {
    const sum = xs.reduce(
      (own, digit, i) => (column - i in ys ? own.add(digit.mul(ys[column - i])) : own),
      carry,
    );
    carry = sum.shr(DIGIT);
    return column < 6 ? sum.and(2 ** DIGIT - 1) : sum;
  });
  const top = range(4).reduce<Value>(
    (own, i) => own.or(columns[3 + i].astype("uint64").shl(i * DIGIT)),
    constant(0, "uint64"),
  );
  const isInexact = columns[0].or(columns[1]).or(columns[2]).or(lowOf(top).and(1)).ne(0);
  return top.shr(1).or(isInexact);
}

export function multiply(a: Value, b: Value): Value {
  const [large, small] = bySize(a, b);
  // If the larger is subnormal too, the product is far below the least number.
  const [[x, exponent], [y, lesser]] = [partsOf(large), normalPartsOf(small)];
  const magnitude = roundedNear(productOf(x, y), exponent.add(lesser).sub(BIAS - 1));
  const beyond = isZero(small).select(NAN, large);
  return magnitudeOf(isFinite(large).select(isZero(small).select(0, magnitude), beyond)).or(
    a.xor(b).and(SIGN),
  );
}

/** Each estimate of a digit falls short by little more than 1, which the next digit makes up. */
const SHORT = 1 - 2 ** -20;

const asFloat = (word: Value): Value => word.astype("int32").astype("float32");
const asDigit = (x: Value): Value => raw("cast", "int32", x).astype("uint32").astype("uint64");

export function divide(a: Value, b: Value): Value {
  const [[x, above], [y, below]] = [a, b].map(normalPartsOf);
  const scale = reciprocal(asFloat(highOf(y).add(1))).mul(2 ** DIGIT * SHORT);
  let [quotient, rest]: Value[] = [constant(0, "uint64"), x];
  for (let i = 0; i < 4; i++) {
    const digit = asDigit(
      asFloat(highOf(rest).and(2 ** 22 - 1))
        .mul(scale)
        .min(2 ** 16),
    );
    [quotient, rest] = [quotient.shl(DIGIT).add(digit), rest.shl(DIGIT).sub(y.mul(digit))];
  }
  const isInexact = rest.ne(0).and(rest.ne(y));
  const bits = quotient
    .add(rest.ge(y))
    .shl(62 - 4 * DIGIT)
    .or(isInexact);
  const magnitude = roundedNear(bits, above.sub(below).add(BIAS));
  const [isHuge, isTiny] = [isFinite(a).not().or(isZero(b)), isZero(a).or(isFinite(b).not())];
  const isUndefined = isHuge.and(isTiny).or(isNan(a)).or(isNan(b));
  return isUndefined.select(
    NAN,
    isHuge.select(INFINITY, isTiny.select(0, magnitude)).or(a.xor(b).and(SIGN)),
  );
}

/** A root of 16 bits gains this many in each of three steps. */
const ROOT_DIGIT = 13;

export function squareRoot(a: Value): Value {
  const [significand, exponent] = normalPartsOf(a);
  // With an even power of two left over, this is from 2⁵² to 2⁵⁴.
  const x = exponent.and(1).eq(0).select(significand.shl(1), significand);
  const top = lowOf(x.shr(24)).and(2 ** 30 - 1);
  const estimate = raw("sqrt", "float32", asFloat(top.max(1)).mul(4));
  const scale = reciprocal(estimate).mul(2 ** (ROOT_DIGIT - 1) * SHORT ** 2);
  let root = asDigit(estimate.mul(SHORT));
  // The true remainders are small, so it does no harm that both of their terms wrap.
  const restAt = (bits: number): Value =>
    (bits < 27 ? x.shr(54 - 2 * bits) : x.shl(2 * bits - 54)).sub(root.mul(root));
  for (let bits = 16; bits < 55; bits += ROOT_DIGIT) {
    const rest = asFloat(lowOf(restAt(bits).shr(bits - 16)).and(2 ** 20 - 1));
    root = root.shl(ROOT_DIGIT).add(asDigit(rest.mul(scale)));
  }
  const [rest, step] = [restAt(55), root.shl(1).or(1)];
  const bits = root
    .add(rest.ge(step))
    .shl(8)
    .or(rest.ne(0).and(rest.ne(step)));
  const magnitude = rounded(bits, exponent.add(BIAS).shr(1));
  return isZero(a).select(a, isNegative(a).select(NAN, isFinite(a).select(magnitude, a)));
}

/** Integers in the order of the numbers, with one for both zeros. */
const rankOf = (x: Value): Value => isNegative(x).select(magnitudeOf(x).neg(), x).astype("int64");

const areNumbers = (a: Value, b: Value): Value => isNan(a).or(isNan(b)).not();

export const isLess = (a: Value, b: Value): Value => rankOf(a).lt(rankOf(b)).and(areNumbers(a, b));
export const isAtMost = (a: Value, b: Value): Value =>
  rankOf(a).le(rankOf(b)).and(areNumbers(a, b));
export const isEqual = (a: Value, b: Value): Value =>
  a
    .eq(b)
    .or(isZero(a.or(b)))
    .and(isNan(a).not());
