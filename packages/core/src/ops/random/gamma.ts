// Marsaglia and Tsang, "A simple method for generating gamma variables", and betas from two of them.
import { workingOf } from "../../dtype/promotion.js";
import { constant } from "../../ir/machine.js";
import { opaque } from "../../ir/maths/bits.js";
import { exp } from "../../ir/maths/exponential.js";
import { log } from "../../ir/maths/logarithm.js";
import type { Value } from "../../ir/value.js";
import { fromWords } from "../../kernels/words.js";
import { normalPair, openFraction, standardExponential } from "./distributions.js";
import type { Bits } from "./draw.js";
import { byRejection, firstAccepted, logCurvature, MOST_ATTEMPTS } from "./rejection.js";

/** Any exponential variate times this already makes `exp` overflow or underflow. */
const STEEPEST = 1e30;

/**
 * The method's d and c. It needs an alpha of at least 1, so a smaller one is raised by 1, and the
 * variate is then multiplied by e^(-E / alpha) for an exponential E. The third number is `unit / alpha`.
 */
function constantsFor(alpha: number, unit: number): number[] {
  const d = alpha < 1 ? alpha + 2 / 3 : alpha - 1 / 3;
  return [d, 1 / (3 * Math.sqrt(d)), alpha < 1 ? Math.min(unit / alpha, STEEPEST) : 0];
}

/** A variate for d and c, and E times the third constant. Each `stream` has attempts of its own. */
function variate(bits: Bits, stream: number, [d, c, weight]: Value[]): Value[] {
  const wordsAt = (attempt: Value): Value[] => {
    const block = (half: number): Value[] =>
      bits(attempt.mul(2).add(half + 2 * MOST_ATTEMPTS * stream));
    const low = block(0);
    return d.dtype === "float64" ? block(1).map((high, i) => fromWords([low[i], high])) : low;
  };
  return firstAccepted([d, constant(0, d.dtype)], (attempt) => {
    const [radius, angle, coin, boost] = wordsAt(attempt);
    const [x] = normalPair(radius, angle);
    const t = x.mul(c);
    const [root, cube] = [opaque(t.add(1)), t.mul(t).mul(t)];
    const bound = x
      .mul(x)
      .mul(1 / 6)
      .add(d.mul(logCurvature(t).mul(3).sub(cube)));
    // d · (1 + t)³, in a form that keeps the digits of a tiny t, or of a tiny 1 + t.
    const above = opaque(d.mul(t.mul(root).mul(3).add(cube))).add(d);
    return [
      root.gt(0).and(log(openFraction(coin)).lt(bound)),
      t.gt(-0.25).select(above, d.mul(root).mul(root).mul(root)),
      standardExponential(boost).mul(weight),
    ];
  });
}

export const gammaParameters = (alpha: number, scale: number): number[] => [
  scale,
  ...constantsFor(alpha, 0.5),
];

export const gamma = byRejection((bits, parameters, dtype) => {
  const [scale, ...constants] = parameters.map((parameter) => parameter.astype(workingOf(dtype)));
  const [raised, halfFall] = variate(bits, 0, constants);
  // In two halves, the factor does not underflow before a large scale has met it.
  const half = exp(halfFall.neg());
  return opaque(raised.mul(half)).mul(opaque(half.mul(scale)));
});

export function betaParameters(a: number, b: number): number[] {
  const unit = Math.min(a, b);
  return [Math.min(1 / unit, STEEPEST), ...constantsFor(a, unit), ...constantsFor(b, unit)];
}

/** X / (X + Y). Both underflow for tiny parameters, so their factors meet as exponents. */
export const beta = byRejection((bits, parameters, dtype) => {
  const [perUnit, ...constants] = parameters.map((parameter) => parameter.astype(workingOf(dtype)));
  const [[x, fallX], [y, fallY]] = [0, 1].map((i) => variate(bits, i, constants.slice(3 * i)));
  const odds = y.div(x).mul(exp(opaque(fallX.sub(fallY)).mul(perUnit)));
  return constant(1, odds.dtype).div(odds.add(1));
});
