// WebGPU reports errors late, and drops the work around them without a word to the reader.
import { CompileError, DeviceError } from "@gpuarray/core";
import { createDevice } from "@gpuarray/core/backend";
import { expect, test } from "vitest";
import { describeOn } from "../../../test/backends.js";
import { WebGpuBackend } from "./backend.js";

let gpu;

async function open() {
  gpu ??= (await import("webgpu")).create([]);
  const raw = await (await gpu.requestAdapter()).requestDevice();
  const backend = new WebGpuBackend(raw, { backend: "webgpu", name: "test", kind: "gpu" });
  return { raw, backend, device: createDevice(backend) };
}

describeOn("webgpu", () => {
  test("a kernel that does not compile rejects the read, and never shows earlier output", async () => {
    const { backend, device } = await open();
    const x = device.array([1, 2]);
    const out = x.add(1);
    expect(await out.toArray()).toEqual([2, 3]);
    backend.print = () => "fn broken( {";
    x.mul(5, { out });
    const error = await out.toArray().catch((error) => error);
    expect(error).toBeInstanceOf(CompileError);
    expect(error.source).toBe("fn broken( {");
  });

  test("a lost device rejects reads and synchronize", async () => {
    const { raw, device } = await open();
    const read = device.array([1, 2]).add(1).toArray();
    raw.destroy();
    await expect(read).rejects.toThrow(DeviceError);
    await expect(device.synchronize()).rejects.toThrow(DeviceError);
    expect(await device.lost).toBeInstanceOf(DeviceError);
  });

  test("the default limits are enough for a tiled product", async () => {
    using device = (await open()).device;
    const x = device.ones([40, 40]);
    expect(await x.matmul(x).mean().item()).toBe(40);
  });

  test("data in shared memory uploads", async () => {
    using device = (await open()).device;
    const shared = new Int32Array(new SharedArrayBuffer(8)).fill(4);
    expect(await device.array(shared).toArray()).toEqual([4, 4]);
  });
});
