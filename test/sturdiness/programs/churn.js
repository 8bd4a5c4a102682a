// Repeats each kind of work that is named, and prints how far memory grew in the second half.
import { setImmediate, setTimeout } from "node:timers/promises";
import { cdist, elementwise, kernel, reduction, take } from "@gpuarray/core";
import { handleOf, lentArray } from "./sharing.js";

const [backendName, ...kinds] = process.argv.slice(2);
const backend = await import(`@gpuarray/${backendName}`);
const device = await backend.openDevice();
const lent = await lentArray(backend, device);
const x = device.array([0]);
const outside = device.array([1], { dtype: "int32" });

const isJavaScript = backendName === "cpu";
const isGpu = device.info.kind === "gpu";
/** Opening takes a good part of a second on some drivers. */
const DEVICES = {
  wasm: 40,
  cpu: 1000,
  cuda: 200,
  opencl: isGpu ? 16 : 1000,
  webgpu: isGpu ? 16 : 60,
};

/** For each kind, the number of rounds and what one does. Each adds 1 to `x`. */
const KINDS = {
  // Four to a round. Drivers on the CPU wake a thread for each, and so get a tenth of the million.
  operations: [
    isGpu || isJavaScript ? 250_000 : 25_000,
    () => device.scope(() => void x.assign(x.add(1).add(x).sub(x))),
  ],
  recordings: [
    2000,
    () => {
      const recording = device.record(() => x.assign(x.add(0.5)));
      recording.replay();
      recording.dispose();
    },
  ],
  profiles: [500, () => device.profile(() => void x.add(1, { out: x }))],
  transfers: [
    1000,
    () => {
      const uploaded = device.array(new Float32Array(2 ** 16));
      const read = uploaded.data();
      uploaded.dispose();
      x.add(1, { out: x });
      return read;
    },
  ],
  wraps: [
    1000,
    () => {
      const wrapped = backend.wrap(device, handleOf(backend, lent), {
        dtype: "float32",
        shape: 1,
      });
      x.add(1, { out: x }).add(wrapped, { out: x });
      wrapped.dispose();
    },
  ],
  kernels: [
    isJavaScript ? 400 : 20,
    () => {
      // Filling the program cache for real takes thousands of kernels.
      Object.defineProperty(x.context.programs, "isFull", { value: true, configurable: true });
      const params = { out: { dtype: "float32", access: "readwrite" } };
      const body = (_, { out }) => out.set(0, out.get(0).add(1));
      const increment = kernel({ name: "increment", params, body, groupSize: 1, checked: false });
      device.compile(increment).launch({ out: x }, { groups: 1 });
      delete x.context.programs.isFull;
    },
  ],
  // Each function holds 32 KB of the heap.
  closures: [
    400,
    () => {
      const captured = new Array(2 ** 12).fill(0.5);
      const half = (a) => a.add(captured[0]);
      const metric = reduction({
        map: (a, b) => half(a.min(b)),
        identity: 0,
        combine: (s, t) => s.add(t),
      });
      const rows = x.slice(null);
      cdist(rows, rows, { metric, out: rows });
      elementwise(half)(x, { out: x });
    },
  ],
  errors: [
    6000,
    async () => {
      const failed = take(x, outside);
      await failed.data().catch(() => x.add(1, { out: x }));
      failed.dispose();
    },
  ],
  devices: [
    DEVICES[backendName],
    async () => {
      const visitor = await backend.openDevice();
      const read = visitor.array(new Float32Array(2 ** 16)).data();
      visitor.dispose();
      await read;
      x.add(1, { out: x });
    },
  ],
};

/** Drivers give memory back on their own threads, so this is the least of a few looks. */
async function measure() {
  await x.data();
  const looks = [];
  for (let i = 0; i < 4; i++) {
    globalThis.gc();
    await setTimeout(isGpu ? 100 : 10);
    looks.push(process.memoryUsage());
  }
  const least = (key) => Math.min(...looks.map((look) => look[key]));
  const { live, pooled } = device.memory();
  return { heap: least("heapUsed"), resident: least("rss"), device: live + pooled };
}

async function repeat(count, round) {
  for (let i = 1; i <= count; i++) {
    await round();
    // Work that waits in a driver's queue takes memory too.
    if (i % 250 === 0) await x.data();
    // So does garbage, and the allocator keeps whatever it once needed.
    if (i % Math.ceil(count / 20) === 0) {
      // Weak references hold on until the event loop turns, which no await on cpu makes it do.
      await setImmediate();
      globalThis.gc();
    }
  }
  return measure();
}

const report = [];
for (const kind of kinds) {
  const [rounds, round] = KINDS[kind];
  x.assign(0);
  const before = await repeat(rounds / 2, round);
  const after = await repeat(rounds / 2, round);
  const growth = Object.keys(after).map((key) => [key, after[key] - before[key]]);
  report.push({ kind, missed: rounds - (await x.item()), ...Object.fromEntries(growth) });
}
console.log(JSON.stringify(report));
