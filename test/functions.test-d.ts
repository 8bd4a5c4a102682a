import * as gpu from "@gpuarray/core";
import type { DType, GpuArray, Value } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const of: <D extends DType>(dtype: D) => GpuArray<D>;
declare const value: Value;

test("elementwise functions follow their rules", () => {
  expectTypeOf(gpu.square(of("bool")).dtype).toEqualTypeOf<"int8">();
  expectTypeOf(gpu.reciprocal(of("int32")).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.floor(of("int64")).dtype).toEqualTypeOf<"int64">();
  expectTypeOf(gpu.round(of("float16"), { decimals: 1 }).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(gpu.imag(of("complex128")).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(gpu.angle(of("int8")).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.logicalOr(of("float32"), 1).dtype).toEqualTypeOf<"bool">();
  expectTypeOf(gpu.bitwiseAnd(of("int8"), of("uint8")).dtype).toEqualTypeOf<"int16">();
});

test("where ignores its condition, and clip an open end", () => {
  expectTypeOf(gpu.where(of("float64"), of("int8"), 0).dtype).toEqualTypeOf<"int8">();
  expectTypeOf(gpu.where(of("bool"), 1, 0).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.clip(of("uint8"), null, 9).dtype).toEqualTypeOf<"uint8">();
  expectTypeOf(gpu.clip(of("uint8"), of("float16"), 9).dtype).toEqualTypeOf<"float16">();
});

test("traced values stay traced", () => {
  expectTypeOf(gpu.where(value, value, 0)).toEqualTypeOf<Value>();
  expectTypeOf(gpu.clip(value, 0, null)).toEqualTypeOf<Value>();
  expectTypeOf(gpu.round(value, { decimals: 2 })).toEqualTypeOf<Value>();
  expectTypeOf(gpu.isnan(value)).toEqualTypeOf<Value<"bool">>();
});

test("joining and products promote, and rearranging keeps the dtype", () => {
  const list: GpuArray<"int16">[] = [];
  expectTypeOf(gpu.concatenate([of("int8"), of("uint16")]).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(gpu.stack(list).dtype).toEqualTypeOf<"int16">();
  expectTypeOf(gpu.stack(list, { out: of("float32") }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.outer(of("float64"), of("complex64")).dtype).toEqualTypeOf<"complex128">();
  expectTypeOf(gpu.convolve2d(of("uint8"), of("float32")).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.split(of("int8"), 2)[0].dtype).toEqualTypeOf<"int8">();
  expectTypeOf(gpu.triu(gpu.pad(of("bool"), 1)).dtype).toEqualTypeOf<"bool">();
});
