import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { isComplex } from "../../dtype/dtypes.js";
import { ShapeError, show } from "../../errors.js";
import { productFold } from "../../kernels/product.js";
import { planReduction } from "../../kernels/reduction.js";
import { checkAxis } from "../../layout/shape.js";
import { conj } from "../elementwise/parts.js";
import { moveaxis } from "../shapes/views.js";

export interface VectorOptions<Out extends MaybeArray = MaybeArray> extends OutOption<Out> {
  /** The axis along which the vectors lie; the last by default. */
  readonly axis?: number;
}

/** Views of two arrays with their vectors, which must be equally long, along the last axis. */
export function vectorsOf(
  operation: string,
  arrays: readonly GpuArray[],
  axes: readonly number[],
): GpuArray[] {
  const views = arrays.map((x, i) => moveaxis(x, checkAxis(operation, axes[i], x.ndim), -1));
  if (views[0].shape.at(-1) === views[1].shape.at(-1)) return views;
  const [a, b] = arrays.map(({ shape }, i) => `axis ${axes[i]} of shape ${show(shape)}`);
  throw new ShapeError(`${operation}: ${a} and ${b} must be equally long.`);
}

function planVecdot(
  planner: Planner,
  a: GpuArray,
  b: GpuArray,
  axis: number,
  out: MaybeArray,
): GpuArray {
  const [left, right] = vectorsOf(planner.operation, [a, b], [axis, axis]);
  const vectors = [isComplex(a.dtype) ? conj(left) : left, right];
  const options = { axis: -1, keepdims: false, outs: out && [out] };
  return planReduction(planner, productFold, vectors, options)[0];
}

/** The dot product of each pair of vectors, with `a` conjugated. The other axes broadcast. */
export function vecdot<A extends GpuArray, B extends GpuArray, Out extends MaybeArray = undefined>(
  a: A,
  b: B,
  options?: VectorOptions<Out>,
): Result<CommonOf<[A, B]>, Out> {
  const name = "vecdot";
  const { axis = -1, out } = checkOptions(name, options, ["axis", "out"]);
  checkArray(name, "a", a);
  checkArray(name, "b", b);
  return run(name, planVecdot, a, b, axis, checkOut(name, out)) as Result<CommonOf<[A, B]>, Out>;
}
