import type { DType } from "../../dtype/dtypes.js";
import { range } from "../../layout/shape.js";
import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import {
  byPrecision,
  cappedMagnitude,
  floatOfBits,
  isNan,
  opaque,
  polynomial,
  powerOfTwo,
  scaleByPowerOfTwo,
  signedAs,
  topWord,
} from "./bits.js";
import { factorial, interpolant } from "./coefficients.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";

/** ln 2 - Math.LN2. */
const LN2_EXCESS = 2.3190468138462996e-17;

export const ln2 = (dtype: DType): Extended => Extended.constant(Math.LN2, dtype, LN2_EXCESS);

/** ln 2 in two parts, the first so short that its product with any exponent of `x` is exact. */
export function ln2Parts(x: Value): [high: number, low: number] {
  const scale = byPrecision(x, 2 ** 15, 2 ** 40);
  const high = Math.floor(Math.LN2 * scale) / scale;
  return [high, Math.LN2 - high + LN2_EXCESS];
}

/** (e^r - 1 - r) / r² for |r| ≤ ln 2 / 2. */
export const SERIES = range(13).map((k) => 1 / factorial(k + 2));

/** e^x as 2^n · (1 + fraction), with an int32 n. */
function reduce(x: Extended): [fraction: Extended, n: Value] {
  // Beyond this the result has overflowed or underflowed anyway.
  const limit = byPrecision(x.high, 110, 750);
  const clamped = x.high.max(-limit).min(limit);
  const n = raw("rint", clamped.dtype, clamped.mul(Math.LOG2E));
  const low = clamped.eq(x.high).select(x.low, 0);
  const [ln2High, ln2Low] = ln2Parts(n);
  const r = Extended.sum(opaque(clamped.sub(n.mul(ln2High))), opaque(low.sub(n.mul(ln2Low))));
  const series = polynomial(r.high, SERIES.slice(0, byPrecision(n, 7, 13)));
  const tail = r.high.mul(r.high).mul(series).add(r.low.mul(r.high).add(r.low));
  return [new Extended(r.high, opaque(tail)), n.astype("int32")];
}

/** a + b, rounded little more than once. */
function roundedSum(a: Value, b: Extended): Value {
  const head = Extended.sum(a, b.high);
  return opaque(head.high.add(opaque(head.low.add(b.low))));
}

/** e^x · 2^doublings to within 0.7 ULP, so that results which the dtype holds come out exact. */
export function expExtended(x: Extended, doublings = 0): Value {
  const [fraction, n] = reduce(x);
  const result = scaleByPowerOfTwo(
    roundedSum(constant(1, x.high.dtype), fraction),
    n.add(doublings),
  );
  return isNan(x.high).select(x.high, result);
}

/** `result`, or the float32 `x` itself where a function x + O(x²) rounds to that. It keeps the sign of zero. */
export function unlessTiny(x: Value, result: Value): Value {
  // One comparison of bits, wrapping round, also picks out NaN.
  const [tiny, infinity] = [2 ** -25, Infinity].map((limit) => topWord(constant(limit, "float32")));
  return topWord(x).and(0x7fffffff).sub(tiny).le(infinity.sub(tiny)).select(result, x);
}

/** e^x − 1, for all but a tiny x or NaN. */
export function wideExpm1(x: Value): Value {
  const [fraction, n] = reduce(new Extended(x.max(byPrecision(x, -20, -40))));
  // 2^n · (1 - 2^-n + fraction), so that only the last step can overflow.
  const head = opaque(constant(1, x.dtype).sub(powerOfTwo(n.min(100).neg(), x.dtype)));
  return scaleByPowerOfTwo(roundedSum(head, fraction), n);
}

/** As `SERIES`, in the fewest terms that serve float32. No node of the uneven interval is at 0. */
const SHORT_SERIES = interpolant((r) => (Math.expm1(r) - r) / r ** 2, [-0.347, 0.35], 5);

/** e^x as 2^n · m, with an int32 n, to about 1 ULP for a float32 of modest size. */
export function expParts(x: Value): [m: Value, n: Value] {
  const n = raw("rint", x.dtype, x.mul(Math.LOG2E));
  const [high, low] = ln2Parts(x);
  const r = opaque(x.sub(n.mul(high))).sub(n.mul(low));
  return [polynomial(r, [1, 1, ...SHORT_SERIES]), raw("cast", "int32", n)];
}

function expFloat32(x: Value): Value {
  const [m, n] = expParts(signedAs(cappedMagnitude(x, 110), x));
  // m is near 1, so half of the scaling can go straight into its exponent.
  const half = n.shr(1);
  const scaled = floatOfBits(topWord(m).add(half.astype("uint32").shl(23)));
  return isNan(x).select(x, scaled.mul(powerOfTwo(n.sub(half), x.dtype)));
}

export const exp = mathFunction("exp", { real: nativeOr("exp", expFloat32) });

export const exp2 = mathFunction("exp2", {
  real: nativeOr("exp2", (x) => expExtended(ln2(x.dtype).mul(new Extended(x.max(-160).min(160))))),
});

export const expm1 = mathFunction("expm1", {
  real: nativeOr("expm1", (x) => unlessTiny(x, wideExpm1(x))),
});
