import { checkArray, checkOptions } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Result } from "../../api/inference.js";
import { isInexact, type DType } from "../../dtype/dtypes.js";
import { ArgumentError, show } from "../../errors.js";
import { mapParts } from "../../ir/complex-parts.js";
import { isFinite, isNan, signBit } from "../../ir/maths/bits.js";
import { Value } from "../../ir/value.js";
import { elementwise } from "../../kernels/elementwise.js";
import { finfo } from "../arrays/dtype-queries.js";

export interface NanToNumOptions<Out extends MaybeArray = MaybeArray> extends OutOption<Out> {
  /** What replaces NaN; 0 by default. */
  readonly nan?: number;
  /** What replaces Infinity; by default the dtype's greatest finite value. */
  readonly posinf?: number;
  /** What replaces -Infinity; by default the dtype's least finite value. */
  readonly neginf?: number;
}

const replace = /* @__PURE__ */ elementwise(
  (x, nan, posinf, neginf) => {
    if (!isInexact(x.dtype)) return x;
    return mapParts(x, (part) => {
      const [ifNan, ifAbove, ifBelow] = [nan, posinf, neginf].map((own) => own.astype(part.dtype));
      const substitute = isNan(part).select(ifNan, signBit(part).select(ifBelow, ifAbove));
      return isFinite(part).select(part, substitute);
    });
  },
  { name: "nanToNum" },
);

/** Replaces NaN and the infinities by numbers, in each part of a complex number too. */
export function nanToNum<D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: NanToNumOptions<Out>,
): Result<D, Out>;
export function nanToNum(x: Value, options?: Omit<NanToNumOptions, "out">): Value;
export function nanToNum(x: GpuArray | Value, options?: NanToNumOptions): GpuArray | Value {
  const isTraced = x instanceof Value;
  const names = ["nan", "posinf", "neginf", ...(isTraced ? [] : (["out"] as const))] as const;
  const checked = checkOptions("nanToNum", options, names);
  const { dtype } = isTraced ? x : checkArray("nanToNum", "x", x);
  const max = isInexact(dtype) ? finfo(dtype).max : 0;
  const { nan = 0, posinf = max, neginf = -max, out } = checked;
  for (const [name, value] of Object.entries({ nan, posinf, neginf })) {
    if (typeof value !== "number")
      throw new ArgumentError(`nanToNum: ${name} must be a number, not ${show(value)}.`);
  }
  return isTraced ? replace(x, nan, posinf, neginf) : replace(x, nan, posinf, neginf, { out });
}
