import type { Device, GpuArray, StridedData } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const device: Device;

/** As `@types/ndarray` declares it. */
interface NdArray<Data> {
  data: Data;
  shape: number[];
  stride: number[];
  offset: number;
  get(...at: number[]): number;
}
declare function ndarray<Data>(data: Data): NdArray<Data>;

test("strided data gives the dtype that its elements would", () => {
  expectTypeOf(device.array(ndarray(new Int16Array()))).toEqualTypeOf<GpuArray<"int16">>();
  expectTypeOf(device.array(ndarray([1, 2]))).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(device.array(ndarray([1]), { dtype: "int8" })).toEqualTypeOf<GpuArray<"int8">>();
  expectTypeOf(ndarray(["a"])).not.toExtend<StridedData>();
});
