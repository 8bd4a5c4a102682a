// Each dtype's name in a header, and its elements as the bytes of a file.
import type { DType, TypedArray } from "@gpuarray/core";
import { getFloat16, setFloat16 } from "@petamoriken/float16";

/** NumPy's letter for the kind, then the size in bytes; and what holds the elements' bits. */
const FORMATS: Readonly<Record<DType, [code: string, new (buffer: ArrayBuffer) => TypedArray]>> = {
  bool: ["b1", Uint8Array],
  int8: ["i1", Int8Array],
  int16: ["i2", Int16Array],
  int32: ["i4", Int32Array],
  int64: ["i8", BigInt64Array],
  uint8: ["u1", Uint8Array],
  uint16: ["u2", Uint16Array],
  uint32: ["u4", Uint32Array],
  uint64: ["u8", BigUint64Array],
  float16: ["f2", Uint16Array],
  float32: ["f4", Float32Array],
  float64: ["f8", Float64Array],
  complex64: ["c8", Float32Array],
  complex128: ["c16", Float64Array],
};

export const isDType = (name: string): name is DType => Object.hasOwn(FORMATS, name);

export const codeOf = (dtype: DType): string => FORMATS[dtype][0];

export const dtypeOfCode = (code: string): DType | undefined =>
  (Object.keys(FORMATS) as DType[]).find((dtype) => codeOf(dtype) === code);

export const itemSize = (dtype: DType): number => Number(codeOf(dtype).slice(1));

function swapBytes(bytes: Uint8Array, width: number): void {
  for (let start = 0; start < bytes.length; start += width) {
    for (let i = start, j = start + width - 1; i < j; i++, j--) {
      const byte = bytes[i];
      bytes[i] = bytes[j];
      bytes[j] = byte;
    }
  }
}

/** A file's elements, in the form that `device.array` takes. */
export function decodeElements(stored: Uint8Array, dtype: DType, isBigEndian: boolean): TypedArray {
  // The copy is aligned, and leaves the caller's bytes as they are.
  const bytes = new Uint8Array(stored);
  const cells = new FORMATS[dtype][1](bytes.buffer);
  if (isBigEndian) swapBytes(bytes, cells.BYTES_PER_ELEMENT);
  // NumPy takes any byte but 0 for true.
  if (dtype === "bool") return bytes.map((byte) => Math.min(byte, 1));
  if (dtype !== "float16") return cells;
  const view = new DataView(bytes.buffer);
  return new Float32Array(cells.length).map((_, i) => getFloat16(view, 2 * i, true));
}

/** What `data()` gave, as little-endian bytes. */
export function encodeElements(data: TypedArray, dtype: DType): Uint8Array {
  if (dtype !== "float16") return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const view = new DataView(new ArrayBuffer(2 * data.length));
  data.forEach((value, i) => setFloat16(view, 2 * i, Number(value), true));
  return new Uint8Array(view.buffer);
}
