import type { Value } from "../../value.js";
import { copySign, isFinite, isInfinite, opaque, signBit } from "../bits.js";
import { exp } from "../exponential.js";
import { cosh, sinh } from "../hyperbolic.js";
import { sqrt } from "../roots.js";
import { cos, sin } from "../trigonometric.js";
import { expTimes } from "./exponential.js";
import type { ComplexFormula } from "./parts.js";

/** From here on, e^-x is lost beside e^x in every dtype. */
const ONE_SIDED = 20;

/** cosh x · factor. A zero factor wins over infinity and NaN, here and in `sinhTimes`. */
function coshTimes(x: Value, factor: Value): Value {
  const product = x
    .abs()
    .gt(ONE_SIDED)
    .select(expTimes(x.abs(), factor, 0.5), cosh(x).mul(factor));
  return factor.eq(0).select(factor, product);
}

function sinhTimes(x: Value, factor: Value): Value {
  const a = x.abs();
  const product = a.gt(ONE_SIDED).select(expTimes(a, factor, 0.5), sinh(a).mul(factor));
  const zero = copySign(a, factor);
  const unsigned = factor.eq(0).select(factor, a.eq(0).select(zero, product));
  return signBit(x).select(unsigned.neg(), unsigned);
}

/** An infinite modulus shows in the real part even when the angle is unknown. */
const isUnbounded = (x: Value, y: Value): Value => isInfinite(x).and(isFinite(y).not());

export const complexSinh: ComplexFormula = (x, y) => [
  isUnbounded(x, y).select(x, sinhTimes(x, cos(y))),
  coshTimes(x, sin(y)),
];

export const complexCosh: ComplexFormula = (x, y) => [
  isUnbounded(x, y).select(Infinity, coshTimes(x, cos(y))),
  sinhTimes(x, sin(y)),
];

export const complexCos: ComplexFormula = (x, y) => complexCosh(y.neg(), x);

/** (sinh x cosh x + i sin y cos y) / (sinh² x + cos² y), in which nothing cancels. */
export const complexTanh: ComplexFormula = (x, y) => {
  const [s, c] = [opaque(sinh(x)), opaque(cos(y))];
  const divisor = s.mul(s).add(c.mul(c));
  const wave = opaque(sin(y).mul(c));
  const isFlat = x.abs().gt(ONE_SIDED).and(isFinite(y)).or(isInfinite(x));
  const re = isFlat.select(1, s.mul(sqrt(s.mul(s).add(1))).div(divisor));
  const im = isFlat.select(wave.mul(4).mul(exp(x.abs().mul(-2))), wave.div(divisor));
  return [x.eq(0).select(x, copySign(re, x)), y.eq(0).select(y, isUnbounded(x, y).select(0, im))];
};
