import type { GpuArray, RealOf } from "@gpuarray/core";
import {
  cholesky,
  eigh,
  inv,
  lstsq,
  luFactor,
  luSolve,
  qr,
  slogdet,
  solve,
  solveTriangular,
  svd,
} from "@gpuarray/linalg";
import { expectTypeOf, test } from "vitest";

declare const integers: GpuArray<"int64">;
declare const halves: GpuArray<"float16">;
declare const doubles: GpuArray<"float64">;
declare const complex: GpuArray<"complex64">;

test("integers and float16 compute in float32, and a system in the wider of its dtypes", () => {
  expectTypeOf(inv(integers)).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(solve(integers, halves)).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(luSolve(luFactor(doubles), complex)).toEqualTypeOf<GpuArray<"complex128">>();
  expectTypeOf(lstsq(complex, doubles).s).toEqualTypeOf<GpuArray<"float64">>();
});

test("eigenvalues, singular values and logarithms are real", () => {
  expectTypeOf(eigh(complex).eigenvalues).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(svd(complex).vh).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(slogdet(complex).logabsdet).toEqualTypeOf<GpuArray<"float32">>();
});

test("generic code keeps its dtype", () => {
  const whiten = <D extends "float32" | "float64" | "complex64">(
    a: GpuArray<D>,
    x: GpuArray<D>,
  ): [GpuArray<D>, GpuArray<RealOf<D>>] => [
    solveTriangular(cholesky(a), x, { upper: false }),
    eigh(a).eigenvalues,
  ];
  expectTypeOf(whiten(doubles, doubles)[0]).toEqualTypeOf<GpuArray<"float64">>();
});

test("what a call lacks does not compile", () => {
  // @ts-expect-error -- this mode has no q
  void qr(doubles, { mode: "r" }).q;
  // @ts-expect-error -- it must be told which triangle to read
  solveTriangular(doubles, doubles, {});
});
