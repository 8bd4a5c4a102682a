// Operands that are given as host data, as NumPy's users write them. Each function here gives
// undefined for anything else, and otherwise an array beside `x` that its caller must dispose.
import { INTERNALS, type GpuArray, type Nested } from "../../api/array.js";
import type { DType } from "../../dtype/dtypes.js";
import { dtypeOfData, type TypedArray } from "../../dtype/elements.js";
import type { Scalar } from "../../dtype/scalars.js";
import { DTypeError, IndexError, show } from "../../errors.js";
import { sizeOf } from "../../layout/shape.js";
import { fromSource, readLists } from "../arrays/host-data.js";
import { spanOf } from "./selection.js";

/** An integer, or lists or typed arrays of them. */
export type HostIndices = Nested<number | bigint | TypedArray>;

/** A scalar, or lists or typed arrays of them. */
export type HostValues = Nested<Scalar | TypedArray>;

export const isList = (data: unknown): boolean =>
  Array.isArray(data) || dtypeOfData(data) !== undefined;

export function upload(operation: string, x: GpuArray, data: unknown, wanted?: DType): GpuArray {
  const { bytes, dtype, shape } = fromSource(operation, data, wanted);
  return x[INTERNALS].context.table(operation, bytes, dtype, shape);
}

export const uploadValues = (
  operation: string,
  x: GpuArray,
  values: unknown,
  dtype?: DType,
): GpuArray | undefined => (isList(values) ? upload(operation, x, values, dtype) : undefined);

/** The host can see these indices, so one that is out of range is no late error. */
export function uploadIndices(
  operation: string,
  x: GpuArray,
  indices: unknown,
  axis: unknown,
): GpuArray | undefined {
  if (!isList(indices) && typeof indices !== "number" && typeof indices !== "bigint") return;
  const { first, count } = spanOf(operation, x, axis);
  const length = sizeOf(x.shape.slice(first, first + count));
  for (const run of readLists(operation, indices).runs) {
    // A detached typed array is empty, but has no iterator.
    for (let i = 0; i < run.length; i++) checkIndex(operation, run[i], length);
  }
  return upload(operation, x, indices, length > 2 ** 31 ? "int64" : "int32");
}

function checkIndex(operation: string, index: Scalar, length: number): void {
  if (typeof index !== "bigint" && (typeof index !== "number" || !Number.isInteger(index))) {
    const wayOut = typeof index === "boolean" ? "compress selects by a mask" : "Round them first";
    throw new DTypeError(`${operation}: indices must be integers, not ${show(index)}. ${wayOut}.`);
  }
  if (index >= -length && index < length) return;
  throw new IndexError(`${operation}: index ${index} is outside an axis of length ${length}.`);
}
