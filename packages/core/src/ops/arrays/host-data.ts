// Nested lists, typed arrays and strided views of them, to the bytes of an array and back.
import type { Nested } from "../../api/array.js";
import type { StridedData } from "../../api/device.js";
import { isComplex, isInexact, itemSize, type DType } from "../../dtype/dtypes.js";
import {
  decode,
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
import { checkLayout } from "../../layout/overlap.js";
import { checkShape, MAX_RANK, sizeOf, type Shape } from "../../layout/shape.js";
import { collapse, isContiguous, type Layout } from "../../layout/strides.js";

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

interface HostArray {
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
function fromLists(operation: string, data: unknown, wanted: DType | undefined): HostArray {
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

const isStrided = (data: unknown): data is StridedData<unknown> =>
  typeof data === "object" && data !== null && "data" in data && "stride" in data;

/** Fills `cells` with the elements that `layout` picks from `data`, in row-major order. */
function gather<Cells extends Record<number, unknown>>(
  data: ArrayLike<unknown>,
  layout: Layout,
  cells: Cells,
): Cells {
  if (layout.shape.includes(0)) return cells;
  const [{ shape, strides, offset }] = collapse([layout]);
  const target: Record<number, unknown> = cells;
  let count = 0;
  const visit = (start: number, axis: number): void => {
    for (let i = 0, at = start; i < shape[axis]; i++, at += strides[axis]) {
      if (axis === shape.length - 1) target[count++] = data[at];
      else visit(at, axis + 1);
    }
  };
  visit(offset, 0);
  return cells;
}

/** Strides of 0 can make a few cells stand for more elements than the heap can hold. */
const MOST_REPEATS = 2 ** 25;

function fromStrided(operation: string, source: StridedData<unknown>, wanted?: DType): HostArray {
  const own = dtypeOfData(source.data);
  if (!own && !Array.isArray(source.data)) {
    throw new ArgumentError(
      `${operation}: data must be a typed array or a list, not ${show(source.data)}.`,
    );
  }
  const data = source.data as TypedArray;
  const given = { shape: source.shape, strides: source.stride, offset: source.offset };
  const layout = checkLayout(operation, given, data.length);
  const { shape, offset } = layout;
  const size = sizeOf(shape);
  if (size > data.length + MOST_REPEATS) {
    throw new ShapeError(
      `${operation}: shape ${show(shape)} makes ${size} elements out of ${data.length} cells. ` +
        `Upload each once, and use broadcastTo.`,
    );
  }
  // Each cell is one element, so a complex dtype must not pair them up.
  if (!own || isComplex(wanted ?? own)) {
    const host = fromLists(operation, gather(data, layout, []), wanted);
    if (host.shape.length === 1) return { ...host, shape };
    throw new ArgumentError(`${operation}: data must be a flat list, not ${show(data)}.`);
  }
  // A detached buffer has no cells, and cannot be viewed.
  const cells =
    size > 0 && isContiguous(layout)
      ? data.subarray(offset, offset + size)
      : gather(data, layout, decode(new ArrayBuffer(size * itemSize(own)), own));
  return { ...fromSource(operation, cells, wanted ?? own), shape };
}

/** Anything that `array` takes, as row-major bytes. */
export function fromSource(operation: string, data: unknown, wanted?: DType): HostArray {
  if (isStrided(data)) return fromStrided(operation, data, wanted);
  const own = dtypeOfData(data);
  if (!own) return fromLists(operation, data, wanted);
  const dtype = wanted ?? own;
  const bytes = bytesOfData(operation, data as TypedArray, dtype);
  return { bytes, shape: [bytes.length / itemSize(dtype)], dtype };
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
