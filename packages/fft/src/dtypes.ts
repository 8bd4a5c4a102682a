import type { ComplexDType, DType, FloatDType, Promote } from "@gpuarray/core";

type Double = "float64" | "complex128";

/** The dtype that an array of `D` is computed in: its own, or float32 for integers and float16. */
export type Computed<D extends DType> =
  // The first test lets code that is generic over the four keep its `D`.
  [[D]] extends [infer Sure extends { 0: "float32" | "complex64" | Double }]
    ? Extract<Sure, unknown[]>[0]
    : D extends "complex64" | Double
      ? D
      : "float32";

/** The dtype of the transform of an array of `D`: complex64, unless its parts have 64 bits. */
export type Spectral<D extends DType> = Promote<D, "complex64">;

export const isComplex = (dtype: DType): boolean => dtype === "complex64" || dtype === "complex128";

const isDouble = (dtype: DType): boolean => dtype === "float64" || dtype === "complex128";

export const spectralOf = (dtype: DType): ComplexDType =>
  isDouble(dtype) ? "complex128" : "complex64";

export const partOf = (dtype: DType): FloatDType => (isDouble(dtype) ? "float64" : "float32");

export const computedOf = (dtype: DType): DType =>
  isComplex(dtype) ? spectralOf(dtype) : partOf(dtype);

export const partBytes = (dtype: DType): number => (isDouble(dtype) ? 8 : 4);
