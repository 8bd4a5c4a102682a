import {
  arctan2,
  floorDivide,
  gamma,
  nextafter,
  remainder,
  sin,
  type DType,
  type GpuArray,
} from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const of: <D extends DType>(dtype: D) => GpuArray<D>;

test("maths functions keep an inexact dtype, and turn integers into float32", () => {
  expectTypeOf(sin(of("complex128")).dtype).toEqualTypeOf<"complex128">();
  expectTypeOf(gamma(of("int64")).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(arctan2(of("int8"), of("float64")).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(nextafter(of("float16"), 1).dtype).toEqualTypeOf<"float16">();
});

test("division to a whole quotient keeps integers", () => {
  expectTypeOf(remainder(of("int32"), 3).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(floorDivide(of("uint8"), of("int8")).dtype).toEqualTypeOf<"int16">();
  expectTypeOf(floorDivide(of("bool"), of("bool")).dtype).toEqualTypeOf<"int8">();
});
