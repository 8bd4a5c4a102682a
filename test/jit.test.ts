// What the conformance suite leaves out: the console, the garbage collector, and many more programs.
import {
  CONTAINER,
  elementwise,
  IndexError,
  jit,
  reduction,
  sort,
  sqrt,
  take,
} from "@gpuarray/core";
import { backendOf, createDevice } from "@gpuarray/core/backend";
import { ConformanceSuite } from "@gpuarray/core/conformance";
import { openDevice } from "@gpuarray/cpu";
import { expect, test, vi } from "vitest";

const isLong = Boolean(process.env.GPUARRAY_LONG);

/** The JavaScript backend, with little room for a kernel's buffers, arguments and shared memory. */
async function openCramped(options) {
  const backend = backendOf(await openDevice());
  const limits = { maxBuffers: 8, maxArgumentBytes: 768, maxSharedBytes: 16384 };
  const { description } = backend;
  backend.description = { ...description, limits: { ...description.limits, ...limits } };
  return createDevice(backend, options);
}

test.for([
  ["", openDevice, isLong ? /random programs/ : /random programs.*round 1/],
  [", within tight limits", openCramped, /jit: fuses|is split|random programs.*round 2 \(gpu/],
])("random programs give what they give eagerly%s", async ([, open, filter]) => {
  const suite = new ConformanceSuite(open, { tier: "full", filter });
  expect(suite.names.length).toBeGreaterThan(3);
  for (const name of suite.names) expect(await suite.run(name)).toMatchObject({ messages: [] });
});

test("a number that keeps changing warns once, and names 0-d arrays", async () => {
  using device = await openDevice();
  using warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const x = device.ones(2);
  const scale = jit((a, factor) => a.mul(factor));
  for (let i = 0; i < 40; i++) scale(x, i % 3);
  expect(warn).not.toHaveBeenCalled();
  for (let i = 0; i < 600; i++) expect(await scale(x, i).toArray()).toEqual([i, i]);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/traced again.*0-d array/)]]);
});

test("a profile names the operations in each launch", async () => {
  using device = await openDevice();
  const rank = jit(function rank(a) {
    return sqrt(sort(a).mul(2));
  });
  const { kernels } = await device.profile(() => rank(device.array([2, 8])));
  expect(new Set(kernels.map(({ operation, fused }) => `${operation}: ${fused}`))).toEqual(
    new Set(["rank: sort", "rank: sort,multiply,sqrt"]),
  );
});

const replayOn = (backend, release) => (launches) => ({
  run: () =>
    launches.forEach((l) => backend.launch(l.program, l.buffers, l.argumentBytes, l.groups)),
  release,
});

test("a plan that comes round on the same memory is replayed, until a buffer is freed", async () => {
  using device = await openDevice({ memoryLimit: 1 << 20 });
  const backend = backendOf(device);
  const release = vi.fn();
  backend.prepare = vi.fn(replayOn(backend, release));
  const x = device.array([3, 1, 2]);
  const shift = jit((a) => void a.assign(sort(sort(a).add(1))));
  for (let i = 0; i < 5; i++) shift(x);
  expect([backend.prepare.mock.calls.length, release.mock.calls.length]).toEqual([1, 0]);
  device.empty(3 << 16).dispose();
  device.empty(1 << 17).dispose();
  expect(release).toHaveBeenCalledOnce();
  shift(x);
  expect(await x.toArray()).toEqual([7, 8, 9]);
});

test("the launches before a checked one are replayed, and it still reports its errors", async () => {
  using device = await openDevice();
  const backend = backendOf(device);
  backend.prepare = vi.fn(replayOn(backend, vi.fn()));
  const [x, at] = [device.array([3, 1, 2]), device.array([0], { dtype: "int32" })];
  const pick = jit((a, i) => take(sort(sort(a).neg()), i));
  for (let i = 0; i < 3; i++) pick(x, at).dispose();
  expect(backend.prepare).toHaveBeenCalledOnce();
  at.assign(3);
  await expect(pick(x, at).toArray()).rejects.toThrow(IndexError);
  at.assign(2);
  expect(await pick(x, at).toArray()).toEqual([-1]);
});

test("a function is traced again once the device has dropped its programs", async () => {
  using device = await openDevice();
  const x = device.array([1]);
  const double = jit((a) => a.add(a).neg());
  double(x);
  vi.spyOn(x.context.programs, "isFull", "get").mockReturnValueOnce(true);
  const { compiles } = device.stats();
  expect([await double(x).toArray(), device.stats().compiles]).toEqual([[-2], compiles + 1]);
});

test("a scope keeps what a container holds in private", async () => {
  using device = await openDevice();
  const boxed = (parts) => ({ open: () => parts, [CONTAINER]: () => ({ parts, rebuild: boxed }) });
  expect(
    await device
      .scope(() => boxed(device.array(7)))
      .open()
      .item(),
  ).toBe(7);
});

test("a closure whose variable changes after its call is refused", async () => {
  using device = await openDevice();
  const combine = (a, b) => a.add(b);
  for (const make of [
    (read) => elementwise((v) => v.add(read())),
    (read) => reduction({ identity: 0, map: (v) => v.mul(read()), combine }),
  ]) {
    const call = jit((x, next) => {
      let step = 2;
      const y = make(() => step)(x);
      step = next;
      return y;
    });
    expect(await call(device.array(2), 2).item()).toBe(4);
    expect(() => call(device.array(2), 3)).toThrow(/changed after the call/);
  }
});

test("a complex scalar is read when it is passed", async () => {
  using device = await openDevice();
  const turn = jit((x) => {
    const factor = { re: 0, im: 1 };
    const y = x.mul(factor);
    factor.im = 2;
    return y;
  });
  expect(await turn(device.ones([], { dtype: "complex64" })).item()).toEqual({ re: 0, im: 1 });
});

test("a launch that reads and overwrites an array passes on its late error, and clears it", async () => {
  using device = await openDevice();
  const spoilt = () => take(device.ones(4), device.array([0, 1, 2, 9], { dtype: "int32" }));
  const [x, y] = [spoilt(), spoilt()];
  const summed = jit((a, m) => {
    const sums = m.mul(a.slice(":", null)).sum({ axis: 1 });
    a.assign(sums);
    return sums.add(1);
  })(x, device.ones([4, 8]));
  const shifted = jit((a) => [a.add(1), a.assign(0)][0])(y);
  for (const bad of [x, summed, shifted]) await expect(bad.toArray()).rejects.toThrow(/index 9/);
  expect(await y.toArray()).toEqual([0, 0, 0, 0]);
});

test("scratch does not grow with an unrolled loop, nor uploads with the number of traces", async () => {
  using device = await openDevice();
  vi.spyOn(console, "warn").mockImplementationOnce(() => {});
  const iterate = jit((x, steps) => {
    for (let i = 0; i < steps; i++) x = x.div(x.sum()).add(x.max());
    return x;
  });
  iterate(device.ones(2 ** 14), 20);
  expect(device.memory().peak).toBeLessThan(8 * 2 ** 16);
  const weigh = jit((n) =>
    device
      .array(new Float32Array(2 ** 22))
      .slice(n)
      .add(1),
  );
  for (let n = 0; n < 40; n++) weigh(n).dispose();
  expect(device.memory().live).toBeLessThan(20 * 2 ** 24);
});
