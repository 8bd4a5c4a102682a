// Whole programs under `jit`, and how long the host takes to get work started.
import { add } from "../families/elementwise.js";
import {
  crossEntropyGradient,
  gaussianGradient,
  softMinimumGradient,
} from "../families/gradients.js";
import { recorded } from "../families/jitted.js";
import { firstCall, newShapes, oneLaunch, tracing } from "../families/latency.js";
import {
  allenCahn,
  attention,
  blackScholes,
  crossEntropy,
  gaussian,
} from "../families/programs.js";
import { heat, layerNormGelu, nBody, rmsNorm, softMinimum } from "../families/programs.js";
import { adam, sgd, sgdByGrad } from "../families/training.js";
import { input } from "../inputs.js";
import type { Limit, Workload } from "../workload.js";
import type { Scale } from "./scale.js";
import { aim, cuda, PORTABLE, shares } from "./targets.js";

const ALL = ["cuda", ...PORTABLE];

const limit = (workload: Workload, ...limits: Limit[]): Workload => ({ ...workload, limits });

const launches = (most: number): Limit => ({ runners: ALL, launches: most });

export function programs({ side, count }: Scale): Workload[] {
  const [n, rows, columns] = [side(8192), side(16_384), side(4096)];
  const small = add(input([1024]));
  const step = sgd(side(128), side(784), side(512));
  // Without graphs, a step is bound by the cost of its launches.
  const byLaunch: Limit = { runners: PORTABLE, workload: small.name, timesForEachLaunch: 1.2 };
  const aimed = [
    limit(aim(heat(n), cuda(1), shares(0.7)), launches(1)),
    limit(aim(layerNormGelu(rows, columns), cuda(0.95), shares(0.7)), launches(1)),
    limit(aim(blackScholes(count(2 ** 25)), cuda(0.9), shares(0.6)), launches(1)),
    limit(aim(nBody(n), cuda(1.1), shares(0.6)), launches(2)),
    limit(aim(gaussian(rows), cuda(1), shares(0.6)), launches(2)),
    limit(aim(attention(16, columns), cuda(1), shares(0.7)), launches(3)),
    limit(aim(step, cuda(1.2)), launches(14), byLaunch),
  ];
  const others = [
    adam(columns),
    rmsNorm(rows, columns),
    allenCahn(n),
    crossEntropy(rows, columns),
    softMinimum(n),
  ];
  // A peer that stored these pairs would need 275 GB.
  const huge = { ...aim(gaussian(side(262_144)), shares(0.6)), isOursAlone: true };
  const chain = tracing(side(1000));
  return [
    // These lead, so that nothing in the process has met their programs.
    ...aimed.map((program) =>
      limit(aim(firstCall(program)), { runners: ["cuda"], microseconds: 400_000 }),
    ),
    ...others.map(firstCall),
    ...aimed,
    limit(aim(recorded(step), cuda(1.1)), byLaunch),
    limit(huge, launches(2), { runners: ["cuda"], microseconds: 38_000 }),
    ...others,
    limit(sgdByGrad(step), { runners: ALL, workload: step.name, times: 1.1 }),
    recorded(sgdByGrad(step)),
    limit(gaussianGradient(rows), { runners: ALL, workload: gaussian(rows).name, times: 4 }),
    crossEntropyGradient(rows, columns),
    softMinimumGradient(n),
    small,
    limit(oneLaunch(1024), launches(1), { runners: ALL, workload: small.name, microseconds: 2 }),
    ...newShapes(side(1024)).map((workload) => limit(workload, { runners: ALL, microseconds: 50 })),
    chain,
    { ...tracing(10 * side(1000)), tenth: chain.name },
  ];
}
