// What core does with a backend's optional powers, which conformance cannot see from outside.
import { DeviceError, OutOfMemoryError, take } from "@gpuarray/core";
import { backendOf } from "@gpuarray/core/backend";
import { openDevice } from "@gpuarray/cpu";
import { beforeEach, expect, test, vi } from "vitest";

let device, backend;
beforeEach(async () => {
  device = await openDevice();
  backend = backendOf(device);
  return () => device.dispose();
});

/** Gives the backend a `prepare`, and returns what that has made. */
function preparing() {
  const replays = [];
  backend.prepare = (launches) => {
    const run = () =>
      launches.forEach((l) => backend.launch(l.program, l.buffers, l.argumentBytes, l.groups));
    replays.push({ length: launches.length, run: vi.fn(run), release: vi.fn() });
    return replays.at(-1);
  };
  return replays;
}

test("launches are prepared around those that check indices, and carry their errors", async () => {
  const replays = preparing();
  const [x, at] = [device.array([1, 2]), device.array(Int32Array.of(0))];
  const step = device.record(() => take(x.add(2).add(2), at).add(2));
  at.assign(1);
  step.replay();
  expect(await step.result.item()).toBe(8);
  at.assign(2);
  step.replay();
  await expect(step.result.item()).rejects.toThrow(/index 2 is outside/);
  expect((await device.profile(() => step.replay())).launches).toBe(4);
  step.dispose();
  const uses = replays.map(({ length, run, release }) => [
    length,
    run.mock.calls.length,
    release.mock.calls.length,
  ]);
  expect(uses).toEqual([
    [2, 2, 1],
    [1, 2, 1],
  ]);
});

test("a recording that cannot be prepared holds nothing", () => {
  backend.prepare = () => {
    throw new DeviceError("no graphs today");
  };
  expect(() => device.record(() => device.ones(4))).toThrow(DeviceError);
  expect(device.memory().live).toBe(0);
});

test("a recording's programs outlive the program cache", () => {
  const x = device.array([1]);
  const compile = vi.spyOn(backend, "compile");
  const release = vi.spyOn(backend, "release");
  const step = device.record(() => x.neg());
  const [{ value: program }] = compile.mock.results;
  x.abs();
  // Filling the cache for real takes thousands of kernels.
  vi.spyOn(x.context.programs, "isFull", "get").mockReturnValueOnce(true);
  x.abs();
  expect(release).toHaveBeenCalledOnce();
  expect(release).not.toHaveBeenCalledWith(program);
  step.dispose();
  expect(release).toHaveBeenLastCalledWith(program);
});

test("a buffer that the driver had no room for fails all that used it, and is not reused", async () => {
  const x = device.array([1, 2]);
  const shortfall = Promise.resolve(new OutOfMemoryError("late"));
  let failed;
  backend.shortfall = (buffer) => ((failed ??= buffer) === buffer ? shortfall : undefined);
  const free = vi.spyOn(backend, "free");
  const step = device.record(() => device.scope(() => x.add(2).add(2)));
  await expect(step.result.data()).rejects.toThrow(OutOfMemoryError);
  step.replay();
  await expect(step.result.data()).rejects.toThrow(OutOfMemoryError);
  step.dispose();
  expect(free.mock.calls.map(([buffer]) => buffer === failed)).toEqual([true]);
  expect(await x.add(2).add(2).toArray()).toEqual([5, 6]);
  await expect(device.synchronize()).rejects.toThrow(OutOfMemoryError);
  await device.synchronize();
});

test("a backend without a clock says so, and runs nothing", async () => {
  backend.startTiming = undefined;
  const fn = vi.fn();
  await expect(device.profile(fn)).rejects.toThrow(/cpu backend cannot time kernels/);
  expect(fn).not.toHaveBeenCalled();
});
