// New arrays that take their device, shape and dtype from another.
import { checkArray, checkOptions } from "../../api/arguments.js";
import { INTERNALS, type GpuArray } from "../../api/array.js";
import type { Context } from "../../api/context.js";
import type { CreateOptions } from "../../api/device.js";
import type { DType } from "../../dtype/dtypes.js";
import type { Scalar } from "../../dtype/scalars.js";
import type { Shape } from "../../layout/shape.js";
import { empty, full } from "./creation.js";

export interface LikeOptions<D extends DType = DType> extends CreateOptions<D> {
  /** Another shape than that of `x`. */
  readonly shape?: Shape | number;
}

function modelOf(
  operation: string,
  x: GpuArray,
  options: LikeOptions | undefined,
): [Context, Shape | number, CreateOptions] {
  const { context } = checkArray(operation, "x", x)[INTERNALS];
  const checked = checkOptions(operation, options, ["dtype", "shape", "order"]);
  const { shape = x.shape, dtype = x.dtype, order } = checked;
  return [context, shape, { dtype, order }];
}

function filledLike(
  operation: string,
  x: GpuArray,
  value: Scalar,
  options: LikeOptions | undefined,
): GpuArray {
  const [context, shape, settings] = modelOf(operation, x, options);
  return full(operation, context, shape, value, settings);
}

/** An array with the device, shape and dtype of `x`, and unknown contents. */
export function emptyLike<D extends DType, T extends DType = D>(
  x: GpuArray<D>,
  options?: LikeOptions<T>,
): GpuArray<NoInfer<T>> {
  return empty("emptyLike", ...modelOf("emptyLike", x, options)) as GpuArray<T>;
}

/** Zeros, with the device, shape and dtype of `x`. */
export function zerosLike<D extends DType, T extends DType = D>(
  x: GpuArray<D>,
  options?: LikeOptions<T>,
): GpuArray<NoInfer<T>> {
  return filledLike("zerosLike", x, 0, options) as GpuArray<T>;
}

/** Ones, with the device, shape and dtype of `x`. */
export function onesLike<D extends DType, T extends DType = D>(
  x: GpuArray<D>,
  options?: LikeOptions<T>,
): GpuArray<NoInfer<T>> {
  return filledLike("onesLike", x, 1, options) as GpuArray<T>;
}

/** `value` everywhere, with the device, shape and dtype of `x`. The dtype must hold the value. */
export function fullLike<D extends DType, T extends DType = D>(
  x: GpuArray<D>,
  value: Scalar,
  options?: LikeOptions<T>,
): GpuArray<NoInfer<T>> {
  return filledLike("fullLike", x, value, options) as GpuArray<T>;
}
