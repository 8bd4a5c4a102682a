// No argument crashes the process, or fails with anything but one of gpuarray's errors.
import {
  ArgumentError,
  elementwise,
  isGpuArray,
  kernel,
  OutOfMemoryError,
  rawKernel,
  reduction,
  ShapeError,
} from "@gpuarray/core";
import { backendOf } from "@gpuarray/core/backend";
import * as cpu from "@gpuarray/cpu";
import { describe, expect, test, vi } from "vitest";
import { describeOn } from "../backends.js";
import { runProgram } from "./child.js";

async function expectFuzzToHold(backend, pattern) {
  const { failures, refusals, sum } = await runProgram("fuzz", backend, pattern);
  expect({ failures, sum }).toEqual({ failures: [], sum: 3 });
  expect(refusals).toBeGreaterThan(100);
}

// Core's checks are the same on every backend, and this one compiles fastest.
test.concurrent.for(["^core", "^blas", "^(?!core|blas)"])("odd arguments of %s", (pattern) =>
  expectFuzzToHold("cpu", pattern),
);

/** The calls whose sizes, bytes and handles reach a driver, through few kernels. */
const NEAR_THE_DRIVER = String.raw`^(backend\.(?!open|list)|kernel\.|device\.(array|empty)|array\.(to|data)$)`;

/** Each would end a comment, a string or a declaration, or is a word that some dialect has. */
const NAMES = [
  "*/ } INJECTED(); /*",
  '"\n#error INJECTED\n',
  "`${INJECTED}`",
  "for",
  "int",
  "__proto__",
  "1",
  "ü",
  "\0",
];

describe.concurrent("on", () => {
  for (const name of ["cuda", "opencl", "webgpu", "wasm", "cpu"]) {
    describeOn(name, ({ openDevice }) => {
      test.runIf(name !== "cpu")("odd arguments do not reach the driver", () =>
        expectFuzzToHold(name, NEAR_THE_DRIVER),
      );

      test.runIf(name === "cuda" || name === "opencl")(
        "the addon survives odd arguments",
        async () => {
          const { accepting, acceptingWhenClosed, sum } = await runProgram("fuzz-addon", name);
          expect(accepting).toEqual(expect.arrayContaining(["allocate", "collect", "inspect"]));
          expect({ acceptingWhenClosed, sum }).toEqual({ acceptingWhenClosed: [], sum: 3 });
        },
      );

      test("names never become code", async () => {
        using device = await openDevice();
        const print = vi.spyOn(backendOf(device), "print");
        const title = NAMES.join("");
        const x = device.array([1, 2]);
        const double = elementwise((a) => a.mul(2), { name: title });
        const total = reduction({ name: title, identity: 0, combine: (a, b) => a.add(b) });
        const params = Object.fromEntries(NAMES.map((key) => [key, "float32"]));
        const adding = kernel({
          name: title,
          params: { ...params, [title]: { dtype: "float32", access: "readwrite" } },
          body: (_, args) =>
            args[title].set(
              0,
              NAMES.map((key) => args[key]).reduce((a, b) => a.add(b)),
            ),
        });
        const ones = Object.fromEntries(NAMES.map((key) => [key, 1]));
        device.compile(adding).launch({ ...ones, [title]: x }, { groups: 1, groupSize: 1 });
        expect(await total(double(x)).item()).toBe(2 * (NAMES.length + 2));

        const out = { dtype: "float32", access: "readwrite" };
        const source = Object.fromEntries(
          ["wgsl", "cuda", "opencl"].map((key) => [key, "out[0] = 5;"]),
        );
        expect(() => rawKernel({ name: "raw", params: { [NAMES[0]]: out }, source })).toThrow(
          ArgumentError,
        );
        if (device.info.features.dialect) {
          device
            .compile(rawKernel({ name: title, params: { out }, source }))
            .launch({ out: x }, { groups: 1, groupSize: 1 });
          expect(await x.toArray()).toEqual([5, 2]);
        }
        for (const { value } of print.mock.results) expect(value).not.toMatch(/\bINJECTED\b/);
      });

      test("what is over a limit is refused before any work", async () => {
        using device = await openDevice();
        const one = device.array(1);
        expect(() => device.zeros(Array(33).fill(1))).toThrow(/33 axes are over the limit of 32/);
        expect(() => one.broadcastTo([2 ** 27, 2 ** 26])).toThrow(/over 2\^53 elements/);
        const { maxBufferBytes } = device.info.limits;
        expect(() => device.zeros(maxBufferBytes + 1, { dtype: "uint8" })).toThrow(
          /maxBufferBytes/,
        );
        await expect(one.broadcastTo(2 ** 45).data()).rejects.toThrow(OutOfMemoryError);
        await expect(one.broadcastTo(2 ** 25 + 1).toArray()).rejects.toThrow(/Use data/);
        const pairs = device.array({ re: 1, im: 2 }).broadcastTo([2 ** 12, 2 ** 13]);
        await expect(pairs.toArray()).rejects.toThrow(/over 1 GiB/);
        await expect(device.empty([2 ** 40, 0]).toArray()).rejects.toThrow(ShapeError);
        expect(device.stats().launches).toBe(0);
      });
    });
  }
});

test("a read that JavaScript has no room for says so", async () => {
  using device = await cpu.openDevice();
  backendOf(device).read = async () => new ArrayBuffer(2 ** 52);
  await expect(device.array([1]).data()).rejects.toThrow(/no room.*slices/);
});

test("a device is no array", async () => {
  using device = await cpu.openDevice();
  expect(isGpuArray(device)).toBe(false);
});
