// Transforms along some axes of any view.
import type { DType, GpuArray } from "@gpuarray/core";
import { product, range } from "../integers.js";
import { padded } from "../kernels/steps.js";
import { follow, type Recipe } from "./passes.js";
import { around } from "./recipes.js";

/** A transform along one axis. */
export interface Transform {
  readonly axis: number;
  /** The lengths of the lines that it takes and gives. Its input is cut or padded to the first. */
  readonly takes: number;
  readonly gives: number;
  readonly dtype: DType;
  readonly recipeFor: (x: GpuArray) => Recipe;
}

/** The axes from the widest stride down. Those whose strides say nothing stay in their places. */
function memoryOrder({ ndim, shape, strides }: GpuArray): number[] {
  const isOrdered = (axis: number): boolean => shape[axis] > 1 && strides[axis] !== 0;
  const sorted = range(ndim)
    .filter(isOrdered)
    .sort((a, b) => Math.abs(strides[b]) - Math.abs(strides[a]));
  return range(ndim).map((axis) => (isOrdered(axis) ? (sorted.shift() as number) : axis));
}

function along(x: GpuArray, axis: number, { takes, gives, dtype, recipeFor }: Transform): GpuArray {
  const { device, shape } = x;
  if (x.size === 0) return device.zeros(shape.with(axis, gives), { dtype });
  const n = shape[axis];
  const lines = x.reshape([product(shape.slice(0, axis)), n, product(shape.slice(axis + 1))]);
  const recipe = around(n < takes ? [padded({ n })] : [], recipeFor(x), []);
  return follow(recipe, lines, { dtype, length: gives }).reshape(shape.with(axis, gives));
}

/** Applies one or more transforms in turn. The result's axes lie in memory in the order of `x`'s. */
export function transformed(x: GpuArray, transforms: readonly Transform[]): GpuArray {
  const order = memoryOrder(x);
  const stops = order.map((axis) => ({ stop: transforms.find((t) => t.axis === axis)?.takes }));
  let y = x.transpose(order).slice(...stops);
  for (const transform of transforms) {
    using source = y;
    y = x.device.scope(() => along(source, order.indexOf(transform.axis), transform));
  }
  return y.transpose(order.map((_, axis) => order.indexOf(axis)));
}
