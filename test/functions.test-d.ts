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
  expectTypeOf(gpu.complex(of("int8"), 1).dtype).toEqualTypeOf<"complex64">();
  expectTypeOf(gpu.complex(of("float32"), of("float64")).dtype).toEqualTypeOf<"complex128">();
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

test("made arrays take their dtype from a model or an option", () => {
  const { device } = of("bool");
  expectTypeOf(gpu.zerosLike(of("int8")).dtype).toEqualTypeOf<"int8">();
  expectTypeOf(gpu.fullLike(of("int8"), 1, { dtype: "float16" }).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(gpu.logspace(device, 0, 1, 2).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.hanning(device, 2, { dtype: "float64" }).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(gpu.bitcast(of("float32"), "uint32").dtype).toEqualTypeOf<"uint32">();
  expectTypeOf(gpu.bitcast(value, "uint32")).toEqualTypeOf<Value<"uint32">>();
  const [x, y] = gpu.meshgrid(of("int8"), of("float32"), { sparse: true });
  expectTypeOf([x.dtype, y.dtype] as const).toEqualTypeOf<readonly ["int8", "float32"]>();
  expectTypeOf(gpu.broadcastArrays(x, y)[1].dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.unstack(gpu.rot90(gpu.diag(gpu.ravel(x))))[0].dtype).toEqualTypeOf<"int8">();
});

test("questions about dtypes have typed answers", () => {
  expectTypeOf(gpu.resultType("uint8", of("int8"), 1)).toEqualTypeOf<"int16">();
  expectTypeOf(gpu.finfo(of("complex128")).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(gpu.iinfo("int64").max).toEqualTypeOf<bigint>();
  expectTypeOf(gpu.iinfo(of("uint8")).max).toEqualTypeOf<number>();
  // @ts-expect-error: an integer has no epsilon.
  gpu.finfo("int8");
});

test("contractions promote, and trace widens as sum does", () => {
  const [a, b] = [of("uint8"), of("int8")];
  expectTypeOf(gpu.einsum("i,i,i", a, b, of("float16")).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(gpu.einsum("i,i", a, b, {}).dtype).toEqualTypeOf<"int16">();
  expectTypeOf(gpu.einsum("i,i", a, b, { dtype: "int32" }).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(gpu.einsum("i,i", a, b, { out: of("int64") }).dtype).toEqualTypeOf<"int64">();
  expectTypeOf(gpu.tensordot(a, b).dtype).toEqualTypeOf<"int16">();
  expectTypeOf(gpu.vecdot(gpu.cross(a, b), gpu.kron(a, a)).dtype).toEqualTypeOf<"int16">();
  expectTypeOf(gpu.trace(b).dtype).toEqualTypeOf<"int64">();
});

test("functions of samples are inexact, but for diff and convolve", () => {
  const [whole, half] = [of("int32"), of("float16")];
  expectTypeOf(gpu.diff(of("bool")).dtype).toEqualTypeOf<"bool">();
  expectTypeOf(gpu.diff(whole, { prepend: 0, append: half }).dtype).toEqualTypeOf<"float16">();
  expectTypeOf(gpu.convolve(whole, whole).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(gpu.gradient(whole, { axis: 0 }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.gradient(half)[0].dtype).toEqualTypeOf<"float16">();
  expectTypeOf(gpu.trapezoid(whole).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(gpu.trapezoid(half, { x: of("float64") }).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(gpu.interp(0.5, whole, of("complex64")).dtype).toEqualTypeOf<"complex64">();
});

test("generic code keeps its dtype", () => {
  const generic = <D extends gpu.FloatDType>(x: GpuArray<D>): GpuArray<D>[] => [
    ...[gpu.einsum("i,i", x, x), gpu.vecdot(x, x), gpu.trace(x), gpu.zerosLike(x)],
    ...[gpu.diff(x), gpu.gradient(x, { axis: 0 }), gpu.trapezoid(x), gpu.interp(x, x, x)],
  ];
  expectTypeOf(generic(of("float16"))[0].dtype).toEqualTypeOf<"float16">();
});
