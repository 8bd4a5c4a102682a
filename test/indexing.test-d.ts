import {
  addAt,
  argsort,
  bincount,
  compress,
  cumprod,
  cumsum,
  digitize,
  histogram,
  histogram2d,
  maximumAt,
  nonzero,
  put,
  putAlongAxis,
  searchsorted,
  sort,
  take,
  takeAlongAxis,
  topk,
  type DType,
  type GpuArray,
} from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const of: <D extends DType>(dtype: D) => GpuArray<D>;
const [x, indices] = [of("float16"), of("uint8")];

test("selections keep the dtype of their source, and take only integer indices", async () => {
  expectTypeOf(take(x, indices).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(takeAlongAxis(x, indices, { out: of("float32") }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(put(x, indices, 1).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(addAt(x, indices, of("float32")).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(maximumAt(x, indices, 1).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(putAlongAxis(x, indices, 1).dtype).toEqualTypeOf<"float16">();
  expectTypeOf((await compress(of("bool"), x)).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(sort(x).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(topk(x, 1).values.dtype).toEqualTypeOf<"float16">();
  // @ts-expect-error Floats are no indices.
  take(x, x);
});

test("lists may stand for arrays", async () => {
  expectTypeOf(take(x, [[0, 1]]).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(put(x, Int32Array.of(0), [1.5]).dtype).toEqualTypeOf<"float16">();
  expectTypeOf((await compress([true], x)).dtype).toEqualTypeOf<"float16">();
  // @ts-expect-error A mask is for compress.
  take(x, [true]);
});

test("indices are int32 unless dtype says int64", async () => {
  expectTypeOf(argsort(x).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(topk(x, 1, { dtype: "int64" }).indices.dtype).toEqualTypeOf<"int64">();
  expectTypeOf(searchsorted(x, 1, { dtype: "int64" }).dtype).toEqualTypeOf<"int64">();
  expectTypeOf(digitize(x, [0, 1]).dtype).toEqualTypeOf<"int32">();
  expectTypeOf((await nonzero(x))[0].dtype).toEqualTypeOf<"int32">();
});

test("totals have the dtype of a sum", async () => {
  expectTypeOf(cumsum(of("bool")).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(cumprod(indices).dtype).toEqualTypeOf<"uint64">();
  expectTypeOf(cumsum(x, { dtype: "float32" }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf((await bincount(indices)).dtype).toEqualTypeOf<"int32">();
  expectTypeOf((await bincount(indices, { weights: x })).dtype).toEqualTypeOf<"float16">();
});

test("a histogram's counts are a sum or a density, and its edges are floats unless given", () => {
  const [wide, weights] = [of("float64"), of("int8")];
  expectTypeOf(histogram(x).counts.dtype).toEqualTypeOf<"int32">();
  expectTypeOf(histogram(x, { weights }).counts.dtype).toEqualTypeOf<"int64">();
  expectTypeOf(histogram(x, { dtype: "uint32" }).counts.dtype).toEqualTypeOf<"uint32">();
  expectTypeOf(histogram(x, { weights, density: true }).counts.dtype).toEqualTypeOf<"float32">();
  expectTypeOf(histogram(wide, { density: true }).counts.dtype).toEqualTypeOf<"float64">();
  expectTypeOf(histogram(x, { bins: [0, 1] }).edges.dtype).toEqualTypeOf<"float32">();
  expectTypeOf(histogram(x, { bins: indices }).edges.dtype).toEqualTypeOf<"uint8">();

  const plane = histogram2d(wide, x, { bins: [4, indices], density: true });
  expectTypeOf(plane.counts.dtype).toEqualTypeOf<"float64">();
  expectTypeOf(plane.xEdges.dtype).toEqualTypeOf<"float64">();
  expectTypeOf(plane.yEdges.dtype).toEqualTypeOf<"uint8">();
});
