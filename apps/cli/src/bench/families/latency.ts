// Workloads whose time is the host's, so they have no rate and no peer.
import { gamma, jit, type GpuArray } from "@gpuarray/core";
import { total } from "../inputs.js";
import { byElement, TOLERANCE } from "../probes.js";
import { median, timeBatch } from "../timing.js";
import { calling, type Workload } from "../workload.js";
import { chainedAdds } from "./elementwise.js";
import { jitting } from "./jitted.js";
import { nearOne } from "./programs.js";

const LATENCY = { work: { bytes: 0 }, isOursAlone: true };

export const firstCall = (workload: Workload): Workload => ({
  ...workload,
  ...LATENCY,
  name: `first call of ${workload.name}`,
  isCold: true,
});

/** New lengths stay between the same powers of two, and equally aligned, to need no new kernel. */
const [SPACING, BATCHES] = [16, 15];

const shortestFor = (calls: number): number => SPACING * (BATCHES + 1) * calls + 1;

const onNewShapes = (
  operation: string,
  calls: number,
  call: (x: GpuArray) => GpuArray,
  oracle: Workload["oracle"],
): Workload => ({
  ...LATENCY,
  name: `eager ${operation} on a new shape`,
  operation,
  inputs: [nearOne(shortestFor(calls) + SPACING * BATCHES * calls)],
  oracle,
  start: async ([x], setting) => ({
    ...(await calling(call)([x.slice({ stop: shortestFor(calls) })], setting)),
    async time() {
      const views = Array.from({ length: BATCHES * calls }, (_, i) =>
        x.slice({ stop: x.size - SPACING * i }),
      ).values();
      const step = (): void => call(views.next().value as GpuArray).dispose();
      const drain = (): Promise<void> => setting.device.synchronize();
      const times: number[] = [];
      while (times.length < BATCHES) times.push(await timeBatch(step, drain, calls));
      return (1000 * median(times)) / calls;
    },
  }),
});

/** Stirling's series, far enough out for it to be good to 10⁻⁸. */
function gammaOf(x: number): number {
  if (x < 10) return gammaOf(x + 1) / x;
  const series = 1 / (12 * x) - 1 / (360 * x ** 3);
  return Math.sqrt((2 * Math.PI) / x) * (x / Math.E) ** x * Math.exp(series);
}

/** Each batch has `calls` lengths. */
export function newShapes(calls: number): Workload[] {
  const n = shortestFor(calls);
  const mapping = (formula: (x: number) => number): Workload["oracle"] =>
    byElement([n], TOLERANCE.float32, ([x], i) => formula(x(i)));
  const [doubles, gammas] = [mapping((x) => x + x), mapping(gammaOf)];
  const sum = byElement([], TOLERANCE.float32, ([x]) => total(n, (p) => x(p)));
  return [
    onNewShapes("add", calls, (x) => x.add(x), doubles),
    onNewShapes("sum", calls, (x) => x.sum(), sum),
    onNewShapes("gamma", calls, (x) => gamma(x), gammas),
  ];
}

export const oneLaunch = (n: number): Workload => ({
  ...LATENCY,
  name: `jitted a*b + a ${n}`,
  operation: "oneLaunch",
  inputs: [nearOne(n), nearOne(n)],
  start: jitting((a, b) => a.mul(b).add(a)),
  oracle: byElement([n], TOLERANCE.float32, ([a, b], i) => a(i) * b(i) + a(i)),
});

/** Each call is of a new function, so it is traced and planned again, but finds its kernels. */
export const tracing = (count: number): Workload => ({
  ...chainedAdds(nearOne(16), count),
  ...LATENCY,
  name: `tracing and planning ${count} operations`,
  start: calling((...arrays) =>
    jit((sum: GpuArray, b: GpuArray) => {
      for (let i = 0; i < count; i++) sum = sum.add(b);
      return sum;
    })(arrays[0], arrays[1]),
  ),
});
