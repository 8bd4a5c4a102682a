import { isComplex, isFloat } from "../../dtype/dtypes.js";
import { workingOf } from "../../dtype/promotion.js";
import { imaginaryPart, mapParts, realPart } from "../../ir/complex-parts.js";
import { constant } from "../../ir/machine.js";
import { copySign, isInfinite, isNan, opaque, signBit } from "../../ir/maths/bits.js";
import { checkReal, mathFunction } from "../../ir/maths/function.js";
import type { Value } from "../../ir/value.js";
import { binary, unary } from "./signatures.js";

function realSign(x: Value): Value {
  if (x.dtype === "bool") return x;
  const [above, below] = [x.gt(0), x.lt(0)].map((test) => test.astype(x.dtype));
  return isNan(x).select(x, above.sub(below));
}

/** Dividing by the larger part first keeps the magnitude from overflowing. */
function complexSign(z: Value): Value {
  const larger = realPart(z).abs().max(imaginaryPart(z).abs());
  const scaled = mapParts(z, (part) =>
    opaque(isInfinite(part).select(realSign(part), part.div(larger))),
  );
  const unit = mapParts(scaled, (part) => part.div(scaled.abs()));
  return larger.eq(0).select(constant(0, z.dtype), unit);
}

/** -1, 0 or 1, and NaN for NaN. A complex `z` gives `z / |z|`. */
export const sign = unary<"same">(
  "sign",
  (x) => (isComplex(x.dtype) ? complexSign(x) : realSign(x)),
  "common",
);

/** Whether the sign bit is set, as it is in -0. */
export const signbit = unary<"bool">("signbit", (x) => {
  checkReal("signbit", x.dtype);
  return isFloat(x.dtype) ? signBit(x.astype(workingOf(x.dtype))) : x.lt(0);
});

/** The magnitude of `a` with the sign bit of `b`. */
export const copysign = binary<"inexact">("copysign", mathFunction("copysign", { real: copySign }));

/** Shrinks each element of `a` toward zero by `b`, stopping at zero. */
export const softThreshold = binary<"inexact">(
  "softThreshold",
  mathFunction("softThreshold", {
    real: (x, alpha) => realSign(x).mul(x.abs().sub(alpha).max(0)),
  }),
);
