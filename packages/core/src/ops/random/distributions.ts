// From random bits to the numbers of each distribution.
import { itemSize, type DType } from "../../dtype/dtypes.js";
import { workingOf } from "../../dtype/promotion.js";
import { repeat, variable, when } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import { opaque, polynomial } from "../../ir/maths/bits.js";
import { factorial } from "../../ir/maths/coefficients.js";
import { log, log1p } from "../../ir/maths/logarithm.js";
import { sqrt } from "../../ir/maths/roots.js";
import type { Value } from "../../ir/value.js";
import { range } from "../../layout/shape.js";
import type { Distribution } from "./draw.js";

const digitsOf = (dtype: DType): number =>
  dtype === "float64" ? 53 : dtype === "float32" ? 24 : 11;

/** The top bits of `bits` as a fraction in [0, 1): as many as `dtype` holds exactly. */
function fraction(bits: Value, dtype: DType): Value {
  const digits = digitsOf(dtype);
  const top = bits.shr(8 * itemSize(bits.dtype) - digits);
  return top.astype(workingOf(dtype)).mul(2 ** -digits);
}

export const rawBits: Distribution = (bits) => bits();

/**
 * Devices agree only if none fuses or reorders the two roundings. What rounds up to `high` becomes
 * `low`, which rounding leaves with half a share.
 */
export const uniform: Distribution = (bits, parameters, dtype) => {
  const [low, high, span] = parameters.map((parameter) => parameter.astype(workingOf(dtype)));
  return bits().map((word) => {
    const x = opaque(opaque(fraction(word, dtype).mul(span)).add(low)).astype(dtype);
    return x.lt(high).select(x, low);
  });
};

/** A fraction in (0, 1). The normal's tails come from its small values, so float32 uses every bit. */
export const openFraction = (bits: Value): Value =>
  bits.dtype === "uint64"
    ? fraction(bits.or(1 << 11), "float64")
    : bits
        .or(1)
        .min(0xffffff00)
        .astype("float32")
        .mul(2 ** -32);

/**
 * A point at `radius` in a random direction. The top bits give an angle within π/4 of an axis and
 * the lowest two pick the axis, so short Taylor series serve, with no argument to reduce.
 */
function onCircle(bits: Value, radius: Value): Value[] {
  const { dtype } = radius;
  const middle = 0.5 - 2 ** -(digitsOf(dtype) + 1);
  const angle = fraction(bits, dtype)
    .sub(middle)
    .mul(Math.PI / 2);
  const series = (firstPower: number): Value =>
    polynomial(
      angle.mul(angle),
      range(dtype === "float64" ? 9 : 5).map((i) => (-1) ** i / factorial(2 * i + firstPower)),
    );
  const [cos, sin] = [series(0), series(1).mul(angle)];
  const isSwapped = bits.and(1).ne(0);
  const signed = bits.and(2).select(radius.neg(), radius);
  return [isSwapped.select(sin, cos), isSwapped.select(cos, sin)].map((x) => x.mul(signed));
}

/** The Box-Muller transform, which makes two standard normals from two words. */
export const normalPair = (radius: Value, angle: Value): Value[] =>
  onCircle(angle, sqrt(log(openFraction(radius)).mul(-2)));

export const normal: Distribution = (bits, parameters, dtype) => {
  const [loc, scale] = parameters.map((parameter) => parameter.astype(workingOf(dtype)));
  const words = bits();
  return range(words.length / 2)
    .flatMap((pair) => normalPair(words[2 * pair], words[2 * pair + 1]))
    .map((x) => x.mul(scale).add(loc));
};

/** -ln u. A fraction near 1 is known by its distance from 1, so that both tails use every bit. */
export function standardExponential(bits: Value): Value {
  const u = openFraction(bits);
  return u
    .lt(0.5)
    .select(log(u), log1p(openFraction(bits.not()).neg()))
    .neg();
}

export const exponential: Distribution = (bits, [scale], dtype) =>
  bits().map((word) => standardExponential(word).mul(scale.astype(workingOf(dtype))));

/** The parameters of `integers`, for words of some bits. */
export const integerParameters = (low: bigint, count: bigint, bits: number): bigint[] =>
  [low, count, (1n << BigInt(bits)) % count].map((x) => BigInt.asUintN(bits, x));

/**
 * `low` plus a remainder by `count`, where 0 stands for every value of a word. Words below `surplus`
 * would favour the small remainders, so they are drawn again.
 */
export const integers: Distribution = (bits, parameters, dtype) => {
  const unsigned = itemSize(dtype) === 8 ? "uint64" : "uint32";
  const [low, count, surplus] = parameters.map((parameter) => parameter.astype(unsigned));
  const words = bits().map((word) => variable(word, "word"));
  const attempt = variable(constant(0, "uint32"), "attempt");
  repeat((exit) => {
    const areFair = words.map((word): Value => word.get().ge(surplus));
    when(
      areFair.reduce((a, b) => a.and(b)),
      exit,
    );
    attempt.set(attempt.get().add(1));
    bits(attempt.get()).forEach((fresh, i) =>
      words[i].set(areFair[i].select(words[i].get(), fresh)),
    );
  });
  return words
    .map((word) => word.get())
    .map((word) => count.eq(0).select(word, word.rem(count)).add(low).astype(dtype));
};
