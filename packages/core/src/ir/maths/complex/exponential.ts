// Cuts lie along the negative real axis, and the sign of a zero imaginary part picks the side.
import { variable, when } from "../../control.js";
import { integerPower } from "../../lower/integers.js";
import { constant, split } from "../../machine.js";
import type { Value } from "../../value.js";
import { arctan2 } from "../angles.js";
import { byPrecision, copySign, isFinite, isInfinite, isNan, opaque } from "../bits.js";
import { exp, expm1 } from "../exponential.js";
import { Extended } from "../extended.js";
import { log, log1p } from "../logarithm.js";
import { isWhole } from "../power.js";
import { hypot, sqrt } from "../roots.js";
import { cos, sin } from "../trigonometric.js";
import { applyTo, type ComplexFormula } from "./parts.js";

/** e^x · factor · scale, which may be finite although e^x is not. */
export function expTimes(x: Value, factor: Value, scale = 1): Value {
  const isLarge = x.gt(byPrecision(x, 88, 709));
  const growth = exp(isLarge.select(x.mul(0.5), x));
  return opaque(growth.mul(factor)).mul(opaque(isLarge.select(growth, 1).mul(scale)));
}

export const complexExp: ComplexFormula = (x, y) => {
  // Without an angle, only a modulus of zero or infinity says anything.
  const isSettled = isInfinite(x).and(isFinite(y).not());
  const im = isSettled.and(x.lt(0)).select(copySign(exp(x), y), expTimes(x, sin(y)));
  return [isSettled.select(exp(x), expTimes(x, cos(y))), y.eq(0).select(y, im)];
};

export const complexExpm1: ComplexFormula = (x, y) => {
  const [re, im] = complexExp(x, y);
  const halfSine = sin(y.mul(0.5));
  const near = opaque(expm1(x).mul(cos(y))).sub(opaque(halfSine.mul(halfSine).mul(2)));
  return [x.abs().lt(1).select(near, re.sub(1)), im];
};

const squaredModulus = (x: Value, y: Value, start: Value): Value =>
  Extended.product(x, x).add(new Extended(start)).add(Extended.product(y, y)).high;

/** ln |x + iy|. Near the unit circle it comes from `excess`, the squared modulus less 1. */
export function logModulus(
  x: Value,
  y: Value,
  excess = squaredModulus(x, y, constant(-1, x.dtype)),
): Value {
  const [small, large] = [x.abs().min(y.abs()), x.abs().max(y.abs())];
  const isNear = large.gt(0.7).and(large.lt(2));
  const ratio = small.eq(0).select(0, small.div(large));
  const rest = log1p(isNear.select(excess, ratio.mul(ratio))).mul(0.5);
  const result = opaque(log(isNear.select(1, large))).add(opaque(rest));
  return isInfinite(x).or(isInfinite(y)).select(Infinity, result);
}

export const complexLog: ComplexFormula = (x, y) => [logModulus(x, y), arctan2(y, x)];

/** The logarithm to the base whose natural logarithm is 1 / `factor`. */
export const complexLogTimes =
  (factor: number): ComplexFormula =>
  (x, y) => {
    const [re, im] = complexLog(x, y);
    return [opaque(re).mul(factor), opaque(im).mul(factor)];
  };

export const complexLog1p: ComplexFormula = (x, y) => {
  const shifted = opaque(x.add(1));
  return [logModulus(shifted, y, squaredModulus(x, y, x.mul(2))), arctan2(y, shifted)];
};

export const complexSqrt: ComplexFormula = (x, y) => {
  // An even power of two keeps the sum below in range, and its root is exact.
  const scale = x
    .abs()
    .max(y.abs())
    .le(1)
    .select(2 ** 30, constant(0.5, x.dtype));
  const [a, b] = [x, y].map((part) => opaque(part.abs().mul(opaque(scale.mul(scale)))));
  const root = opaque(sqrt(opaque(a.add(hypot(a, b))).mul(0.5))).div(scale);
  const larger = opaque(isInfinite(x).select(Infinity, root));
  const smaller = larger.eq(0).select(0, y.abs().div(opaque(larger.mul(2))));
  const [re, im] = [x.lt(0).select(smaller, larger), x.lt(0).select(larger, smaller)];
  return [isInfinite(y).select(Infinity, re), isInfinite(y).select(y, copySign(im, y))];
};

/** As in NumPy, small whole powers are products, so that i² is exactly -1. */
export function complexPower(z: Value, w: Value): Value {
  const [re, im] = split(w);
  const result = variable(z, "power");
  when(
    im.eq(0).and(isWhole(re)).and(re.abs().lt(100)),
    () => {
      const product = integerPower(z, re.abs().astype("uint32"));
      result.set(re.lt(0).select(constant(1, z.dtype).div(product), product));
    },
    () => result.set(applyTo(w.mul(applyTo(z, complexLog)), complexExp)),
  );
  const ofZero = re.gt(0).and(isNan(im).not()).select(constant(0, z.dtype), { re: NaN, im: NaN });
  return z.eq(0).and(w.ne(0)).select(ofZero, result.get());
}
