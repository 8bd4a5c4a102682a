// The dtypes of results, worked out from the types of a call's arguments.
import type { DType } from "../dtype/dtypes.js";
import type { ComplexOf, Promote } from "../dtype/inference.js";
import type { Complex } from "../dtype/scalars.js";
import type { GpuArray } from "./array.js";

/** The common dtype of the arrays among some operands. Bool changes no other dtype. */
type OfArrays<Operands, D extends DType = "bool"> = Operands extends readonly []
  ? D
  : Operands extends readonly [infer First, ...infer Rest]
    ? OfArrays<Rest, First extends { readonly dtype: infer E extends DType } ? Promote<D, E> : D>
    : Operands extends readonly { readonly dtype: infer E extends DType }[]
      ? Promote<D, Promote<E, E>>
      : DType;

/** `D` once scalars of types `S` have joined it. */
type Beside<D extends DType, S> = [Extract<S, Complex>] extends [never]
  ? D extends "bool"
    ? [Extract<S, number>] extends [never]
      ? [Extract<S, bigint>] extends [never]
        ? D
        : "int64"
      : "float32"
    : D
  : ComplexOf<D>;

/** The dtype that a list of arrays and scalars is promoted to. */
export type CommonOf<Operands extends readonly unknown[]> = Beside<
  OfArrays<Operands>,
  Operands[number]
>;

/** The `out` array if one was given, else a new array of dtype `D`. */
export type Result<D extends DType, Out> = Out extends undefined ? GpuArray<D> : NoInfer<Out>;

/** Several results of one call. Disposing it disposes them all. */
export type Results<T> = Readonly<T> & Disposable & { dispose(): void };
