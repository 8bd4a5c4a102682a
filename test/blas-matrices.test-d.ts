import { blas, type DType, type GpuArray } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const of: <D extends DType>(dtype: D) => GpuArray<D>;
const [half, z] = [of("float16"), of("complex64")];
const uplo = "lower";

test("level 3 and the solves keep the dtype", () => {
  expectTypeOf(blas.symm(half, half, { uplo, side: "right" })).toEqualTypeOf<GpuArray<"float16">>();
  expectTypeOf(blas.trmm(z, z, { uplo, diag: "unit" })).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(blas.herk(z, { uplo, beta: 1, out: z })).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(blas.syr2k(half, half, { uplo })).toEqualTypeOf<GpuArray<"float16">>();
  expectTypeOf(blas.trsm(z, z, { uplo, alpha: 2 })).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(blas.tbsv(half, half, { uplo, k: 2 })).toEqualTypeOf<GpuArray<"float16">>();
});

test("the extras keep the dtype", () => {
  expectTypeOf(blas.had(z, z)).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(blas.omatcopy(z, { trans: "conjugate" })).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(blas.im2col(half, { kernel: [3, 2] })).toEqualTypeOf<GpuArray<"float16">>();
  expectTypeOf(blas.col2im(half, { size: 8, kernel: 3 })).toEqualTypeOf<GpuArray<"float16">>();
  expectTypeOf(blas.convgemm(half, half, { stride: 2 })).toEqualTypeOf<GpuArray<"float16">>();
});

test("wrong calls do not compile", () => {
  // @ts-expect-error uplo is required
  blas.syrk(half, {});
  // @ts-expect-error a solve has no beta
  blas.trsm(z, z, { uplo, beta: 1 });
  // @ts-expect-error only a band has k
  blas.tpsv(z, z, { uplo, k: 1 });
  // @ts-expect-error BLAS takes no integers
  blas.convgemm(of("int32"), of("int32"));
});
