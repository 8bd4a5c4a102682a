// Ends a device under pending work, and prints what became of all that was waiting for it.
import { rawKernel } from "@gpuarray/core";

const { openDevice, gpuDeviceOf } = await import(`@gpuarray/${process.argv[2]}`);
const device = await openDevice();
const x = device.array([1, 2]);
const large = device.empty(2 ** 22);
const recording = device.record(() => x.add(1).add(1));

const stray = rawKernel({
  name: "stray",
  params: { out: { dtype: "float32", access: "readwrite" } },
  source: { cuda: "out[1ll << 40] = 1;", opencl: "out[1l << 40] = 1;", wgsl: "out[0] = 1;" },
});
const kernel = device.compile(stray);
await device.synchronize();

const outcomeOf = async (call) => {
  try {
    await call();
    return "nothing";
  } catch (error) {
    return error.name;
  }
};
const waits = () =>
  [
    ...Array(200).fill(() => x.data()),
    () => large.data(),
    () => device.profile(() => x.add(1)),
    () => device.synchronize(),
  ].map(outcomeOf);

kernel.launch({ out: x }, { groups: 1 });
const pending = waits();
// WebGPU has no faults, but its device can go.
gpuDeviceOf?.(device).destroy();

const distinct = async (outcomes) => [...new Set(await Promise.all(outcomes))];
const report = {
  pending: await distinct(pending),
  lost: (await device.lost).name,
  later: await distinct([
    ...waits(),
    outcomeOf(() => x.add(1)),
    outcomeOf(() => recording.replay()),
  ]),
};
for (const each of [recording, x, large, device]) each.dispose();
console.log(JSON.stringify(report));
