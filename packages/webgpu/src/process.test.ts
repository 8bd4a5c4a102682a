// Dawn aborts the process over much that a browser would shrug off.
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
  test("process.exit ends a process that has reads pending", async () => {
    const script = `device.array([1, 2]).data();
      device.synchronize();
      console.log("leaving");
      process.exit();`;
    expect(await run(script)).toBe("leaving");
  });

  test("worker threads have devices of their own, and end with them open", async () => {
    const work = `(async () => { ${OPEN}
      const { parentPort, workerData } = await import("node:worker_threads");
      parentPort.postMessage(await device.array([workerData]).add(1).item());
      device.array([0]).add(1);
    })()`;
    const script = `const { Worker } = await import("node:worker_threads");
      const { once } = await import("node:events");
      const results = await Promise.all([1, 2].map(async (workerData) => {
        const worker = new Worker(${JSON.stringify(work)}, { eval: true, workerData });
        return (await Promise.all([once(worker, "message"), once(worker, "exit")])).flat();
      }));
      console.log(results.join(" "), await device.array([4]).item());`;
    expect(await run(script)).toBe("2,0 3,0 4");
  });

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
      for (let i = 0; i < 5; i++) sum += await visit();
      for (let i = 0; i < 1000; i++) sum += await visit({ gpuDevice: gpuDeviceOf(device) });
      const left = () => new Set(held.flatMap((ref) => ref.deref() ?? [])).size;
      for (let i = 0; i < 50 && left() > 1; i++) await new Promise((done) => setTimeout(() => done(gc()), 1));
      console.log(sum, left());`;
    expect(await run(script)).toBe("1005 1");
  });
});
