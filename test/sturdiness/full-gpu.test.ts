// This takes all of the GPU's memory, so other work on it may fail meanwhile. It therefore runs only
// with GPUARRAY_FILL_GPU=1.
import { OutOfMemoryError } from "@gpuarray/core";
import { expect, test, vi } from "vitest";
import { describeOn } from "../backends.js";

/** More than any GPU has. A driver that allocates lazily would never refuse. */
const MOST_BYTES = 2 ** 40;

/** How many arrays of this size fit. They are left in the pool. */
function fill(device, bytes) {
  const arrays = [];
  expect(() => {
    while (arrays.length * bytes < MOST_BYTES) arrays.push(device.empty(bytes / 4));
  }).toThrow(OutOfMemoryError);
  expect(device.memory().pooled).toBe(0);
  arrays.forEach((array) => array.dispose());
  return arrays.length;
}

for (const name of ["cuda", "opencl", "webgpu"]) {
  describeOn(name, ({ openDevice }) => {
    test("a full GPU throws, works afterwards, and is empty once its device is disposed", async ({
      skip,
    }) => {
      skip(!process.env.GPUARRAY_FILL_GPU, "GPUARRAY_FILL_GPU is not set");
      // A driver gives memory back some time after the last test's devices were disposed.
      using device = await vi.waitFor(openDevice, { timeout: 10_000 });
      using next = await openDevice();
      skip(device.info.kind !== "gpu", "a CPU driver would exhaust the host");
      const bytes = Math.min(2 ** 30, device.info.limits.maxBufferBytes);
      const count = fill(device, bytes);
      expect(fill(device, bytes / 2)).toBeGreaterThan(count);
      expect(
        await device
          .ones(bytes / 4)
          .max()
          .item(),
      ).toBe(1);

      fill(device, bytes);
      device.dispose();
      await vi.waitFor(() => next.empty(bytes / 4), { timeout: 10_000 });
    });
  });
}
