// Drops arrays, recordings and generators undisposed, with their work in flight, and then a device.
import { setTimeout } from "node:timers/promises";
import { handleOf, lentArray } from "./sharing.js";

const backend = await import(`@gpuarray/${process.argv[2]}`);
const device = await backend.openDevice();

async function collectUntil(isDone) {
  for (let i = 0; i < 200 && !isDone(); i++) {
    await setTimeout(1);
    globalThis.gc();
    await setTimeout(1);
  }
}

const view = device.array([1, 2]).add(1).slice(1);
const lent = await lentArray(backend, device);

function forget() {
  for (let i = 0; i < 100; i++) view.add(i);
  device.record(() => view.add(1).add(1)).replay();
  device.random();
  backend.wrap?.(device, handleOf(backend, lent), { dtype: "float32", shape: [] }).add(1);
  return view.add(4).item();
}
const read = forget();
const before = device.memory().live;
await collectUntil(() => device.memory().live === 256);

const forgotten = await backend
  .openDevice()
  .then((other) => (other.array([1]), new WeakRef(other)));
await collectUntil(() => !forgotten.deref());

console.log(
  JSON.stringify({
    before,
    after: device.memory().live,
    values: [await read, await view.item(), await lent.slice(0).item()],
    isDeviceCollected: !forgotten.deref(),
  }),
);
