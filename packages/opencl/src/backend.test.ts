import { CompileError, DeviceError } from "@gpuarray/core";
import { createDevice } from "@gpuarray/core/backend";
import { expect, test } from "vitest";
import { describeOn } from "../../../test/backends.js";
import { LIBRARY, loadAddon } from "./addon.js";
import { OpenClBackend } from "./backend.js";
import { findDevices } from "./devices.js";

const open = () => new OpenClBackend(new (loadAddon().Queue)(LIBRARY, 0), findDevices()[0]);

describeOn("opencl", () => {
  test("a kernel that does not compile throws at the call, and the device goes on", async () => {
    const backend = open();
    using device = createDevice(backend);
    const x = device.array([1, 2]);
    const out = x.add(1);
    backend.print = () => "__kernel void broken() { missing = 1; }";
    expect(() => x.mul(5, { out })).toThrow(CompileError);
    expect(() => x.mul(5, { out })).toThrow(/missing/);
    expect(await out.add(1).toArray()).toEqual([3, 4]);
  });

  test("the addon refuses stale handles and ranges that overrun", async () => {
    const backend = open();
    const [buffer, freed] = [backend.allocate(256), backend.allocate(256)];
    backend.free(freed);
    expect(() => backend.write(freed, new Uint8Array(4))).toThrow(/No such handle/);
    expect(() => backend.write(buffer, new Uint8Array(512))).toThrow(DeviceError);
    await expect(backend.read(buffer, -1, 4)).rejects.toThrow(/out of range/);
    backend.dispose();
  });
});
