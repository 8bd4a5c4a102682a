import { jit, type Device, type GpuArray } from "@gpuarray/core";
import {
  cg,
  csr,
  fromCoo,
  fromDense,
  gmres,
  type CsrMatrix,
  type Solution,
} from "@gpuarray/sparse";
import { loadNpz } from "@gpuarray/sparse/npz";
import { expectTypeOf, test } from "vitest";

declare const gpu: Device;
declare const bytes: Uint8Array;
declare const integers: GpuArray<"int16">;
declare const floats: GpuArray<"float32">;
declare const complex: GpuArray<"complex64">;
declare const a: CsrMatrix<"float64">;

const shape = [2, 2];

test("a matrix has the dtype of its values", async () => {
  const counts = csr({ data: integers, indices: integers, indptr: integers, shape });
  expectTypeOf(counts.transpose()).toEqualTypeOf<CsrMatrix<"int16">>();
  expectTypeOf(counts.diagonal()).toEqualTypeOf<GpuArray<"int16">>();
  expectTypeOf(counts.sum({ axis: 0 })).toEqualTypeOf<GpuArray<"int64">>();
  expectTypeOf(counts.withData(floats).toDense()).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(await fromDense(complex)).toEqualTypeOf<CsrMatrix<"complex64">>();
  expectTypeOf(await loadNpz(gpu, bytes, { dtype: "float64" })).toEqualTypeOf(a);
  expectTypeOf(await loadNpz(gpu, bytes)).toEqualTypeOf<CsrMatrix>();
  // @ts-expect-error -- rows are integers
  await fromCoo(floats, integers, floats, { shape });
});

test("a product has the common dtype, or is out", () => {
  expectTypeOf(a.matmul(complex)).toEqualTypeOf<GpuArray<"complex128">>();
  expectTypeOf(a.matmul(integers, { out: floats })).toEqualTypeOf(floats);
  expectTypeOf(jit((m: typeof a) => m.transpose())(a)).toEqualTypeOf(a);
});

test("a solution has the wider dtype, and at least float32", async () => {
  expectTypeOf(await cg(a, floats)).toEqualTypeOf<Solution<"float64">>();
  expectTypeOf(await gmres(integers, integers)).toEqualTypeOf<Solution<"float32">>();
  const found = await gmres((x) => (expectTypeOf(x).toEqualTypeOf(complex), x), complex, {
    preconditioner: (r) => (expectTypeOf(r).toEqualTypeOf(complex), r),
  });
  expectTypeOf(found.x).toEqualTypeOf(complex);
  // @ts-expect-error -- only gmres restarts
  await cg(a, floats, { restart: 5 });
});

test("generic code keeps its dtype", async () => {
  const smooth = async <D extends "float32" | "float64" | "complex64">(
    m: CsrMatrix<D>,
    b: GpuArray<D>,
  ): Promise<GpuArray<D>[]> => {
    const preconditioner = (r: GpuArray<D>) => r.div(m.diagonal());
    return [m.matmul(b), m.sum(), (await cg(m, b, { preconditioner })).x];
  };
  expectTypeOf(await smooth(a, a.data)).toEqualTypeOf<GpuArray<"float64">[]>();
});
