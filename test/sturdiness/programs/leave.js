// Ends the process, or worker threads, with work in flight.
import { once } from "node:events";
import { writeSync } from "node:fs";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { elementwise } from "@gpuarray/core";

const [backendName, who, how] = process.argv.slice(2);
const { openDevice } = await import(`@gpuarray/${backendName}`);
const device = await openDevice();
const x = device.array(new Float32Array(2 ** 18).fill(1));

/** A kernel that no driver has cached, since some compile on their own threads, after the launch. */
function startWork() {
  const step = Math.random();
  const advance = elementwise((a) => a.add(step));
  for (let i = 0; i < 20; i++) advance(x, { out: x });
}

const ENDINGS = {
  return: () => undefined,
  dispose: () => device.dispose(),
  exit() {
    void x.data();
    process.exit();
  },
  async "terminate while reading"() {
    parentPort.postMessage("now");
    for (;;) await x.data();
  },
  async "terminate when idle"() {
    await device.synchronize();
    parentPort.postMessage("now");
    setInterval(() => undefined, 1000);
  },
};

if (isMainThread && who === "workers") {
  const start = (ending) => {
    const worker = new Worker(new URL(import.meta.url), { argv: [backendName, who, ending] });
    return once(
      worker.on("message", () => worker.terminate()),
      "exit",
    );
  };
  const codes = await Promise.all(how.split(",").map(start));
  console.log(JSON.stringify({ codes: codes.flat(), last: (await x.data()).at(-1) }));
} else {
  if (isMainThread) writeSync(1, "true");
  startWork();
  await ENDINGS[how]();
}
