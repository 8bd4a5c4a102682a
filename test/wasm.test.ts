// What is particular to the WebAssembly backend: its workers, and its one address space.
import { cumsum, DeviceError, kernel, OutOfMemoryError, sort, tanh } from "@gpuarray/core";
import { ArgumentError } from "@gpuarray/core";
import { openDevice } from "@gpuarray/wasm";
import { expect, onTestFinished, test } from "vitest";

/** The workers that start from now on. */
function watchWorkers() {
  const workers = [];
  const note = (worker) => workers.push(worker);
  process.on("worker", note);
  onTestFinished(() => void process.off("worker", note));
  return workers;
}

const failureOf = (promise) =>
  promise.then(
    () => "none",
    (error) => error.constructor,
  );

test("results do not depend on the number of threads", async () => {
  const results = [];
  for (const threads of [1, 3]) {
    using device = await openDevice({ threads });
    expect(device.info.name).toMatch(`${threads} thread`);
    const x = device.random({ seed: 1 }).normal([300, 300]);
    const all = [tanh(x).sum(), x.matmul(x.T), cumsum(x), sort(x.reshape(-1))];
    results.push(
      await Promise.all(all.map(async (y) => Buffer.from((await y.data()).buffer).toString("hex"))),
    );
  }
  expect(results[0]).toEqual(results[1]);
});

test.for([0, 1.5, "2"])("threads cannot be %s", (threads) =>
  expect(openDevice({ threads })).rejects.toThrow(ArgumentError),
);

test("it fills its 4 GiB, refuses more, and goes on", async () => {
  using device = await openDevice();
  // Pages that are never touched cost nothing.
  const held = Array.from({ length: 3 }, () => device.empty(2 ** 28));
  const high = device.empty(2 ** 27).slice("-1000:");
  high.assign(device.arange(1000));
  expect(() => device.empty(2 ** 28)).toThrow(OutOfMemoryError);
  expect(await high.slice("::-1").add(high).sum().item()).toBe(999_000);
  held[1].dispose();
  expect(
    await device
      .empty(2 ** 28)
      .slice(-1)
      .assign(7)
      .item(),
  ).toBe(7);
});

test("new kernels compile while the pool holds all the memory", async () => {
  using device = await openDevice();
  const held = [];
  for (const size of [2 ** 26, 2 ** 20, 2 ** 14, 2 ** 6])
    expect(() => {
      for (;;) held.push(device.empty(size));
    }).toThrow(OutOfMemoryError);
  for (const x of held) x.dispose();
  expect(await device.ones(64).sum().item()).toBe(64);
});

test.for([
  ["leader", 0],
  ["helper", 1],
])("the death of the %s rejects pending reads, and all after", async ([, index]) => {
  const workers = watchWorkers();
  using device = await openDevice({ threads: 2 });
  const x = device.ones([512, 512]);
  for (let i = 0; i < 2000; i++) x.matmul(x).dispose();
  const pending = [x.data(), device.synchronize()].map(failureOf);
  await workers[index].terminate();
  expect(await Promise.all(pending)).toEqual([DeviceError, DeviceError]);
  expect((await device.lost).message).toMatch(/a worker died/);
  expect(() => x.add(1)).toThrow(DeviceError);
});

test("a store beyond the memory loses the device, and nothing else", async () => {
  const stray = kernel({
    name: "stray",
    params: { out: { dtype: "float32", access: "readwrite" } },
    checked: false,
    body: (k, { out }) => out.set(k.globalThread.add(2 ** 29), 1),
  });
  using other = await openDevice({ threads: 1 });
  using device = await openDevice();
  const out = device.zeros(4);
  device.compile(stray).launch({ out }, { groups: 64 });
  await expect(out.data()).rejects.toThrow(/out of bounds/);
  expect(await other.arange(4).sum().item()).toBe(6);
});

test("disposing of a device ends its workers", async () => {
  const workers = watchWorkers();
  const device = await openDevice({ threads: 3 });
  const ends = workers.map((worker) => new Promise((done) => worker.on("exit", done)));
  device.dispose();
  expect(await Promise.all(ends)).toHaveLength(3);
});
