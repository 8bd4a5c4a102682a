import { checkOptions, checkOut, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import { checkDType, type DType } from "../../dtype/dtypes.js";
import type { SumOf } from "../../dtype/inference.js";
import { diagonalOf, type DiagonalOptions } from "../shapes/diagonals.js";

const planTrace = (
  _: Planner,
  diagonal: GpuArray,
  dtype: DType | undefined,
  out: MaybeArray,
): GpuArray => diagonal.sum({ axis: -1, dtype, out });

/**
 * The sum of a diagonal, in the dtype that `sum` would give. Its axes are the first two by default,
 * so a batch of matrices needs `{ axis1: -2, axis2: -1 }`.
 */
export function trace<
  D extends DType,
  T extends DType = SumOf<D>,
  Out extends MaybeArray = undefined,
>(
  x: GpuArray<D>,
  options?: DiagonalOptions & DTypeOption<T> & OutOption<Out>,
): Result<NoInfer<T>, Out> {
  const checked = checkOptions("trace", options, ["offset", "axis1", "axis2", "dtype", "out"]);
  const { dtype, out } = checked;
  if (dtype !== undefined) checkDType("trace", dtype);
  const diagonal = diagonalOf("trace", x, checked);
  return run("trace", planTrace, diagonal, dtype, checkOut("trace", out)) as Result<T, Out>;
}
