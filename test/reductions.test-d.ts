import {
  all,
  allclose,
  cdist,
  countNonzero,
  distance,
  elementwise,
  isclose,
  knn,
  logsumexp,
  maxAndArgmax,
  norm,
  prod,
  softmax,
  std,
  variance,
  type DType,
  type GpuArray,
} from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const of: <D extends DType>(dtype: D) => GpuArray<D>;
const x = of("float32");

test("products, counts and indices are integers", () => {
  expectTypeOf(prod(of("uint8")).dtype).toEqualTypeOf<"uint64">();
  expectTypeOf(countNonzero(x).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(countNonzero(x, { dtype: "int64" }).dtype).toEqualTypeOf<"int64">();
  expectTypeOf(maxAndArgmax(of("int8")).values.dtype).toEqualTypeOf<"int8">();
  expectTypeOf(maxAndArgmax(x, { axis: 0 }).indices.dtype).toEqualTypeOf<"int32">();
});

test("measures are real floats", () => {
  expectTypeOf(variance(of("complex128")).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(std(of("int64"), { ddof: 1 }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(norm(of("complex64"), { ord: 1 }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(logsumexp(of("float16")).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(softmax(of("int32")).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(norm(x, { out: of("float64") }).dtype).toEqualTypeOf<"float64">();
});

test("questions give bools, inside kernels too", () => {
  expectTypeOf(all(x).dtype).toEqualTypeOf<"bool">();
  expectTypeOf(allclose(x, 1).item()).resolves.toEqualTypeOf<boolean>();
  expectTypeOf(isclose(1, x, { rtol: 0 })).toEqualTypeOf<GpuArray<"bool">>();
  expectTypeOf(elementwise((a) => isclose(a, 1))(x).dtype).toEqualTypeOf<"bool">();
});

test("the metric decides the dtype of a distance", () => {
  const bytes = of("uint8");
  expectTypeOf(distance(bytes, bytes).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(distance(x, of("float64"), { metric: "dot" }).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(cdist(x, x, { metric: "unequalCount" }).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(knn(bytes, bytes, 1).values.dtype).toEqualTypeOf<"float32">();
  expectTypeOf(knn(x, x, 1, { dtype: "int64" }).indices.dtype).toEqualTypeOf<"int64">();
  // @ts-expect-error There is no such metric.
  distance(x, x, { metric: "l2" });
});
