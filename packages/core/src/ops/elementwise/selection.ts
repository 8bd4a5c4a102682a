import type { GpuArray, MaybeArray, Operand, OutOption } from "../../api/array.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { defaultDType } from "../../dtype/scalars.js";
import { Value, type ValueLike } from "../../ir/value.js";
import { elementwise } from "../../kernels/elementwise.js";

/** An elementwise function before overloads have given it exact types. */
type Variadic = (...args: unknown[]) => GpuArray | Value;

export interface Where {
  <A extends Operand, B extends Operand, Out extends MaybeArray = undefined>(
    condition: Operand,
    a: A,
    b: B,
    options?: OutOption<Out>,
  ): Result<CommonOf<[A, B]>, Out>;
  (condition: ValueLike, a: ValueLike, b: ValueLike): Value;
}

/** A scalar takes the dtype of the arrays beside it, but a condition's must not count. */
const unsettled = (x: Value): Value =>
  x.untyped ? new Value(defaultDType(x.untyped.sample), x.untyped) : x;

/** `a` where `condition` is true or not zero, else `b`. All three broadcast. */
export const where = elementwise(
  (condition, a, b) =>
    condition.dtype === "bool"
      ? condition.select(a, b)
      : condition.select(unsettled(a), unsettled(b)),
  { name: "where" },
) as unknown as Where;

const clipping = (fn: (...values: Value[]) => Value): Variadic =>
  elementwise(fn, { name: "clip", promote: "common" }) as Variadic;

const clipBoth = clipping((x, min, max) => x.max(min).min(max));
const clipBelow = clipping((x, min) => x.max(min));
const clipAbove = clipping((x, max) => x.min(max));
const clipNeither = clipping((x) => x);

/**
 * Limits each element to the range from `min` to `max`, either of which may be `null`. NaN in any
 * operand gives NaN, and where `min` is above `max` the result is `max`.
 */
export function clip<
  X extends Operand,
  Min extends Operand | null,
  Max extends Operand | null,
  Out extends MaybeArray = undefined,
>(x: X, min: Min, max: Max, options?: OutOption<Out>): Result<CommonOf<[X, Min, Max]>, Out>;
export function clip(x: ValueLike, min: ValueLike | null, max: ValueLike | null): Value;
export function clip(x: unknown, min: unknown, max: unknown, ...rest: unknown[]): GpuArray | Value {
  if (min === null) return max === null ? clipNeither(x, ...rest) : clipAbove(x, max, ...rest);
  return max === null ? clipBelow(x, min, ...rest) : clipBoth(x, min, max, ...rest);
}
