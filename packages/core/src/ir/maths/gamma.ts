// Every backend runs these formulas: JavaScript has neither function, and the others' are loose.
import { range } from "../../layout/shape.js";
import { repeat, variable, when } from "../control.js";
import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import { byPrecision, isFinite, isNan, opaque, polynomial, signBit } from "./bits.js";
import { factorial } from "./coefficients.js";
import { expExtended } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction } from "./function.js";
import { log, logExtended } from "./logarithm.js";
import { isOdd, isWhole } from "./power.js";

/** The Bernoulli numbers B₂, B₄, B₆, ... */
export const BERNOULLI = [1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510];

const STIRLING = BERNOULLI.map((b, k) => b / ((2 * k + 1) * (2 * k + 2)));

/** Where Stirling's series has reached the precision of float64. */
export const STIRLING_FROM = 12;

/** (sin πr / πr - 1) / r², in powers of r². */
const SINC = range(11).map((k) => (-(Math.PI ** 2)) ** (k + 1) / factorial(2 * k + 3));

/** Hurwitz's ζ: the sum of (first + k)^-s over all k, by Euler and Maclaurin's summation. */
export function zeta(s: number, first: number): number {
  const n = first + 18;
  const corrections = BERNOULLI.map(
    (b, k) =>
      (b * factorial(s + 2 * k)) / (factorial(s - 1) * factorial(2 * k + 2) * n ** (s + 2 * k + 1)),
  );
  const terms = [...range(18).map((k) => (k + first) ** -s), n ** (1 - s) / (s - 1), n ** -s / 2];
  return [...terms, ...corrections].reduceRight((sum, term) => sum + term);
}

/** ln Γ(root + t) / t for the roots 1 and 2, in powers of t. Euler's constant gives the slopes. */
const seriesAt = (root: 1 | 2, count: number): number[] => [
  root === 1 ? -0.5772156649015329 : 0.42278433509846713,
  ...range(count - 1).map((k) => ((-1) ** k * (zeta(k + 2, 2) + (2 - root))) / (k + 2)),
];

export const logOf = (x: Extended): Extended =>
  logExtended(x.high).add(new Extended(x.low.eq(0).select(0, x.low.div(x.high))));

/** ln Γ(z), for a `z` of at least `STIRLING_FROM`. */
function stirling(z: Extended): Extended {
  const { dtype } = z.high;
  const inverse = constant(1, dtype).div(z.high);
  const series = polynomial(inverse.mul(inverse), STIRLING.slice(0, byPrecision(inverse, 4, 8)));
  const halfLogTwoPi = Extended.constant(0.9189385332046728, dtype, -3.8782941580672414e-17);
  return z
    .add(Extended.constant(-0.5, dtype))
    .mul(logOf(z))
    .add(z.neg())
    .add(halfLogTwoPi)
    .add(new Extended(opaque(inverse.mul(series))));
}

/** ln Γ(1 + a) for a ≥ 0. Small arguments climb to Stirling's range by Γ(z + 1) = z · Γ(z). */
function logFactorial(a: Value): Extended {
  const one = constant(1, a.dtype);
  const [step, high, low] = [one, one, constant(0, a.dtype)].map((first) => variable(first));
  const z = (): Extended => Extended.sum(a, step.get());
  const product = (): Extended => new Extended(high.get(), low.get());
  repeat((exit) => {
    const factor = z();
    when(factor.high.lt(STIRLING_FROM).not(), exit);
    const next = product().mul(factor);
    high.set(next.high);
    low.set(next.low);
    step.set(step.get().add(1));
  });
  return stirling(z()).add(logOf(product()).neg());
}

/** ln |Γ(x)|, from Γ(a) = a! / a and |Γ(-a)| = 1 / (a! · |sin πa| / π). */
function logGamma(x: Value): Extended {
  const [a, isNegative] = [x.abs(), signBit(x)];
  const r = opaque(a.sub(raw("rint", a.dtype, a))).abs();
  const square = r.mul(r);
  const series = polynomial(square, SINC.slice(0, byPrecision(x, 7, 11)));
  const sine = Extended.sum(r, opaque(r.mul(square).mul(series)));
  const usesSine = isNegative.and(a.gt(2 ** -40));
  const divisor = new Extended(usesSine.select(sine.high, a), usesSine.select(sine.low, 0));
  const { high, low } = logFactorial(a);
  const signed = (part: Value): Value => isNegative.select(part.neg(), part);
  return new Extended(signed(high), signed(low)).add(logOf(divisor).neg());
}

export const isPole = (x: Value): Value => x.le(0).and(isWhole(x));

export const gamma = mathFunction("gamma", {
  real(x) {
    // Γ overflows well before 200.
    const size = expExtended(logGamma(x.min(200)));
    const isNegative = signBit(x).and(isOdd(raw("floor", x.dtype, x)));
    const atPole = x.eq(0).select(constant(1, x.dtype).div(x), NaN);
    return isPole(x).select(atPole, isNegative.select(size.neg(), size));
  },
});

export const lgamma = mathFunction("lgamma", {
  real(x) {
    // Up here the other terms are lost in rounding, and extended products would overflow early.
    const huge = x.mul(opaque(log(x).sub(1)));
    const general = x.gt(2 ** 64).select(huge, logGamma(x).high);
    // Near a root, a small absolute error is not enough.
    const result = ([1, 2] as const).reduce((elsewhere, root) => {
      const t = opaque(x.sub(root));
      const near = t.mul(polynomial(t, seriesAt(root, byPrecision(x, 9, 19))));
      return t.abs().lt(0.125).select(t.eq(0).select(0, near), elsewhere);
    }, general);
    return isNan(x).select(x, isFinite(x).and(isPole(x).not()).select(result, Infinity));
  },
});
