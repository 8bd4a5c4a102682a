// Disposing things, and reading, while the device still has work to do.
import { DisposedError, IndexError, kernel, nonzero, OutOfMemoryError, take } from "@gpuarray/core";
import { backendOf } from "@gpuarray/core/backend";
import { expect, inject, test, vi } from "vitest";
import { describeOn } from "../backends.js";
import { handleOf, openBeside } from "./programs/sharing.js";

const BACKENDS = ["cuda", "opencl", "webgpu", "wasm", "cpu"];

/** Queues enough work that what follows is still waiting when the test's next lines run. */
function keepBusy(device) {
  using x = device.empty(device.info.kind === "gpu" ? 2 ** 24 : 2 ** 18);
  for (let i = 0; i < 50; i++) x.add(1, { out: x });
}

const counting = (length) => Array.from({ length }, (_, i) => i + 1);

for (const name of BACKENDS) {
  describeOn(name, (backend) => {
    const { openDevice } = backend;

    test("hundreds of reads each see their own moment, and outlive their arrays and device", async () => {
      const device = await openDevice();
      const x = device.array([0]);
      keepBusy(device);
      const reads = counting(600).map(() => {
        using y = x.add(1, { out: x }).add(0);
        return y.item();
      });
      const done = device.synchronize();
      device.dispose();
      expect(await Promise.all(reads)).toEqual(counting(600));
      await done;
    });

    test("a buffer that the pool gives up still serves the work queued on it", async () => {
      using device = await openDevice({ memoryLimit: 2 ** 20 });
      const reads = counting(50).map((i) => {
        // Each size evicts the buffers of the one before.
        using x = device.array(new Float32Array(i % 2 ? 2 ** 17 : 3 * 2 ** 15).fill(i));
        using y = x.add(1);
        expect(() => device.empty(2 ** 17)).toThrow(OutOfMemoryError);
        return y.slice(-1).item();
      });
      expect(await Promise.all(reads)).toEqual(counting(50).map((i) => i + 1));
    });

    test("replays finish after their recording is disposed, and its memory reused", async () => {
      using device = await openDevice();
      const x = device.array([0]);
      keepBusy(device);
      for (let i = 0; i < 20; i++) {
        using recording = device.record(() => x.add(1).add(1, { out: x }));
        recording.replay();
        recording.dispose();
        device.array([NaN]).dispose();
      }
      expect(await x.item()).toBe(80);
    });

    test("launches finish after the program cache drops their kernel", async () => {
      using device = await openDevice();
      const x = device.array([0]);
      const release = vi.spyOn(backendOf(device), "release");
      const params = { out: { dtype: "float32", access: "readwrite" } };
      const body = (_, { out }) => out.set(0, out.get(0).add(1));
      const increment = device.compile(kernel({ name: "increment", params, body, groupSize: 1 }));
      const isFull = vi.spyOn(x.context.programs, "isFull", "get");
      for (let i = 0; i < 3; i++) {
        keepBusy(device);
        increment.launch({ out: x }, { groups: 1 });
        // Filling the cache for real takes thousands of kernels.
        isFull.mockReturnValueOnce(true);
        increment.launch({ out: x }, { groups: 1 });
      }
      expect(release).toHaveBeenCalled();
      expect(await x.item()).toBe(6);
    });

    test.runIf(backend.wrap)(
      "work on wrapped memory finishes after its array and device go",
      async () => {
        using owner = await openDevice();
        const device = await openBeside(backend, owner);
        const lent = owner.array([0, 0, 0]);
        await owner.synchronize();
        keepBusy(device);
        const wrapped = backend.wrap(device, handleOf(backend, lent), {
          dtype: "float32",
          shape: 2,
        });
        wrapped.add(3, { out: wrapped }).dispose();
        const done = device.synchronize();
        device.dispose();
        await done;
        expect(await lent.toArray()).toEqual([3, 3, 0]);
      },
    );

    test("late errors, timings and operations that wait all settle once the device is disposed", async () => {
      const device = await openDevice();
      const x = device.array([1, 2]);
      keepBusy(device);
      const outcomes = Promise.allSettled([
        take(x, device.array(Int32Array.of(1))).item(),
        take(x, device.array(Int32Array.of(2))).item(),
        device.profile(() => x.add(1)).then(({ launches }) => launches),
        nonzero(x),
        x.to(device),
      ]);
      device.dispose();
      expect((await outcomes).map(({ value, reason }) => value ?? reason.constructor)).toEqual([
        2,
        IndexError,
        1,
        DisposedError,
        DisposedError,
      ]);
    });

    test.for(["scope", "record", "profile"])(
      "a device can be disposed inside %s",
      async (method) => {
        const device = await openDevice();
        const x = device.array([1]);
        const work = () => {
          x.add(1);
          device.dispose();
          x.add(1);
        };
        await expect(async () => device[method](work)).rejects.toThrow(DisposedError);
        expect(device.memory()).toMatchObject({ live: 0, pooled: 0 });
      },
    );
  });
}

test("every backend works in one process, turn by turn", async () => {
  const names = BACKENDS.filter((name) => !(name in inject("missingBackends")));
  const open = async (name) => (await import(`@gpuarray/${name}`)).openDevice();
  const devices = await Promise.all([...names, ...names].map(open));
  const relay = async (start) => {
    let x = devices[start].array([start]);
    for (const device of devices) x = await x.add(1).to(device);
    return x.item();
  };
  const starts = [...devices.keys()];
  expect(await Promise.all(starts.map(relay))).toEqual(starts.map((i) => i + devices.length));
  for (const device of devices) device.dispose();
});
