import {
  average,
  corrcoef,
  cov,
  digamma,
  erfc,
  erfinv,
  nanargmax,
  nanmean,
  nanmin,
  nanprod,
  nanstd,
  nansum,
  nanToNum,
  type DType,
  type FloatDType,
  type GpuArray,
} from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const of: <D extends DType>(dtype: D) => GpuArray<D>;

test("reductions that ignore NaN have the dtypes of those that do not", () => {
  expectTypeOf(nansum(of("uint8")).dtype).toEqualTypeOf<"uint64">();
  expectTypeOf(nanprod(of("float16"), { dtype: "float32" }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(nanmean(of("int32")).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(nanmin(of("float16")).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(nanargmax(of("float64")).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(nanstd(of("complex128")).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(nanToNum(of("complex64")).dtype).toEqualTypeOf<"complex64">();
});

test("averages and covariances are inexact, and promote their second operand", () => {
  expectTypeOf(average(of("int8")).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(average(of("float16"), { weights: of("float64") }).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(
    average(of("float16"), { returned: true }).sumOfWeights.dtype,
  ).toEqualTypeOf<"float16">();
  expectTypeOf(cov(of("int32"), { aweights: of("float64") }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(cov(of("float32"), { y: of("complex64") }).dtype).toEqualTypeOf<"complex64">();
  expectTypeOf(corrcoef(of("uint8"), { dtype: "float64" }).dtype).toEqualTypeOf<"float64">();
});

test("they keep a generic float dtype", () => {
  const all = <D extends FloatDType>(x: GpuArray<D>): GpuArray<D>[] => [
    average(x),
    average(x, { weights: x }),
    cov(x),
    corrcoef(x, { y: x }),
    nansum(x),
    nanmean(x),
    nanstd(x),
    nanToNum(x),
    erfc(x),
    erfinv(x),
    digamma(x),
  ];
  expectTypeOf(all(of("float16"))).toEqualTypeOf<GpuArray<"float16">[]>();
});
