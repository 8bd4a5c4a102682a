import { format, type Device, type GpuArray } from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const device: Device;
const random = device.random({ seed: 1n });

test("draws have the dtype asked for, or their default", () => {
  expectTypeOf(random.uniform(3)).toEqualTypeOf<GpuArray<"float32">>();
  expectTypeOf(random.normal([2, 3], { dtype: "float16" })).toEqualTypeOf<GpuArray<"float16">>();
  expectTypeOf(random.integers(3, { high: 6 })).toEqualTypeOf<GpuArray<"int32">>();
  expectTypeOf(random.integers(3, { high: 6n, dtype: "uint64" })).toEqualTypeOf<
    GpuArray<"uint64">
  >();
  expectTypeOf(random.permutation(3)).toEqualTypeOf<GpuArray<"int32">>();
  expectTypeOf(format(random.uniform(3))).toEqualTypeOf<Promise<string>>();
});

test("a distribution takes only its own kind of dtype", () => {
  // @ts-expect-error Uniform numbers are floats.
  random.uniform(3, { dtype: "int32" });
  // @ts-expect-error Integers are not.
  random.integers(3, { high: 6, dtype: "float32" });
  // @ts-expect-error Integers have no default range.
  random.integers(3, {});
});
