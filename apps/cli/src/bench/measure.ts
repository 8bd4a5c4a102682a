import { isGpuArray, type Device, type GpuArray, type OpenDevice } from "@gpuarray/core";
import { cycleOf, PERIOD, sizeOf, type Input } from "./inputs.js";
import { verify, type Probe } from "./probes.js";
import { timeSteps } from "./timing.js";
import type { Job, Setting, Workload } from "./workload.js";

function build({ device, own }: Setting, x: Input, position: number): GpuArray {
  const size = sizeOf(x.shape);
  const cycle = own(device.array(cycleOf(x, position).subarray(0, size), { dtype: x.dtype }));
  const flat = own(device.empty(size, { dtype: x.dtype }));
  const whole = size - (size % PERIOD);
  if (whole > 0) flat.slice({ stop: whole }).reshape([-1, PERIOD]).assign(cycle);
  flat.slice({ start: whole }).assign(cycle.slice({ stop: size - whole }));
  const view = flat.reshape(x.shape).slice("...", `${x.start}:`).slice("...", `::${x.step}`);
  return x.axes ? view.transpose(x.axes) : view;
}

async function withJob<T>(
  device: Device,
  workload: Workload,
  use: (job: Job) => Promise<T>,
): Promise<T> {
  const resources: Disposable[] = [];
  const setting: Setting = { device, own: (resource) => (resources.push(resource), resource) };
  try {
    const arrays = workload.inputs.map((x, position) => build(setting, x, position));
    return await use(await workload.start(arrays, setting));
  } finally {
    for (const resource of resources.reverse()) resource[Symbol.dispose]();
  }
}

async function check(job: Job, probes: readonly Probe[]): Promise<void> {
  const outputs = await job.outputs();
  for (const probe of probes) {
    const output = outputs[probe.output];
    const found = isGpuArray(output)
      ? await output.slice(...probe.index).item()
      : output[probe.index[0] ?? 0];
    verify(probe, Number(found));
  }
}

/** Runs a workload once, which compiles it, and throws if its result is wrong. */
export const rehearse = (
  device: Device,
  workload: Workload,
  probes: readonly Probe[],
): Promise<void> => withJob(device, workload, (job) => check(job, probes));

/** Checks a workload, and gives the median time of one call in microseconds. */
export const time = (
  device: Device,
  workload: Workload,
  probes: readonly Probe[],
  batchMilliseconds: number,
): Promise<number> =>
  withJob(device, workload, async (job) => {
    await check(job, probes);
    return timeSteps(job.step, () => device.synchronize(), batchMilliseconds);
  });

/** The most bytes that one call holds beyond its inputs. A peak never falls, so it opens a device. */
export async function weigh(open: OpenDevice, workload: Workload): Promise<number> {
  using device = await open();
  return await withJob(device, workload, async (job) => {
    const before = device.memory().live;
    await job.step();
    await device.synchronize();
    return device.memory().peak - before;
  });
}
