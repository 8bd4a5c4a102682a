// After Kahan's "Branch Cuts for Complex Elementary Functions": the sign of a zero part picks the
// side of a cut, and products of square roots leave nothing to cancel.
import { constant } from "../../machine.js";
import type { Value } from "../../value.js";
import { arctan2 } from "../angles.js";
import { copySign, isInfinite, isNan, opaque } from "../bits.js";
import { arcsinh } from "../hyperbolic.js";
import { log, log1p } from "../logarithm.js";
import { hypot } from "../roots.js";
import { complexSqrt, logModulus } from "./exponential.js";
import type { ComplexFormula, Parts } from "./parts.js";

/** Whether 1 is lost beside z² in every dtype. */
const isHuge = (x: Value, y: Value): Value =>
  x
    .abs()
    .gt(2 ** 30)
    .or(y.abs().gt(2 ** 30));

const oneLess = (x: Value): Value => opaque(constant(1, x.dtype).sub(x));

/** √(1 - z) and √(1 + z), for the z that is mirrored into the upper half plane. */
const roots = (x: Value, y: Value): [Parts, Parts] => [
  complexSqrt(oneLess(x), y.abs().neg()),
  complexSqrt(opaque(x.add(1)), y.abs()),
];

/** The size of the imaginary part of both arcsin z and arccos z. */
function height(x: Value, y: Value): Value {
  const [[a, b], [c, d]] = roots(x, y);
  const far = opaque(logModulus(x, y)).add(Math.LN2);
  return isHuge(x, y).select(far, arcsinh(a.mul(d).sub(b.mul(c))));
}

export const complexArcsin: ComplexFormula = (x, y) => {
  const [[a, b], [c, d]] = roots(x, y);
  const re = arctan2(
    x,
    isHuge(x, y)
      .select(y, a.mul(c).sub(b.mul(d)))
      .abs(),
  );
  return [x.eq(0).select(x, re), copySign(height(x, y), y)];
};

export const complexArccos: ComplexFormula = (x, y) => {
  const [[a], [c]] = roots(x, y);
  const isFar = isHuge(x, y);
  const angle = arctan2(isFar.select(y.abs(), a), isFar.select(x, c));
  const re = isFar.select(angle, angle.mul(2));
  return [x.eq(0).select(Math.PI / 2, re), copySign(height(x, y), y.neg())];
};

export const complexArccosh: ComplexFormula = (x, y) => {
  const [re, im] = complexArccos(x, y);
  return [im.abs(), copySign(re, y)];
};

export const complexArctanh: ComplexFormula = (x, y) => {
  const [a, b] = [x.abs(), y.abs()];
  const gap = oneLess(a);
  const ordinary = log1p(a.mul(4).div(gap.mul(gap).add(b.mul(b)))).mul(0.25);
  // Beside the pole, b² may underflow.
  const isAtPole = a.eq(1).and(b.lt(2 ** -30));
  const near = isAtPole.select(opaque(log(b)).sub(Math.LN2).mul(-0.5), ordinary);
  const angle = arctan2(b.mul(2), opaque(gap.mul(opaque(a.add(1)))).sub(b.mul(b))).mul(0.5);

  // Far away it is 1/z + iπ/2. Halving first keeps the modulus finite.
  const half = opaque(hypot(opaque(a.mul(0.5)), opaque(b.mul(0.5))));
  const [farRe, farIm] = [a, b].map((part) =>
    isInfinite(half).select(0, opaque(opaque(part.div(half)).mul(0.25)).div(half)),
  );
  const isFar = isHuge(x, y);
  const re = a.eq(0).select(0, isFar.select(farRe, near));
  const im = isFar.and(isNan(y).not()).select(farIm.neg().add(Math.PI / 2), angle);
  return [copySign(re, x), copySign(im, y)];
};
