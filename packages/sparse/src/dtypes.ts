import { isdtype, type ComplexDType, type DType, type FloatDType } from "@gpuarray/core";

/** Floats, real or complex. */
type Inexact = FloatDType | ComplexDType;

/** The dtype of a sum of `D`, as for dense arrays: its own, or 64 bits for integers and int32 for bool. */
export type Summed<D extends DType> =
  // The first test lets code that is generic over floats keep its `D`.
  [[D]] extends [infer Sure extends { 0: Inexact }]
    ? Extract<Sure, unknown[]>[0]
    : D extends Inexact
      ? D
      : D extends "bool"
        ? "int32"
        : D extends `uint${string}`
          ? "uint64"
          : "int64";

export function sumDType<D extends DType>(dtype: D): Summed<D>;
export function sumDType(dtype: DType): DType {
  if (!isdtype(dtype, "integral")) return dtype === "bool" ? "int32" : dtype;
  return isdtype(dtype, "signed integer") ? "int64" : "uint64";
}

const WIDER: Partial<Record<DType, DType>> = {
  bool: "int32",
  int8: "int32",
  int16: "int32",
  uint8: "uint32",
  uint16: "uint32",
  float16: "float32",
};

/** The dtype in which sums of `dtype` are kept, until they are complete. */
export const workingOf = (dtype: DType): DType => WIDER[dtype] ?? dtype;
