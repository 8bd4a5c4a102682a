import {
  argpartition,
  isin,
  median,
  nanmedian,
  partition,
  percentile,
  quantile,
  unique,
  uniqueAll,
  type DType,
  type FloatDType,
  type GpuArray,
} from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const of: <D extends DType>(dtype: D) => GpuArray<D>;

test("quantiles of integers are float32, unless the method picks an element", () => {
  expectTypeOf(median(of("int64")).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(nanmedian(of("float16"), { axis: [0, 1] }).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(quantile(of("uint8"), [0.5], { method: "hazen" }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(percentile(of("uint8"), 50, { method: "lower" }).dtype).toEqualTypeOf<"uint8">();
  expectTypeOf(quantile(of("int8"), 0, { out: of("float64") }).dtype).toEqualTypeOf<"float64">();
  // @ts-expect-error Complex numbers have no median.
  median(of("complex64"));
});

test("generic code keeps its float dtype", () => {
  const centre = <D extends FloatDType>(x: GpuArray<D>): GpuArray<D>[] => [
    median(x),
    quantile(x, 0.5),
    partition(x, 0),
  ];
  expectTypeOf(centre(of("float64"))[0].dtype).toEqualTypeOf<"float64">();
});

test("sets keep their dtype, and indices are int32 unless dtype says int64", async () => {
  const x = of("complex64");
  expectTypeOf((await unique(x)).dtype).toEqualTypeOf<"complex64">();
  expectTypeOf((await uniqueAll(x)).values.dtype).toEqualTypeOf<"complex64">();
  expectTypeOf((await uniqueAll(x)).inverseIndices.dtype).toEqualTypeOf<"int32">();
  expectTypeOf((await uniqueAll(x, { dtype: "int64" })).counts.dtype).toEqualTypeOf<"int64">();
  expectTypeOf(argpartition(x, [1, 2]).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(isin(x, [1, 2]).dtype).toEqualTypeOf<"bool">();
});
