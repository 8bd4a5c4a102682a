// How `alpha` and `beta` apply where a plain product would give NaN.
import { isComplex } from "../dtype/dtypes.js";
import { mapParts } from "../ir/complex-parts.js";
import type { Value } from "../ir/value.js";
import { ZERO, type Factor } from "../kernels/product.js";
import { widened } from "../kernels/reduction.js";

/** The factor of a sum of `count` terms. An empty sum adds nothing, even if `alpha` is `1 / count`. */
export const alphaOfSum = (alpha: Factor, count: number): Factor => (count === 0 ? ZERO : alpha);

/** Whether a factor is real. A scalar's dtype does not say, because it follows the arrays'. */
export const isRealFactor = ({ untyped, dtype }: Value): boolean =>
  untyped ? typeof untyped.sample !== "object" : !isComplex(dtype);

/** `factor · x`. A real factor scales each part alone, so that an infinite part spoils no other. */
export function multiply(factor: Value, x: Value): Value {
  const times = (value: Value): Value => value.mul(widened(factor));
  return isRealFactor(factor) ? mapParts(widened(x), times) : times(widened(x));
}
