// The rules of promotion.ts once more, for the type checker. A type test keeps the two in step.
import type { ComplexDType, DType, FloatDType, SignedDType, UnsignedDType } from "./dtypes.js";

/** The last member of an ordered list that is among `D`. */
type Last<Order, D> = Order extends [...infer Rest, infer Top]
  ? Top extends D
    ? Top
    : Last<Rest, D>
  : never;

interface SignedAbove {
  uint8: "int16";
  uint16: "int32";
  uint32: "int64";
  uint64: never;
}

type Unsigned = ["bool", "uint8", "uint16", "uint32", "uint64"];
type Signed = ["int8", "int16", "int32", "int64"];
type Inexact = ["float16", "float32", "float64", "complex64", "complex128"];

/** The dtype that holds every member of the union `D`. */
type Common<D> = "float64" | "complex64" extends D
  ? "complex128"
  : [Extract<D, FloatDType | ComplexDType>] extends [never]
    ? [Extract<D, SignedDType>] extends [never]
      ? Last<Unsigned, D>
      : "uint64" extends D
        ? never
        : Last<Signed, D | SignedAbove[Extract<D, UnsignedDType>]>
    : Last<Inexact, D>;

/** The dtype of an operation on arrays of dtypes `A` and `B`. */
export type Promote<A extends DType, B extends DType> = A extends DType
  ? B extends DType
    ? Extract<Common<A | B>, DType>
    : never
  : never;

/** The dtype of a quotient, mean or maths function of `D`. */
export type InexactOf<D extends DType> = D extends FloatDType | ComplexDType ? D : "float32";

/** The dtype of the parts of a complex `D`; other dtypes are their own. */
export type RealOf<D extends DType> = D extends "complex64"
  ? "float32"
  : D extends "complex128"
    ? "float64"
    : D;

/** The smallest complex dtype that holds `D`. */
export type ComplexOf<D extends DType> = D extends "float64" | "complex128"
  ? "complex128"
  : "complex64";

/** The dtype of a sum or product of `D`. */
export type SumOf<D extends DType> = D extends "bool"
  ? "int32"
  : D extends SignedDType
    ? "int64"
    : D extends UnsignedDType
      ? "uint64"
      : D;

/** The dtype of an operation that bool lacks, such as a power or a shift. */
export type NumericOf<D extends DType> = D extends "bool" ? "int8" : D;
