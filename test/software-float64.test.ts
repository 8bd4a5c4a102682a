// The option itself. The conformance suite checks the arithmetic, on every device that lacks float64.
import {
  ArgumentError,
  elementwise,
  gamma,
  jit,
  kernel,
  rawKernel,
  softwareFloat64,
  UnsupportedError,
} from "@gpuarray/core";
import { createDevice } from "@gpuarray/core/backend";
import { defineConformanceTests } from "@gpuarray/core/conformance";
import { cases } from "@gpuarray/cli/cases";
import * as cpu from "@gpuarray/cpu";
import { afterAll, describe, expect, test } from "vitest";
import { DESCRIPTION, JavaScriptBackend } from "../packages/cpu/src/backend.js";
import { describeOn, testConformance } from "./backends.js";

const SOFTWARE = { float64: softwareFloat64 };

test("a device with float64 of its own ignores it, and no other value is taken", async () => {
  using device = await cpu.openDevice(SOFTWARE);
  expect(device.info.features.softwareFloat64).toBe(false);
  for (const float64 of [true, "software", null])
    await expect(cpu.openDevice({ float64 })).rejects.toThrow(ArgumentError);
});

// JavaScript compiles quickly. The maths and the factors have enough operations for state machines.
describe.for([
  ["no calls", false, /^float64: arithmetic equals/],
  ["calls", true, /^(maths: gamma gives.*float64|linalg: (LU|Cholesky).*small, complex128)/],
])("on a target with %s", ([, calls, filter]) => {
  const target = { ...DESCRIPTION.target, float64: false, calls, atomics: [] };
  const description = { ...DESCRIPTION, target };
  const open = async (options) =>
    createDevice(Object.assign(new JavaScriptBackend(), { description }), {
      ...options,
      ...SOFTWARE,
    });
  defineConformanceTests({ test, afterAll }, open, { tier: "full", filter, cases });
});

testConformance("webgpu", {
  tier: "full",
  filter: /^(reductions: sum, mean.*float64|matmul: sums.*complex128)/,
  ...SOFTWARE,
});

describeOn("webgpu", ({ openDevice }) => {
  const writing = (dtype) => ({ out: { dtype, access: "readwrite" } });
  const sourceOf = (device, dtype, formula) =>
    device.compile(
      kernel({
        name: "one",
        params: writing(dtype),
        body: (_, { out }) => out.set(0, formula(out.get(0))),
      }),
    ).source;

  test("without it, the error names it", async () => {
    using device = await openDevice();
    expect(device.info.features.softwareFloat64).toBe(false);
    expect(() => device.zeros(1, { dtype: "complex128" })).toThrow(
      /no complex128.*\{ float64: softwareFloat64 \}/,
    );
  });

  test("each operation is printed once, and other kernels do not change", async () => {
    using plain = await openDevice();
    using device = await openDevice(SOFTWARE);
    expect(device.info.features.softwareFloat64).toBe(true);
    const source = sourceOf(device, "float64", (x) => x.mul(x).add(x).mul(3).sub(1));
    expect(source.match(/^fn (add|multiply)64/gm)).toHaveLength(2);
    expect(sourceOf(device, "float32", gamma)).toBe(sourceOf(plain, "float32", gamma));
  });

  test("scalars keep their places among other arguments, eagerly and under jit", async () => {
    using device = await openDevice(SOFTWARE);
    const blend = elementwise((x, a, n, b) => x.mul(a).add(n.astype("int32")).sub(b));
    const x = device.array([0.1, 1e-320], { dtype: "float64" });
    const expected = [0.1, 1e-320].map((own) => own * Math.PI + 3 - 1 / 3);
    for (const call of [blend, jit(blend)])
      expect(await call(x, Math.PI, 3, 1 / 3).toArray()).toEqual(expected);
  });

  test("a raw kernel cannot take it", async () => {
    using device = await openDevice(SOFTWARE);
    const raw = rawKernel({
      name: "raw",
      params: { ...writing("float32"), by: "float64" },
      source: { wgsl: "" },
    });
    expect(() => device.compile(raw)).toThrow(UnsupportedError);
  });
});
