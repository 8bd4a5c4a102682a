// What a transform costs: passes over memory, programs, and memory.
import { backendOf, createDevice } from "@gpuarray/core/backend";
import { openDevice } from "@gpuarray/cpu";
import { dct, fft, ifft, irfft, rfft } from "@gpuarray/fft";
import { expect, test } from "vitest";

/** A device with a GPU's profile and 48 KiB of shared memory, whose launches do nothing. */
async function openIdle() {
  const backend = backendOf(await openDevice());
  const limits = { ...backend.description.limits, maxSharedBytes: 48 * 1024, maxGroupSize: 1024 };
  backend.description = { ...backend.description, limits };
  backend.launch = () => {};
  return createDevice(backend, { profile: "gpu" });
}

function costOf(device, call) {
  const before = device.stats();
  call().dispose();
  const { launches, compiles } = device.stats();
  return { launches: launches - before.launches, compiles: compiles - before.compiles };
}

test.for([
  ["rows of 16,384", 1, fft, [2, 16_384], {}],
  ["rows of 32,768", 2, fft, [2, 32_768], {}],
  ["a row of 2²²", 2, fft, [2 ** 22], {}],
  ["a row of 2²³", 3, fft, [2 ** 23], {}],
  ["columns of 4,096", 1, fft, [4096, 8], { axis: 0 }],
  ["columns of 8,192", 2, fft, [8192, 8], { axis: 0 }],
  ["rows of 1,009", 1, fft, [2, 1009], {}],
  ["rows of 65,537", 3, fft, [2, 65_537], {}],
  ["padded and scaled rows", 1, ifft, [2, 100], { n: 128, norm: "ortho" }],
  ["real rows of 16,384", 1, rfft, [2, 16_384], {}],
  ["real rows of 32,768", 2, rfft, [2, 32_768], {}],
  ["the way back to real rows", 1, irfft, [2, 513], {}],
  ["cosines", 1, dct, [2, 1024], {}],
])("the passes over memory for %s are %i", async ([, passes, transform, shape, options]) => {
  using device = await openIdle();
  const call = () => transform(device.empty(shape), options);
  call();
  expect(costOf(device, call).launches).toBe(passes);
});

test("a new batch, the inverse and a nearby prime compile nothing", async () => {
  using device = await openIdle();
  const rows = (...shape) => device.empty(shape, { dtype: "complex64" });
  expect(costOf(device, () => fft(rows(2, 101))).compiles).toBeGreaterThan(0);
  for (const call of [() => fft(rows(7, 101)), () => ifft(rows(2, 101)), () => fft(rows(2, 103))])
    expect(costOf(device, call).compiles).toBe(0);
});

test("a plan holds no memory, and outlives its tables", async () => {
  const bytes = 2 ** 20;
  using device = await openDevice({ memoryLimit: bytes });
  const spectrum = async () => {
    using y = device.scope(() => fft(device.arange(37)));
    return await y.toArray();
  };
  const first = await spectrum();
  expect(device.memory().live).toBe(0);
  device.full(bytes / 4, 1).dispose();
  expect(await spectrum()).toEqual(first);
});

test("three passes need room for two arrays beside their input", async () => {
  using device = await openDevice({ memoryLimit: 3.5 * 2 ** 20 });
  using x = device.ones(2 ** 17, { dtype: "complex64" });
  fft(x).dispose();
  expect(costOf(device, () => fft(x)).launches).toBe(3);
});
