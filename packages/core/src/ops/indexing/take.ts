import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { DType, IntegerDType } from "../../dtype/dtypes.js";
import { resultArray } from "../../kernels/operands.js";
import { checkAxis } from "../../layout/shape.js";
import { takeAlongInto, takeInto } from "./gather.js";
import { uploadIndices, type HostIndices } from "./host-lists.js";
import { checkIndices, selectedShape, shapeAlong, spanOf, type AxisOption } from "./selection.js";

export function planTake(
  planner: Planner,
  x: GpuArray,
  indices: GpuArray,
  axis: unknown,
  out?: GpuArray,
): GpuArray {
  const span = spanOf(planner.operation, x, axis);
  const result = resultArray(planner, out, selectedShape(x, span, indices.shape), x.dtype);
  takeInto(planner, x, indices, span, result);
  return result;
}

function planTakeAlong(
  planner: Planner,
  x: GpuArray,
  indices: GpuArray,
  given: unknown,
  out?: GpuArray,
): GpuArray {
  const { operation } = planner;
  const axis = checkAxis(operation, given, x.ndim);
  const result = resultArray(planner, out, shapeAlong(operation, x, indices, axis), x.dtype);
  takeAlongInto(planner, x, indices, axis, result);
  return result;
}

/** A function that picks elements of `x` by indices. */
export interface Take {
  <D extends DType, Out extends MaybeArray = undefined>(
    x: GpuArray<D>,
    indices: GpuArray<IntegerDType> | HostIndices,
    options?: AxisOption & OutOption<Out>,
  ): Result<D, Out>;
  // The last signature is the one that `Parameters` gives, so it stays with arrays.
  <D extends DType, Out extends MaybeArray = undefined>(
    x: GpuArray<D>,
    indices: GpuArray<IntegerDType>,
    options?: AxisOption & OutOption<Out>,
  ): Result<D, Out>;
}

function taking(operation: string, body: typeof planTake, defaultAxis?: number): Take {
  return (x: unknown, indices: unknown, options?: AxisOption & OutOption) => {
    const { axis = defaultAxis, out } = checkOptions(operation, options, ["axis", "out"]);
    const source = checkArray(operation, "x", x);
    using listed = uploadIndices(operation, source, indices, axis);
    const by = listed ?? checkIndices(operation, "indices", indices);
    return run(operation, body, source, by, axis, checkOut(operation, out));
  };
}

/**
 * The slices of `x` at `indices` along an axis, or with no axis the elements of `x` flattened.
 * Negative indices count from the end. If one in an array is out of range, reads of the result reject.
 */
export const take = taking("take", planTake);

/**
 * Picks from each line along an axis (the last by default) by that line's own indices, such as
 * `argsort` gives. The other axes of `x` and `indices` broadcast.
 */
export const takeAlongAxis = taking("takeAlongAxis", planTakeAlong, -1);
