// From any view to its elements on the host.
import type { GpuArray, Nested } from "../api/array.js";
import type { DType } from "../dtype/dtypes.js";
import { decode, elementAt, type ElementOf } from "../dtype/elements.js";
import { OutOfMemoryError, ShapeError, show } from "../errors.js";
import type { Shape } from "../layout/shape.js";
import { isContiguous } from "../layout/strides.js";
import { copy } from "../ops/arrays/copying.js";
import { toLists } from "../ops/arrays/host-data.js";
import type { ArrayHandle } from "../runtime/memory.js";

/** What a read needs from a device. */
export interface Reader {
  checkNotRecording(operation: string, work: string): void;
  /** The bytes of a contiguous array. */
  read(operation: string, array: ArrayHandle): Promise<ArrayBuffer>;
}

type Readable<D extends DType = DType> = GpuArray<D> &
  ArrayHandle<D> & { readonly context: Reader };

type Convert<T> = (bytes: ArrayBuffer) => T;

/** Lists much larger than this would exhaust the JavaScript heap, which ends the process. */
const MOST_LIST_ITEMS = 2 ** 25;

/** The elements and inner lists that nested lists of this shape hold. */
const listItemsOf = (shape: Shape): number =>
  shape.reduceRight((inner, length) => length * (inner + 1), 0);

function bytesOf(operation: string, x: Readable): Promise<ArrayBuffer> {
  if (isContiguous(x)) return x.context.read(operation, x);
  const packed = copy(operation, x);
  try {
    return x.context.read(operation, packed);
  } finally {
    packed.dispose();
  }
}

/** Queues the read before its first `await`, so that it sees the array as it is now. */
async function readNow<T>(operation: string, x: Readable, convert: Convert<T>): Promise<T> {
  try {
    return convert(await bytesOf(operation, x));
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new OutOfMemoryError(
      `${operation}: JavaScript has no room for a ${x.dtype} array of shape ${show(x.shape)} ` +
        `(${cause.message}). Read it in slices.`,
      { cause },
    );
  }
}

/** Inside `record` it throws, because nothing there could await a rejection. */
export function read<T>(operation: string, x: Readable, convert: Convert<T>): Promise<T> {
  x.context.checkNotRecording(operation, "a read");
  return readNow(operation, x, convert);
}

export function readLists<D extends DType>(x: Readable<D>): Promise<Nested<ElementOf<D>>> {
  const { dtype, shape } = x;
  if (listItemsOf(shape) <= MOST_LIST_ITEMS)
    return read("toArray", x, (bytes) => toLists(decode(bytes, dtype), dtype, shape));
  return Promise.reject(
    new ShapeError(
      `toArray: lists of shape ${show(shape)} would hold over ${MOST_LIST_ITEMS} items. ` +
        `Use data, which gives a typed array, or read a slice.`,
    ),
  );
}

export function readItem<D extends DType>(x: Readable<D>): Promise<ElementOf<D>> {
  const { dtype, shape, size } = x;
  if (size === 1) return read("item", x, (bytes) => elementAt(decode(bytes, dtype), dtype, 0));
  return Promise.reject(
    new ShapeError(`item: shape ${show(shape)} is not one element. Use toArray or data.`),
  );
}
