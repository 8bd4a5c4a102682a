import { blas, type DType, type GpuArray } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const of: <D extends DType>(dtype: D) => GpuArray<D>;
const [x, z] = [of("float16"), of("complex128")];

test("results keep the operands' dtype", () => {
  expectTypeOf(blas.dotc(z, z)).toEqualTypeOf<GpuArray<"complex128">>();
  expectTypeOf(blas.sbmv(x, x, { uplo: "upper", k: 1 })).toEqualTypeOf<GpuArray<"float16">>();
  expectTypeOf(blas.tpmv(z, z, { uplo: "lower", diag: "unit" })).toEqualTypeOf<typeof z>();
  expectTypeOf(blas.her2(z, z, { uplo: "lower", out: z })).toEqualTypeOf<typeof z>();
  expectTypeOf(blas.gemvBatch([x], [x], { out: [x] })).toEqualTypeOf<readonly (typeof x)[]>();
  expectTypeOf(blas.rotmg(x, x, x, x).param).toEqualTypeOf<typeof x>();
});

test("norms and cosines are real, and indices are integers", () => {
  expectTypeOf(blas.nrm2(z)).toEqualTypeOf<GpuArray<"float64">>();
  expectTypeOf(blas.asum(x)).toEqualTypeOf<GpuArray<"float16">>();
  expectTypeOf(blas.rotg(z, z).c).toEqualTypeOf<GpuArray<"float64">>();
  expectTypeOf(blas.rotg(x, x).z).toEqualTypeOf<typeof x>();
  expectTypeOf(blas.rotg(z, z)).not.toHaveProperty("z");
  expectTypeOf(blas.iamax(z)).toEqualTypeOf<GpuArray<"int32">>();
  expectTypeOf(blas.iamin(x, { dtype: "int64" })).toEqualTypeOf<GpuArray<"int64">>();
});

test("calls that would throw do not compile", () => {
  // @ts-expect-error Complex vectors need geru or gerc.
  blas.ger(z, z, { out: z });
  // @ts-expect-error uplo has no default.
  blas.symv(x, x, {});
  // @ts-expect-error An update needs out.
  blas.syr(x, { uplo: "upper" });
  // @ts-expect-error Triangular products take no factors.
  blas.trmv(x, x, { uplo: "upper", alpha: 2 });
});
