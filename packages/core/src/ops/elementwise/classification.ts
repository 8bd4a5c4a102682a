import { isInexact } from "../../dtype/dtypes.js";
import { constant, split } from "../../ir/machine.js";
import { isFinite, isInfinite, isNan } from "../../ir/maths/bits.js";
import type { Value } from "../../ir/value.js";
import { unary } from "./signatures.js";

/** Whether a float, or either part of a complex number, passes `test`. Integers never do. */
function anyPart(x: Value, test: (part: Value) => Value): Value {
  if (!isInexact(x.dtype)) return constant(false, "bool");
  return split(x)
    .map(test)
    .reduce((a, b) => a.or(b));
}

/** Whether each element is NaN, or has a part that is. */
export const isnan = unary<"bool">("isnan", isNan);

/** Whether each element is infinite, or has a part that is. */
export const isinf = unary<"bool">("isinf", (x) => anyPart(x, isInfinite));

/** Whether each element is neither infinite nor NaN, in any part. */
export const isfinite = unary<"bool">("isfinite", (x) =>
  anyPart(x, (part) => isFinite(part).not()).not(),
);
