// What the functions of sampled curves share.
import { isGpuArray, type GpuArray } from "../../api/array.js";
import type { ScalarArgument } from "../../api/launch.js";
import { isComplex, isInexact, itemSize, type DType } from "../../dtype/dtypes.js";
import { defaultDType } from "../../dtype/scalars.js";
import { DTypeError } from "../../errors.js";
import type { Value } from "../../ir/value.js";
import { widened } from "../../kernels/reduction.js";

/** `to - from`, in an inexact `dtype`. It is rounded after the subtraction, so close timestamps stay apart. */
export function gap(from: Value, to: Value, dtype: DType): Value {
  if (isInexact(from.dtype) && itemSize(from.dtype) >= itemSize(dtype))
    return widened(to).sub(widened(from)).astype(dtype);
  if (isInexact(from.dtype)) return to.astype(dtype).sub(from.astype(dtype));
  const unsigned = itemSize(from.dtype) === 8 ? "uint64" : "uint32";
  const [high, low] = [to.max(from), to.min(from)].map((end) => end.astype(unsigned));
  const size = high.sub(low).astype(dtype);
  return to.lt(from).select(size.neg(), size);
}

export function checkCoordinates(
  operation: string,
  name: string,
  x: GpuArray | ScalarArgument,
): void {
  const dtype = isGpuArray(x) ? x.dtype : defaultDType(x.value);
  if (isComplex(dtype)) throw new DTypeError(`${operation}: ${name} must be real, not ${dtype}.`);
}
