// What only a process with the garbage collector exposed can show.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { describeOn } from "../../../test/backends.js";

const OPEN = `const { openDevice, gpuDeviceOf } = await import("@gpuarray/webgpu");
  const device = await openDevice();`;

async function run(script) {
  const flags = ["--expose-gc", "--input-type=module", "-e", `${OPEN}\n${script}`];
  return (await promisify(execFile)(process.execPath, flags, { timeout: 200_000 })).stdout.trim();
}

describeOn("webgpu", () => {
  test("devices that were disposed with a read in flight can be collected", async () => {
    const script = `const held = [];
      async function visit(options) {
        const visitor = await openDevice(options);
        const read = visitor.array([1]).item();
        held.push(new WeakRef(visitor.lost), new WeakRef(gpuDeviceOf(visitor)));
        visitor.dispose();
        return read;
      }
      let sum = 0;
      for (let i = 0; i < 2; i++) sum += await visit();
      for (let i = 0; i < 10; i++) sum += await visit({ gpuDevice: gpuDeviceOf(device) });
      const left = () => new Set(held.flatMap((ref) => ref.deref() ?? [])).size;
      for (let i = 0; i < 50 && left() > 1; i++) await new Promise((done) => setTimeout(() => done(gc()), 1));
      console.log(sum, left());`;
    expect(await run(script)).toBe("12 1");
  });
});
