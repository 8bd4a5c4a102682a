import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import { isFinite, isNan, signBit, topWord } from "./bits.js";
import { expExtended } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";
import { logExtended } from "./logarithm.js";

const isWhole = (x: Value): Value => raw("floor", x.dtype, x).eq(x);

/** C's pow, special cases included. */
function powerFloat32(x: Value, y: Value): Value {
  const base = x.abs();
  // Any larger exponent overflows or underflows too, and would spoil the exact product.
  const exponent = y.max(-(2 ** 32)).min(2 ** 32);
  const ordinary = expExtended(logExtended(base).mul(new Extended(exponent)));
  const isZero = topWord(base).eq(0);
  const extreme = isZero.eq(signBit(y)).select(constant(Infinity, "float32"), 0);
  const size = isZero.or(isFinite(x).not()).select(extreme, ordinary);

  const isOdd = isWhole(y).and(isWhole(y.mul(0.5)).not());
  const hasNoRealPower = x.lt(0).and(isFinite(x)).and(isWhole(y).not());
  const signed = signBit(x).and(isOdd).select(size.neg(), size);
  const result = isNan(x).or(isNan(y)).or(hasNoRealPower).select(NaN, signed);
  return y.eq(0).or(x.eq(1)).select(1, result);
}

export const power = mathFunction("pow", { real: nativeOr("pow", powerFloat32) });
