// Differences and sizes of elements of any dtype, as floats of at least 32 bits.
import {
  integerRange,
  isInexact,
  isInteger,
  itemSize,
  type DType,
  type IntegerDType,
} from "../../dtype/dtypes.js";
import { inexactOf, workingOf } from "../../dtype/promotion.js";
import type { Scalar } from "../../dtype/scalars.js";
import { commonDType, unify } from "../../ir/coerce.js";
import { split } from "../../ir/machine.js";
import { checkReal } from "../../ir/maths/function.js";
import type { Untyped, Value } from "../../ir/value.js";
import { widened } from "../../kernels/reduction.js";

/** The dtype that maths on some values runs in. */
export const floatingDType = (...values: Value[]): DType =>
  workingOf(inexactOf(commonDType(values)));

/** The values in their `floatingDType`. */
export const floating = (...values: Value[]): Value[] =>
  values.map((x) => x.astype(floatingDType(...values)));

/** `floating`, for a formula that has no meaning for complex values. */
export function floatingReals(formula: string, ...values: Value[]): Value[] {
  checkReal(formula, floatingDType(...values));
  return floating(...values);
}

export const squaredMagnitude = (x: Value): Value =>
  split(x)
    .map((part) => part.mul(part))
    .reduce((re, im) => re.add(im));

/** `x - scalar`. The host parts the scalar into an integer that `x` could be, and what is left. */
function minusScalar(x: Value, scalar: Untyped): Value {
  const [min, max] = integerRange(x.dtype as IntegerDType);
  const whole = (t: Scalar): bigint => {
    const nearest = typeof t === "bigint" ? t : Math.round(Number(t)) || 0;
    return nearest <= min ? min : nearest >= max ? max : BigInt(nearest);
  };
  const rest = (t: Scalar): Scalar =>
    typeof t === "bigint" ? t - whole(t) : Number(t) - Number(whole(t));
  return difference(x, scalar.as(x.dtype, { name: "Whole", derive: whole })).sub(
    scalar.as("float32", { name: `Past${x.dtype}`, derive: rest }),
  );
}

/** `a - b`. Integers are subtracted exactly, before they are rounded to float32. */
export function difference(first: Value, second: Value): Value {
  if (isInteger(commonDType([first, second]))) {
    if (second.untyped && isInteger(first.dtype)) return minusScalar(first, second.untyped);
    if (first.untyped && isInteger(second.dtype)) return minusScalar(second, first.untyped).neg();
  }
  const [a, b] = unify(widened(first), widened(second));
  if (isInexact(a.dtype)) return a.sub(b);
  if (itemSize(a.dtype) < 4) return a.astype("float32").sub(b);
  const gap = a
    .max(b)
    .sub(a.min(b))
    .astype(itemSize(a.dtype) === 8 ? "uint64" : "uint32")
    .astype("float32");
  return a.lt(b).select(gap.neg(), gap);
}
