// One array in a .npy file.
import {
  DTypeError,
  UnsupportedError,
  type Device,
  type DType,
  type GpuArray,
} from "@gpuarray/core";
import {
  checkArray,
  checkBytes,
  checkDevice,
  checkDType,
  withDefaults,
  type Bytes,
} from "./arguments.js";
import { decodeElements, encodeElements } from "./elements.js";
import { composeHeader, joined, parseHeader } from "./header.js";
import { inHostMemory } from "./host-memory.js";

/** The options of `load`. */
export interface LoadOptions {
  /** Rounds float64 to float32 and complex128 to complex64, for devices that lack the former. */
  readonly narrow?: boolean;
}

const NARROWER: Readonly<Partial<Record<DType, DType>>> = {
  float64: "float32",
  complex128: "complex64",
};

export async function upload(
  operation: string,
  device: Device,
  file: Uint8Array,
  narrow: boolean,
  expected: DType | undefined,
): Promise<GpuArray> {
  const {
    dtype: stored,
    shape,
    order,
    isBigEndian,
    start,
    end,
  } = parseHeader(operation, file, file.length);
  const dtype = narrow ? (NARROWER[stored] ?? stored) : stored;
  if (expected !== undefined && dtype !== expected) {
    const advice =
      NARROWER[dtype] === expected
        ? "Pass { narrow: true }"
        : `Load it as ${dtype}, and call astype`;
    throw new DTypeError(`${operation}: the file gives ${dtype}, not ${expected}. ${advice}.`);
  }
  if (!device.info.dtypes.includes(dtype)) {
    throw new UnsupportedError(
      `${operation}: this device has no ${dtype}. Pass { narrow: true }, or open it with { float64: softwareFloat64 }.`,
    );
  }
  return inHostMemory(operation, () => {
    const data = decodeElements(file.subarray(start, end), stored, isBigEndian);
    return device.array(data, { dtype, shape, order });
  });
}

function isRowMajor({ shape, strides, size }: GpuArray): boolean {
  let step = size;
  return shape.every((length, axis) => strides[axis] === (step /= length) || length === 1);
}

/** Begins its read before it first waits, so that the file holds the array as it was at the call. */
export async function download(
  operation: string,
  array: GpuArray,
): Promise<Uint8Array<ArrayBuffer>> {
  checkArray(operation, array);
  const { dtype, shape, size } = array;
  const order = size > 0 && !isRowMajor(array) && isRowMajor(array.T) ? "F" : "C";
  const data = await (order === "F" ? array.T : array).data();
  return inHostMemory(operation, () =>
    joined(composeHeader({ dtype, shape, order }), encodeElements(data, dtype)),
  );
}

/** The array in a .npy file, which must have `dtype`, after any narrowing. Nothing is cast. */
export function load<D extends DType>(
  device: Device,
  bytes: Bytes,
  options: LoadOptions & { readonly dtype: D },
): Promise<GpuArray<D>>;
/** The array in a .npy file, with the file's dtype, shape and order. */
export function load(device: Device, bytes: Bytes, options?: LoadOptions): Promise<GpuArray>;
export async function load(
  device: Device,
  bytes: Bytes,
  options?: LoadOptions & { readonly dtype?: DType },
): Promise<GpuArray> {
  checkDevice("load", device);
  const { narrow } = withDefaults("load", options, { narrow: false, dtype: undefined });
  if (options?.dtype !== undefined) checkDType("load", options.dtype);
  return upload("load", device, checkBytes("load", bytes), narrow, options?.dtype);
}

/** The bytes of a .npy file that holds an array or a view as it is now. */
export const save = (array: GpuArray): Promise<Uint8Array<ArrayBuffer>> => download("save", array);
