// What core does with a backend's optional powers, which conformance cannot see from outside.
import { CompileError, DeviceError, OutOfMemoryError, rawKernel, take } from "@gpuarray/core";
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

/** A raw kernel that does nothing, from a compiler whose verdict is still out. */
function lateKernel() {
  const { print, description } = backend;
  let decide;
  const verdict = new Promise((resolve) => (decide = resolve));
  Object.assign(backend, {
    description: { ...description, dialect: "mock" },
    print: (kernel) => (kernel.verbatim ? "return () => {};" : print(kernel)),
    verdict: () => verdict,
  });
  const params = { out: { dtype: "float32", access: "readwrite" } };
  const kernel = device.compile(rawKernel({ name: "late", params, source: { mock: "" } }));
  return { launch: (out) => kernel.launch({ out }, { groups: 1 }), decide };
}

test("a late compile error follows the data, is reported once, and then throws at the call", async () => {
  const { launch, decide } = lateKernel();
  const [first, second, apart] = [1, 2, 3].map((value) => device.array([value]));
  launch(first);
  const step = device.record(() => launch(second));
  second.assign(2);
  step.replay();
  const reads = [first.data(), second.add(apart).data()];
  expect(await apart.add(2).item()).toBe(5);

  const error = new CompileError("late", "no good", "");
  decide(error);
  expect((await Promise.allSettled(reads)).map(({ reason }) => reason)).toEqual([error, error]);
  await expect(device.synchronize()).rejects.toBe(error);
  await device.synchronize();
  expect(() => launch(apart)).toThrow(error);
  expect(() => step.replay()).toThrow(error);
  expect(await apart.item()).toBe(3);
  expect(await first.assign(4).item()).toBe(4);
});

test("a late verdict that is good lets reads through", async () => {
  const { launch, decide } = lateKernel();
  const x = device.array([1]);
  launch(x);
  const read = x.item();
  decide(undefined);
  expect(await read).toBe(1);
  launch(x);
  await device.synchronize();
  expect(await x.item()).toBe(1);
});

test("a backend without a clock says so, and runs nothing", async () => {
  backend.startTiming = undefined;
  const fn = vi.fn();
  await expect(device.profile(fn)).rejects.toThrow(/cpu backend cannot time kernels/);
  expect(fn).not.toHaveBeenCalled();
});
