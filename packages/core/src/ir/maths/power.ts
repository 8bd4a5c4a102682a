import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import { byPrecision, copySign, isFinite, isNan, isZero, signBit } from "./bits.js";
import { expExtended } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";
import { logExtended } from "./logarithm.js";

export const isWhole = (x: Value): Value => raw("floor", x.dtype, x).eq(x);

export const isOdd = (x: Value): Value => isWhole(x).and(isWhole(x.mul(0.5)).not());

/** C's pow, special cases included. */
export function powerOf(x: Value, y: Value): Value {
  const base = x.abs();
  // Any larger exponent overflows or underflows too, and would spoil the exact product.
  const limit = byPrecision(y, 2 ** 32, 2 ** 64);
  const exponent = y.max(-limit).min(limit);
  const ordinary = expExtended(logExtended(base).mul(new Extended(exponent)));
  const extreme = isZero(base).eq(signBit(y)).select(constant(Infinity, x.dtype), 0);
  const size = isZero(base).or(isFinite(x).not()).select(extreme, ordinary);

  const hasNoRealPower = x.lt(0).and(isFinite(x)).and(isWhole(y).not());
  const signed = signBit(x).and(isOdd(y)).select(size.neg(), size);
  const result = isNan(x).or(isNan(y)).or(hasNoRealPower).select(NaN, signed);
  return y.eq(0).or(x.eq(1)).select(1, result);
}

export const power = mathFunction("pow", { real: nativeOr("pow", powerOf) });

function cbrtFloat32(x: Value): Value {
  const root = expExtended(logExtended(x.abs()).mul(Extended.constant(1 / 3)));
  return isFinite(x).and(isZero(x).not()).select(copySign(root, x), x);
}

export const cbrt = mathFunction("cbrt", { real: nativeOr("cbrt", cbrtFloat32) });
