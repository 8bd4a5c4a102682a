// Nested lists and typed arrays, to the bytes of an array and back.
import type { Nested } from "../../api/array.js";
import { isComplex, isInexact, type DType } from "../../dtype/dtypes.js";
import {
  dtypeOfData,
  elementAt,
  encode,
  type DataOf,
  type ElementOf,
  type TypedArray,
} from "../../dtype/elements.js";
import { promoteAll, realOf } from "../../dtype/promotion.js";
import { checkFits, defaultDType, isScalar, type Scalar } from "../../dtype/scalars.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { checkShape, MAX_RANK, sizeOf, type Shape } from "../../layout/shape.js";

function encodeChecked(
  operation: string,
  values: ArrayLike<Scalar> & Iterable<Scalar>,
  dtype: DType,
): Uint8Array {
  for (const value of values) checkFits(operation, value, dtype);
  return encode(values, dtype);
}

/** A typed array's elements in `dtype`. For a complex dtype it holds interleaved parts. */
export function bytesOfData(operation: string, data: TypedArray, dtype: DType): Uint8Array {
  if (isComplex(dtype) && data.length % 2 !== 0) {
    throw new ShapeError(
      `${operation}: ${dtype} needs pairs of parts, but there are ${data.length} numbers.`,
    );
  }
  const cell = realOf(dtype);
  if (dtypeOfData(data) !== cell)
    return isInexact(cell) ? encode(data, cell) : encodeChecked(operation, data, cell);
  // A detached buffer has no bytes, and cannot be viewed.
  return data.length === 0
    ? new Uint8Array()
    : new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

export interface HostArray {
  readonly bytes: Uint8Array;
  readonly shape: Shape;
  readonly dtype: DType;
}

function shapeOfLists(operation: string, data: unknown): Shape {
  const shape: number[] = [];
  for (let list = data; Array.isArray(list) && shape.length <= MAX_RANK; list = list[0])
    shape.push(list.length);
  return checkShape(operation, shape);
}

/** A scalar, or nested lists of them, as row-major bytes. */
export function fromLists(operation: string, data: unknown, wanted: DType | undefined): HostArray {
  const shape = shapeOfLists(operation, data);
  const values: Scalar[] = [];
  const dtypes = new Set<DType>();
  const visit = (item: unknown, axis: number): void => {
    if (Array.isArray(item) ? item.length !== shape[axis] : axis < shape.length) {
      throw new ShapeError(
        `${operation}: the lists are ragged. The first ones have shape ${show(shape)}, but ${show(item)} is at depth ${axis}.`,
      );
    }
    if (Array.isArray(item)) {
      for (const inner of item) visit(inner, axis + 1);
    } else if (isScalar(item)) {
      values.push(item);
      dtypes.add(defaultDType(item));
    } else {
      throw new ArgumentError(
        `${operation}: ${show(item)} is no element. Give a typed array, or lists of numbers, bigints, booleans or { re, im }.`,
      );
    }
  };
  visit(data, 0);
  const dtype = wanted ?? (dtypes.size > 0 ? promoteAll(operation, [...dtypes]) : "float32");
  return { bytes: encodeChecked(operation, values, dtype), shape, dtype };
}

export function toLists<D extends DType>(
  data: DataOf<D>,
  dtype: D,
  shape: Shape,
  start = 0,
): Nested<ElementOf<D>> {
  if (shape.length === 0) return elementAt(data, dtype, start);
  const inner = shape.slice(1);
  const step = sizeOf(inner);
  return Array.from({ length: shape[0] }, (_, i) => toLists(data, dtype, inner, start + i * step));
}
