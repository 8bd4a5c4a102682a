import { blas, divide } from "@gpuarray/core";
import { input, type Elements } from "../inputs.js";
import { floats, type Workload } from "../workload.js";

/** Nothing pins the scale of u against v, so rounding moves it a little at every step. */
const TOLERANCE = 2e-4;

/**
 * The column scales in float64. On a random kernel each step changes them about n times less than
 * the one before, so those after a small change are left out.
 */
function columnScales(kernel: Elements, n: number, steps: number): Float64Array {
  const row = new Float64Array(n);
  let v = new Float64Array(n).fill(1);
  for (let step = 0, settled = false; step < steps && !settled; step++) {
    const sums = new Float64Array(n);
    for (let i = 0; i < n; i++) {
      let sum = 0;
      for (let j = 0; j < n; j++) sum += (row[j] = kernel(i, j)) * v[j];
      const u = 1 / n / sum;
      for (let j = 0; j < n; j++) sums[j] += row[j] * u;
    }
    const next = sums.map((sum) => 1 / n / sum);
    settled = next.every((scale, j) => Math.abs(scale / v[j] - 1) < TOLERANCE);
    v = next;
  }
  return v;
}

export const sinkhorn = (n: number, steps: number): Workload => ({
  name: `Sinkhorn ${n}×${n}, ${steps} steps`,
  operation: "sinkhorn",
  options: { steps },
  inputs: [input([n, n])],
  work: { bytes: 8 * steps * n * n },
  start(arrays, { device, own }) {
    const kernel = floats(arrays[0]);
    const [u, v] = [own(device.empty(n)), own(device.empty(n))];
    const recording = own(
      device.record(() => {
        v.assign(1);
        for (let step = 0; step < steps; step++) {
          divide(1 / n, blas.gemv(kernel, v, { out: u }), { out: u });
          divide(1 / n, blas.gemv(kernel.T, u, { out: v }), { out: v });
        }
      }),
    );
    return {
      step: () => void recording.replay(),
      outputs() {
        // The check is of a replay, not of the run that was recorded.
        v.assign(NaN);
        recording.replay();
        return [v];
      },
    };
  },
  oracle([kernel], pick) {
    const v = columnScales(kernel, n, steps);
    return [0, n >> 1, pick(n)].map((j) => ({
      output: 0,
      index: [j],
      value: v[j],
      tolerance: TOLERANCE,
    }));
  },
});
