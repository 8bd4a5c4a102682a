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

test("counts are integers, and picks have the dtype of what they are picked from", () => {
  expectTypeOf(random.exponential(3).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(random.gamma(3, { alpha: 2, dtype: "float64" }).dtype).toEqualTypeOf<"float64">();
  expectTypeOf(random.beta(3, { a: 1, b: 2 }).dtype).toEqualTypeOf<"float32">();
  expectTypeOf(random.poisson(3).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(
    random.binomial(3, { n: 9n, p: 0.5, dtype: "int64" }).dtype,
  ).toEqualTypeOf<"int64">();
  expectTypeOf(random.choice(3, { a: 5, p: random.uniform(5) }).dtype).toEqualTypeOf<"int32">();
  expectTypeOf(random.choice(3, { a: random.uniform(5) }).dtype).toEqualTypeOf<"float32">();
  // @ts-expect-error A gamma has no default alpha.
  random.gamma(3, { scale: 2 });
});
