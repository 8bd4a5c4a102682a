// Only NVIDIA's driver fuses fma, which exact quotients need. The rest of its path runs anywhere.
import { exp, sqrt } from "@gpuarray/core";
import { backendOf } from "@gpuarray/core/backend";
import { expect, onTestFinished, test, vi } from "vitest";
import { describeOn } from "../../../test/backends.js";
import { requestGpuDevice } from "../../../test/gpu-devices.js";

const SIZES = [0, 1e-30, 1e-19, 1e-17, 0.3, 3, 80, 88.5, 89, 1e17, 1e19, 3e38, Infinity];
const NUMBERS = [NaN, ...SIZES, ...SIZES.map((x) => -x)].map(Math.fround);

describeOn("webgpu", ({ openDevice }) => {
  async function openWithDriver(description) {
    const gpuDevice = await requestGpuDevice();
    onTestFinished(() => gpuDevice.destroy());
    const value = { vendor: "", architecture: "", device: "", description };
    return openDevice({ gpuDevice: Object.defineProperty(gpuDevice, "adapterInfo", { value }) });
  }

  test.for([
    ["NVIDIA: 580.178.04 580.178.4.0", true],
    ["NVK: Mesa 25.0.7", false],
    ["", false],
  ])("the driver %j gets NVIDIA's arithmetic: %s", async ([description, isExpected]) => {
    using device = await openWithDriver(description);
    const print = vi.spyOn(backendOf(device), "print");
    exp(device.array([1]));
    expect(print.mock.results[0].value.includes("fn exponential")).toBe(isExpected);
  });

  test("NVIDIA's arithmetic is right on both sides of the range of its short forms", async () => {
    using device = await openWithDriver("NVIDIA: 580");
    const x = device.array(NUMBERS);
    const checks = [
      [sqrt(x), NUMBERS.map(Math.sqrt)],
      [exp(x), NUMBERS.map(Math.exp)],
      [x.slice(":", null).div(x), NUMBERS.flatMap((a) => NUMBERS.map((b) => a / b))],
    ];
    for (const [result, exact] of checks) {
      const got = await result.data();
      const isRight = (wanted, i) =>
        Object.is(got[i], Math.fround(wanted)) ||
        Math.abs(got[i] - wanted) < Math.max(Math.abs(wanted) * 2 ** -17, 2 ** -126);
      expect(exact.map((wanted, i) => [wanted, got[i]]).filter(([w], i) => !isRight(w, i))).toEqual(
        [],
      );
    }
  });
});
