import type { Device, GpuArray } from "@gpuarray/core";
import { dct, fft, fftconvolve, fftfreq, fftshift, ifft2, irfft, rfftn } from "@gpuarray/fft";
import { expectTypeOf, test } from "vitest";

declare const device: Device;
declare const integers: GpuArray<"int64">;
declare const halves: GpuArray<"float16">;
declare const doubles: GpuArray<"float64">;
declare const complex: GpuArray<"complex64">;

test("parts keep their width, and integers and float16 compute in float32", () => {
  expectTypeOf(fft(integers)).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(rfftn(doubles)).toEqualTypeOf<GpuArray<"complex128">>();
  expectTypeOf(irfft(complex)).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(dct(halves)).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(dct(complex)).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(fftconvolve(integers, halves)).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(fftconvolve(complex, doubles)).toEqualTypeOf<GpuArray<"complex128">>();
});

test("shifts keep their dtype, and frequencies are float32 unless asked", () => {
  expectTypeOf(fftshift(integers)).toEqualTypeOf<GpuArray<"int64">>();
  expectTypeOf(fftfreq(device, 8)).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(fftfreq(device, 8, { dtype: "float64" })).toEqualTypeOf<GpuArray<"float64">>();
});

test("generic code keeps its dtype", () => {
  const spin = <D extends "complex64" | "complex128">(z: GpuArray<D>): GpuArray<D> =>
    ifft2(fft(z).mul(2));
  const smooth = <D extends "float32" | "float64">(x: GpuArray<D>): GpuArray<D> =>
    fftconvolve(dct(x), irfft(rfftn(x)).astype(x.dtype));
  expectTypeOf(spin(complex)).toEqualTypeOf<GpuArray<"complex64">>();
  expectTypeOf(smooth(doubles)).toEqualTypeOf<GpuArray<"float64">>();
});

test("options of the wrong form do not compile", () => {
  // @ts-expect-error -- one axis has n, not s
  fft(complex, { s: [8] });
  // @ts-expect-error -- there is no such norm
  fft(complex, { norm: "none" });
});
