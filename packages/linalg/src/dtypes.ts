import type { DType } from "@gpuarray/core";

type WorkingDType = "float32" | "float64" | "complex64" | "complex128";

/** The dtype that an array of `D` is computed in: its own, or float32 for integers and float16. */
export type Computed<D extends DType> =
  // The first test lets code that is generic over the four keep its `D`.
  [[D]] extends [infer Sure extends { 0: WorkingDType }]
    ? Extract<Sure, unknown[]>[0]
    : D extends WorkingDType
      ? D
      : "float32";

export const isComplex = (dtype: DType): boolean => dtype === "complex64" || dtype === "complex128";

export const isDouble = (dtype: DType): boolean => dtype === "float64" || dtype === "complex128";

export const realOf = (dtype: DType): DType => (isDouble(dtype) ? "float64" : "float32");

export function computedDType(...dtypes: DType[]): DType {
  if (dtypes.some(isComplex)) return dtypes.some(isDouble) ? "complex128" : "complex64";
  return dtypes.some(isDouble) ? "float64" : "float32";
}

export const bytesOf = (dtype: DType): number =>
  (isDouble(dtype) ? 8 : 4) * (isComplex(dtype) ? 2 : 1);

export interface Precision {
  readonly epsilon: number;
  /** Of the least normal number. */
  readonly leastExponent: number;
}

export const precisionOf = (dtype: DType): Precision =>
  isDouble(dtype)
    ? { epsilon: 2 ** -52, leastExponent: -1022 }
    : { epsilon: 2 ** -23, leastExponent: -126 };
