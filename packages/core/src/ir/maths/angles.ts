// The inverse trigonometric functions, each as the angle of a point.
import { constant } from "../machine.js";
import type { Value } from "../value.js";
import { copySign, isFinite, isNan, opaque, polynomial, signBit } from "./bits.js";
import { interpolant } from "./coefficients.js";
import { unlessTiny } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";
import { sqrt } from "./roots.js";

/** (arctan q - q) / q³ for q ≤ 1, in powers of q². */
const SERIES = interpolant((u) => (Math.atan(Math.sqrt(u)) / Math.sqrt(u) - 1) / u, [0, 1], 9);

/** The angle of a point, given the arctangent from 0 to 1, and what a number leaves of π/2. */
export function angleOf(y: Value, x: Value, arctanToOne: (q: Value) => Value, excess = 0): Value {
  const [across, up] = [x.abs(), y.abs()];
  const isSteep = up.gt(across);
  const [small, large] = [isSteep.select(across, up), isSteep.select(up, across)];
  // A division is refined by its remainder, which must not underflow.
  const scale = large.lt(2 ** -60).select(2 ** 60, constant(1, x.dtype));
  const ratio = opaque(small.mul(scale)).div(opaque(large.mul(scale)));
  const offset = arctanToOne(small.eq(0).select(0, isFinite(small).select(ratio, 1)));

  // The offset is from the nearest axis, which is 0, 1 or 2 right angles round.
  const axis = isSteep.select(1, signBit(x).select(2, constant(0, x.dtype)));
  const signed = isSteep.eq(signBit(x)).select(offset, offset.neg());
  const { high, low } = Extended.constant(Math.PI / 2, x.dtype, excess);
  const angle = axis.mul(high).add(opaque(signed.add(axis.mul(low))));
  return isNan(x).or(isNan(y)).select(NaN, copySign(angle, y));
}

const arctan2Float32 = (y: Value, x: Value): Value =>
  angleOf(y, x, (q) => opaque(q.add(opaque(q.mul(q.mul(q)).mul(polynomial(q.mul(q), SERIES))))));

/** √(1 - x²), without cancellation near 1. */
export function otherLeg(x: Value): Value {
  const { high, low } = Extended.product(x, x);
  return x
    .abs()
    .le(1)
    .select(sqrt(opaque(constant(1, x.dtype).sub(high)).sub(low)), NaN);
}

export const arctan2 = mathFunction("arctan2", { real: nativeOr("atan2", arctan2Float32) });

export const arctan = mathFunction("arctan", {
  real: nativeOr("atan", (x) => unlessTiny(x, arctan2Float32(x, constant(1, x.dtype)))),
});

export const arcsin = mathFunction("arcsin", {
  real: nativeOr("asin", (x) => unlessTiny(x, arctan2Float32(x, otherLeg(x)))),
});

export const arccos = mathFunction("arccos", {
  real: nativeOr("acos", (x) => arctan2Float32(otherLeg(x), x)),
});
