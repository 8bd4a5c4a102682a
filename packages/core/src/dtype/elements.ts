// Elements on the host: how JavaScript values and typed arrays map to each dtype's bytes.
import { getFloat16, setFloat16 } from "@petamoriken/float16";
import {
  isComplex,
  isInteger,
  itemSize,
  type ComplexDType,
  type DType,
  type FloatDType,
} from "./dtypes.js";
import { toNumber, type Complex, type Scalar } from "./scalars.js";

interface TypedArrays {
  bool: Uint8Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  float16: Float32Array;
  float32: Float32Array;
  float64: Float64Array;
  complex64: Float32Array;
  complex128: Float64Array;
}

/** The typed array that `data()` gives for a dtype. */
export type DataOf<D extends DType> = TypedArrays[D];

/** Any typed array that can fill a GpuArray. */
export type TypedArray = DataOf<DType> | Uint8ClampedArray;

/** The dtype that a typed array keeps on the device. */
export type DTypeOfData<T extends TypedArray> = T extends Uint8ClampedArray
  ? "uint8"
  : {
      [D in DType]: T extends TypedArrays[D] ? D : never;
    }[Exclude<DType, "bool" | "float16" | ComplexDType>];

/** One element of a dtype, on the host. */
export type ElementOf<D extends DType> = [[D]] extends [infer Sure extends { 0: FloatDType }]
  ? Sure extends unknown[]
    ? number
    : never // As `Kept` does, for a `D` that is a type parameter.
  : D extends "bool"
    ? boolean
    : D extends "int64" | "uint64"
      ? bigint
      : D extends ComplexDType
        ? Complex
        : number;

const CONSTRUCTORS: Readonly<
  Record<Exclude<DType, "float16">, new (buffer: ArrayBuffer) => TypedArray>
> = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

const DTYPE_BY_TAG: Readonly<Partial<Record<string, DType>>> = {
  Int8Array: "int8",
  Int16Array: "int16",
  Int32Array: "int32",
  BigInt64Array: "int64",
  Uint8Array: "uint8",
  Uint8ClampedArray: "uint8",
  Uint16Array: "uint16",
  Uint32Array: "uint32",
  BigUint64Array: "uint64",
  Float16Array: "float16",
  Float32Array: "float32",
  Float64Array: "float64",
};

/** The dtype of a typed array, from any realm; undefined for anything else. */
export function dtypeOfData(data: unknown): DType | undefined {
  if (!ArrayBuffer.isView(data)) return undefined;
  return DTYPE_BY_TAG[(data as TypedArray)[Symbol.toStringTag]];
}

/** The bytes of `values`, each of which must fit `dtype`. */
export function encode(values: ArrayLike<Scalar>, dtype: DType): Uint8Array {
  const buffer = new ArrayBuffer(values.length * itemSize(dtype));
  if (dtype === "float16") {
    const view = new DataView(buffer);
    for (let i = 0; i < values.length; i++)
      setFloat16(view, 2 * i, toNumber(values[i] as number, dtype), true);
    return new Uint8Array(buffer);
  }
  const cells: Record<number, number | bigint> = new CONSTRUCTORS[dtype](buffer);
  const isBig = isInteger(dtype) && itemSize(dtype) === 8;
  const step = isComplex(dtype) ? 2 : 1;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value === "object") {
      cells[2 * i] = value.re;
      cells[2 * i + 1] = value.im;
    } else {
      cells[step * i] = isBig ? BigInt(value) : toNumber(value, dtype);
    }
  }
  return new Uint8Array(buffer);
}

/** The typed array for the bytes of some elements. */
export function decode<D extends DType>(buffer: ArrayBuffer, dtype: D): DataOf<D> {
  const own: DType = dtype;
  if (own !== "float16") return new CONSTRUCTORS[own](buffer) as DataOf<D>;
  const view = new DataView(buffer);
  return new Float32Array(buffer.byteLength / 2).map((_, i) =>
    getFloat16(view, 2 * i, true),
  ) as DataOf<D>;
}

export function elementAt<D extends DType>(data: DataOf<D>, dtype: D, i: number): ElementOf<D> {
  if (isComplex(dtype)) return { re: data[2 * i], im: data[2 * i + 1] } as ElementOf<D>;
  return (dtype === "bool" ? data[i] !== 0 : data[i]) as ElementOf<D>;
}
