import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import {
  byPrecision,
  cappedMagnitude,
  copySign,
  opaque,
  polynomial,
  powerOfTwo,
  reciprocal,
  signedAs,
  topWord,
} from "./bits.js";
import { interpolant } from "./coefficients.js";
import { expExtended, expm1, expParts, unlessTiny } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";
import { log1p } from "./logarithm.js";
import { sqrt } from "./roots.js";

/** An odd function with slope 1 at zero, from its formula for positive arguments. */
const odd =
  (positive: (a: Value) => Value) =>
  (x: Value): Value =>
    unlessTiny(x, copySign(positive(x.abs()), x));

/** e^a / 2, which is finite a little further than e^a is. */
const halfExp = (a: Value): Value => expExtended(new Extended(a), -1);

/** Like the other formulas here that are named so, it serves both precisions. The odd ones take `a` > 0. */
export function sinhOf(a: Value): Value {
  const grown = expm1(a);
  return a
    .lt(byPrecision(a, 9, 19))
    .select(opaque(grown.add(grown.div(grown.add(1)))).mul(0.5), halfExp(a));
}

export function coshOf(x: Value): Value {
  const half = halfExp(x.abs());
  return half.add(constant(0.25, x.dtype).div(half));
}

/** From here on, 1 - 2 / (e^2a + 1) loses less than a bit. */
const TANH_SEAM = 0.625;

/** (tanh a / a - 1) / a², in a². */
const TANH_SERIES = interpolant(
  (square) => (Math.tanh(Math.sqrt(square)) / Math.sqrt(square) - 1) / square,
  [0, TANH_SEAM ** 2],
  5,
);

function tanhFloat32(x: Value): Value {
  const a = cappedMagnitude(x, 10);
  const square = a.mul(a);
  const small = raw("mulAdd", a.dtype, a.mul(square), polynomial(square, TANH_SERIES), a);
  const [m, n] = expParts(a.mul(2));
  const large = reciprocal(m.mul(powerOfTwo(n, a.dtype)).add(1))
    .mul(-2)
    .add(1);
  const isSmall = topWord(a).lt(topWord(constant(TANH_SEAM, a.dtype)));
  return unlessTiny(x, signedAs(isSmall.select(small, large), x));
}

/** ln(1 + excess), or ln 2a where `a` is so large that the two agree and `excess` may overflow. */
function logOfSum(a: Value, excess: Value): Value {
  const isLarge = a.gt(byPrecision(a, 2 ** 30, 2 ** 60));
  const logarithm = opaque(log1p(isLarge.select(a, excess)));
  return isLarge.select(logarithm.add(Math.LN2), logarithm);
}

export function arcsinhOf(a: Value): Value {
  const square = a.mul(a);
  return logOfSum(a, a.add(square.div(sqrt(square.add(1)).add(1))));
}

export function arccoshOf(x: Value): Value {
  const t = opaque(x.sub(1));
  return x.ge(1).select(logOfSum(x, t.add(sqrt(t.mul(t).add(t.mul(2))))), NaN);
}

export function arctanhOf(a: Value): Value {
  const ratio = a.mul(2).div(opaque(constant(1, a.dtype).sub(a)));
  return a.le(1).select(log1p(ratio).mul(0.5), NaN);
}

export const sinh = mathFunction("sinh", { real: nativeOr("sinh", odd(sinhOf)) });
export const cosh = mathFunction("cosh", { real: nativeOr("cosh", coshOf) });
export const tanh = mathFunction("tanh", { real: nativeOr("tanh", tanhFloat32) });
export const arcsinh = mathFunction("arcsinh", { real: nativeOr("asinh", odd(arcsinhOf)) });
export const arccosh = mathFunction("arccosh", { real: nativeOr("acosh", arccoshOf) });
export const arctanh = mathFunction("arctanh", { real: nativeOr("atanh", odd(arctanhOf)) });
