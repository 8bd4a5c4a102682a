import { GpuArrayError, type Device } from "@gpuarray/core";
import { randomMatrix, type Matrix, type Workload } from "./workloads.js";

const BATCHES = 7;
const BATCH_MILLISECONDS = 50;
const SAMPLES = 64;

/** Compares a sample of the result with float64, since a wrong answer's time means nothing. */
async function verify(workload: Workload, inputs: readonly Matrix[]): Promise<void> {
  using result = workload.run(...inputs.map(({ array }) => array));
  const data = await result.data();
  const columns = result.shape.at(-1) ?? 1;
  for (let sample = 0; sample < Math.min(SAMPLES, data.length); sample++) {
    const index = sample === 0 ? data.length - 1 : Math.floor(Math.random() * data.length);
    const expected = workload.expected(inputs, Math.floor(index / columns), index % columns);
    if (Math.abs(data[index] - expected) <= 2e-5 * expected) continue;
    throw new GpuArrayError(
      `${workload.name}: element ${index} is ${data[index]}, not ${expected}.`,
    );
  }
}

/** The median wall time of one call in microseconds, with its result allocated and freed. */
export async function measure(device: Device, workload: Workload): Promise<number> {
  const inputs = workload.shapes.map((shape) => randomMatrix(device, shape));
  const arrays = inputs.map(({ array }) => array);
  const timeBatch = async (calls: number): Promise<number> => {
    await device.synchronize();
    const start = performance.now();
    for (let call = 0; call < calls; call++) workload.run(...arrays).dispose();
    await device.synchronize();
    return performance.now() - start;
  };
  try {
    await verify(workload, inputs);
    // Finding the batch size is also the warm-up.
    let calls = 1;
    while ((await timeBatch(calls)) < BATCH_MILLISECONDS) calls *= 2;
    const times: number[] = [];
    while (times.length < BATCHES) times.push(await timeBatch(calls));
    return (1000 * times.sort((a, b) => a - b)[BATCHES >> 1]) / calls;
  } finally {
    for (const array of arrays) array.dispose();
  }
}
