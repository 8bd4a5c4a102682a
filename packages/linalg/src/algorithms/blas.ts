// The two BLAS routines that the blocked algorithms use, for arrays whose dtype is known only at run time.
import { blas, type GpuArray } from "@gpuarray/core";

export type Transpose = "none" | "transpose" | "conjugate";

interface TriangleOptions {
  readonly uplo: "lower" | "upper";
  readonly trans?: Transpose;
  readonly diag?: "unit" | "nonunit";
  readonly side?: "left" | "right";
  readonly out?: GpuArray;
}

interface ProductOptions {
  readonly transA?: Transpose;
  readonly transB?: Transpose;
  readonly alpha?: number;
  readonly beta?: number;
  readonly out?: GpuArray;
}

export const trsm = blas.trsm as (a: GpuArray, b: GpuArray, options: TriangleOptions) => GpuArray;

export const gemm = blas.gemm as (a: GpuArray, b: GpuArray, options: ProductOptions) => GpuArray;
