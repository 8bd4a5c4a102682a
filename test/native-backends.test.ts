// What CUDA and OpenCL have in common, and the conformance suite cannot see.
import { ArgumentError, CompileError, DeviceError, ShapeError } from "@gpuarray/core";
import { backendOf } from "@gpuarray/core/backend";
import { DiskCache } from "@gpuarray/core/node";
import * as cpu from "@gpuarray/cpu";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { describeOn } from "./backends.js";

beforeEach(() => void vi.stubEnv("GPUARRAY_CACHE", "off"));
afterEach(() => void (vi.unstubAllEnvs(), vi.restoreAllMocks()));

function useEmptyCache({ onTestFinished }) {
  const folder = mkdtempSync(join(tmpdir(), "gpuarray-cache-"));
  vi.stubEnv("GPUARRAY_CACHE", folder);
  onTestFinished(() => rmSync(folder, { recursive: true }));
}

/** Queues far more work than any brief wait covers. */
function keepBusy(device) {
  const x = device.empty(device.info.kind === "gpu" ? 2 ** 27 : 2 ** 22);
  for (let i = 0; i < 100; i++) x.add(x, { out: x });
}

for (const name of ["cuda", "opencl"]) {
  describeOn(name, ({ openDevice, expose, handlesOf, wrap }) => {
    /** A second device that can use the first one's memory. */
    const openBeside = (device) =>
      openDevice(name === "opencl" ? { context: handlesOf(device).context } : {});

    /** The handle and the offset in float32 elements that lead to an array. */
    function locate(array) {
      const { pointer, memory, offset = 0 } = expose(array);
      return [pointer ?? memory, offset / 4];
    }

    test("a second process compiles nothing", async (context) => {
      useEmptyCache(context);
      const script = `const device = await (await import("@gpuarray/${name}")).openDevice();
        console.log(await device.array([1, 2]).add(1).toArray(), device.stats().compiles);`;
      const run = () =>
        promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
          env: { ...process.env, FORCE_COLOR: "0" },
        });
      expect((await run()).stdout).toBe("[ 2, 3 ] 1\n");
      expect((await run()).stdout).toBe("[ 2, 3 ] 0\n");
    });

    test("a stored binary that is rejected is compiled and stored again", async (context) => {
      useEmptyCache(context);
      vi.spyOn(DiskCache.prototype, "get").mockReturnValueOnce(new Uint8Array(4096).fill(7));
      for (const compiles of [1, 0]) {
        using device = await openDevice();
        expect(await device.array([1, 2]).add(1).toArray()).toEqual([2, 3]);
        expect(device.stats().compiles).toBe(compiles);
      }
    });

    test("on a busy device, a compile error throws at the call and the device goes on", async () => {
      using device = await openDevice();
      const x = device.array([1, 2]);
      const out = x.add(x);
      keepBusy(device);
      vi.spyOn(backendOf(device), "print").mockReturnValue("void broken() { missing = 1; }");
      expect(() => x.mul(5, { out })).toThrow(CompileError);
      expect(() => x.mul(5, { out })).toThrow(/missing/);
      expect(await out.toArray()).toEqual([2, 4]);
    });

    test("on a busy device, a program can be inspected as soon as it is compiled", async () => {
      using device = await openDevice();
      const backend = backendOf(device);
      const x = device.array([1, 2]);
      keepBusy(device);
      const compile = vi.spyOn(backend, "compile");
      const y = x.add(1);
      const facts = backend.inspect(compile.mock.results[0].value);
      expect(facts.maxGroupSize).toBeGreaterThanOrEqual(compile.mock.calls[0][1].groupSize);
      expect(facts.registers ?? facts.groupSizeMultiple).toBeGreaterThan(0);
      expect(Buffer.from(facts.binary()).includes(compile.mock.calls[0][1].name)).toBe(true);
      expect(await y.toArray()).toEqual([2, 3]);
    });

    test.for([1, 4097, 300_001, 3_000_001, 70_000_003])(
      "%i bytes go there and back",
      async (size) => {
        using device = await openDevice();
        const bytes = Buffer.alloc(
          size,
          Uint8Array.from({ length: 251 }, (_, i) => i + 1),
        );
        const back = await device.array(new Uint8Array(bytes)).data();
        expect([bytes.equals(back), back.buffer.byteLength]).toEqual([true, size]);
      },
    );

    test("one device computes in place on memory that another exposes", async () => {
      using owner = await openDevice();
      using guest = await openBeside(owner);
      const x = owner.array([0, 1, 2, 3, 4, 5]);
      expect(expose(x.slice("1:5"))).toMatchObject({ ...handlesOf(owner), size: 16 });
      const [handle, offset] = locate(x.slice("1:5"));
      await owner.synchronize();

      const square = wrap(guest, handle, { dtype: "float32", shape: [2, 2], offset });
      const strides = [1, 2];
      const flipped = wrap(guest, handle, { dtype: "float32", shape: [2, 2], strides, offset });
      square.add(flipped, { out: square });
      [square, flipped].forEach((array) => array.dispose());
      await guest.synchronize();
      expect(await x.toArray()).toEqual([0, 2, 5, 5, 8, 5]);
    });

    test("wrap and expose refuse what they cannot vouch for", async () => {
      using owner = await openDevice();
      using guest = await openBeside(owner);
      using other = await cpu.openDevice();
      const x = owner.array([1, 2, 3, 4]);
      const [handle] = locate(x);
      await owner.synchronize();
      const options = { dtype: "float32", shape: 4 };
      for (const bad of [0n, 8n, -1n, 2n ** 64n, Number(handle), null])
        expect(() => wrap(guest, bad, options)).toThrow(ArgumentError);
      expect(() => wrap(guest, handle, { ...options, shape: 2 ** 28 })).toThrow(ShapeError);
      expect(() => wrap(owner, handle, options)).toThrow(/allocated that memory itself/);
      expect(() => wrap(other, handle, options)).toThrow(/cpu backend/);
      expect(() => expose(other.array([1]))).toThrow(/cpu backend/);
      expect(() => expose(x.slice("::2"))).toThrow(ShapeError);
      expect(await wrap(guest, handle, options).toArray()).toEqual([1, 2, 3, 4]);
    });

    test("the addon refuses stale handles, overruns and launches that do not fit", async () => {
      using device = await openDevice();
      const backend = backendOf(device);
      const launch = vi.spyOn(backend, "launch");
      const y = device.array([1, 2]).add(1);
      await device.synchronize();
      const [program, buffers, args, groups] = launch.mock.calls[0];
      const [buffer, freed] = [backend.allocate(256), backend.allocate(256)];
      backend.free(freed);

      expect(() => backend.write(freed, new Uint8Array(4))).toThrow(/No such handle/);
      expect(() => backend.write(buffer, new Uint8Array(512))).toThrow(DeviceError);
      await expect(backend.read(buffer, -1, 4)).rejects.toThrow(/out of range/);
      const stale = buffers.map(() => freed);
      expect(() => backend.launch(program, stale, args, groups)).toThrow(/No such handle/);
      expect(() => backend.launch(program, [], args, groups)).toThrow(/does not match/);
      expect(() => backend.launch(program, buffers, args.slice(1), groups)).toThrow(/not match/);
      for (const command of [null, new Uint8Array(3), new Uint8Array(64).fill(255)])
        expect(() => backend.queue.launch(command)).toThrow();
      expect(await y.toArray()).toEqual([2, 3]);
    });
  });
}
