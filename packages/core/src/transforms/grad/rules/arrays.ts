// The operations that rules share.
import { INTERNALS, type GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import { Positions, type Input } from "../../../api/launch.js";
import type { DType } from "../../../dtype/dtypes.js";
import { elementwise } from "../../../kernels/elementwise.js";
import { mapInto, passThrough, type Compute } from "../../../kernels/map.js";
import { scaled } from "../../../kernels/product.js";
import { sizeOf, type Shape } from "../../../layout/shape.js";
import { contiguous } from "../../../layout/strides.js";

export type Indices = GpuArray<"int32" | "int64">;

/** The guarded product: where the first factor is 0, so is the result, whatever the second is. */
export const times = /* @__PURE__ */ elementwise(scaled, { name: "grad" }) as (
  a: Input,
  b: Input,
) => GpuArray;

/** `x` itself if it has that dtype, where `astype` would copy it. */
export const inDType = (x: GpuArray, dtype: DType): GpuArray =>
  x.dtype === dtype ? x : x.astype(dtype);

export function planMapped(
  planner: Planner,
  compute: Compute,
  inputs: readonly Input[],
  shape: Shape,
  dtype: DType,
): GpuArray {
  const result = planner.allocate(shape, dtype);
  mapInto(planner, compute, inputs, [result]);
  return result;
}

/** A new array on the device of `beside`. */
export const mapped = (
  beside: GpuArray,
  ...args: [Compute, readonly Input[], Shape, DType]
): GpuArray => beside[INTERNALS].context.run("grad", planMapped, args);

/** Each element's position in a layout, by default the row-major one. */
export function positions(
  beside: GpuArray,
  shape: Shape,
  { strides, offset } = contiguous(shape),
): Indices {
  const last =
    sizeOf(shape) + shape.reduce((sum, length, axis) => sum + length * Math.abs(strides[axis]), 0);
  const dtype = last < 2 ** 31 ? "int32" : "int64";
  return mapped(
    beside,
    passThrough,
    [new Positions({ shape, strides, offset })],
    shape,
    dtype,
  ) as Indices;
}

/** The index along one axis of an array, as an array that broadcasts against it. */
export const indicesAlong = (x: GpuArray, axis: number, length = x.shape[axis]): Indices =>
  positions(
    x,
    x.shape.map((_, own) => (own === axis ? length : 1)),
  );

/** The results of a reduction of `shape`, with a length of 1 for each axis that it reduced. */
export const keepingAxes = (x: GpuArray, shape: Shape, axes: readonly number[]): GpuArray =>
  x.reshape(shape.map((length, axis) => (axes.includes(axis) ? 1 : length)));
