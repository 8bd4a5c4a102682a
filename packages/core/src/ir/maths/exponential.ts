import { range } from "../../layout/shape.js";
import { raw } from "../machine.js";
import type { Value } from "../value.js";
import { isNan, opaque, polynomial, scaleByPowerOfTwo } from "./bits.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";

/** ln 2 cut to 15 bits, so that its product with any float32 exponent is exact. */
export const LN2_HIGH = Math.floor(Math.LN2 * 2 ** 15) / 2 ** 15;
export const LN2_LOW = Math.LN2 - LN2_HIGH;

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/** (e^r - 1 - r) / r² for |r| ≤ ln 2 / 2. */
const SERIES = range(7).map((k) => 1 / factorial(k + 2));

/** e^x as a float32, to within 0.7 ULP, so that results which float32 holds come out exact. */
export function expExtended(x: Extended): Value {
  // Beyond these the result has overflowed or underflowed anyway.
  const clamped = x.high.max(-110).min(90);
  const n = raw("rint", "float32", clamped.mul(Math.LOG2E));
  const low = clamped.eq(x.high).select(x.low, 0);
  const r = Extended.sum(opaque(clamped.sub(n.mul(LN2_HIGH))), opaque(low.sub(n.mul(LN2_LOW))));
  const head = Extended.sum(Extended.constant(1).high, r.high);
  const curve = r.high.mul(r.high).mul(polynomial(r.high, SERIES));
  const tail = opaque(curve.add(head.low).add(r.low.mul(head.high)));
  const result = scaleByPowerOfTwo(opaque(head.high.add(tail)), n.astype("int32"));
  return isNan(x.high).select(x.high, result);
}

export const exp = mathFunction("exp", {
  real: nativeOr("exp", (x) => expExtended(new Extended(x))),
});
