import {
  kernel,
  rawKernel,
  type Device,
  type GpuArray,
  type KernelArray,
  type Value,
} from "@gpuarray/core";
import { expectTypeOf, test } from "vitest";

declare const device: Device;
declare const floats: GpuArray<"float32">;
declare const ints: GpuArray<"int32">;

const params = {
  x: { dtype: "float32", rank: 2 },
  counts: { dtype: "int32", access: "readwrite" },
  alpha: "float32",
  seed: "uint64",
} as const;

test("a body's arguments follow its parameters", () => {
  kernel({
    name: "typed",
    params,
    body(k, { x, counts, alpha }) {
      expectTypeOf(x.get([k.thread, 0])).toEqualTypeOf<Value<"float32">>();
      expectTypeOf(counts.atomicAdd(0, 1)).toEqualTypeOf<Value<"int32">>();
      expectTypeOf(alpha).toEqualTypeOf<Value<"float32">>();
      expectTypeOf(k.variable(0, "uint8").get()).toEqualTypeOf<Value<"uint8">>();
      expectTypeOf(k.shared("float16", [2, 2])).toExtend<KernelArray<"float16">>();
      // @ts-expect-error x is read-only.
      expectTypeOf(x.set);
      // @ts-expect-error x has two axes.
      x.get(0);
      // @ts-expect-error So has this.
      k.shared("int32", [2, 2]).get([0, 0, 0]);
    },
  });
});

test("a group's result has the form of its operand", () => {
  kernel({
    name: "typed",
    params,
    body(k, { alpha }) {
      expectTypeOf(k.groupReduce(alpha, (a, b) => a.add(b))).toEqualTypeOf<Value<"float32">>();
      const { total } = k.groupScan([alpha, k.thread], ([a, i], [b]) => [a.add(b), i], [0, 0]);
      expectTypeOf(total).toEqualTypeOf<readonly [Value<"float32">, Value]>();
    },
  });
});

test("launch takes exactly the parameters", () => {
  const compiled = device.compile(kernel({ name: "typed", params, body() {} }));
  const args = { x: floats, counts: ints, alpha: 2, seed: 1n };
  compiled.launch(args, compiled.schedule(floats.shape));
  compiled.launch({ ...args, seed: 1 }, { groups: [2, 2], groupSize: 64 });
  // @ts-expect-error counts is int32.
  compiled.launch({ ...args, counts: floats }, { groups: 1 });
  // @ts-expect-error alpha is a scalar.
  compiled.launch({ ...args, alpha: floats }, { groups: 1 });
  // @ts-expect-error Only a 64-bit integer takes a bigint.
  compiled.launch({ ...args, alpha: 1n }, { groups: 1 });
  // @ts-expect-error seed is missing.
  compiled.launch({ x: floats, counts: ints, alpha: 2 }, { groups: 1 });
  // @ts-expect-error There is no beta.
  compiled.launch({ ...args, beta: 1 }, { groups: 1 });
});

test("a raw kernel is typed alike, and alone has atomic access", () => {
  const total = { dtype: "int32", access: "atomic" } as const;
  const compiled = device.compile(
    rawKernel({ name: "raw", params: { total }, source: { cuda: "" } }),
  );
  compiled.launch({ total: ints }, { groups: 1 });
  // @ts-expect-error total is int32.
  compiled.launch({ total: floats }, { groups: 1 });
  // @ts-expect-error Any array that a traced kernel may change has atomics.
  kernel({ name: "traced", params: { total }, body() {} });
});
