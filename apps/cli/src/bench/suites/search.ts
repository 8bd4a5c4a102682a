// Nearest neighbours, whose speed depends on the data. So they also meet clusters and ties.
import { firstCall } from "../families/latency.js";
import { clustered, kMeansStep, nearest } from "../families/neighbours.js";
import { input, type Input, type InputDType } from "../inputs.js";
import type { Workload } from "../workload.js";
import type { Scale } from "./scale.js";
import { aim, cuda, shares } from "./targets.js";

const points = (n: number, depth: number, dtype: InputDType = "float32"): Input =>
  input([n, depth], { low: 0.5, high: 1.5, dtype });

const aimed = (ratio: number, workload: Workload): Workload =>
  aim(workload, { ...cuda(ratio), mostExtraBytes: 256e6 }, shares(0.55));

const within = (microseconds: number, workload: Workload): Workload => ({
  ...workload,
  isOursAlone: true,
  limits: [{ runners: ["cuda"], microseconds }],
});

export function search({ side, count }: Scale): Workload[] {
  const [n, m, cloud] = [side(262_144), side(4096), side(131_072)];
  const usual = nearest(side(8192), points(n, 128), 10);
  const equal = nearest(side(8192), { ...points(n, 128), high: 0.5 }, 10);
  const step = kMeansStep(points(count(2 ** 20), 64), side(256));
  return [
    // This leads, so that nothing in the process has met its programs.
    within(1e6, firstCall(step)),
    aimed(5, usual),
    aimed(3, nearest(m, points(n, 128), 100)),
    aimed(1.5, nearest(m, points(n, 768, "float16"), 10, "dot")),
    aimed(1, nearest(1, points(count(2 ** 20), 768), 10, "dot")),
    within(9000, aim(nearest(cloud, points(cloud, 3), 10), shares(0.55))),
    aimed(1.5, step),
    nearest(m, points(n, 128), 256),
    nearest(m, points(n, 384), 10, "cosine"),
    { ...nearest(m, points(n, 128), 10, "manhattan"), isOursAlone: true },
    clustered(usual, 256, 4),
    clustered(usual, 512, 100),
    // No bound can tell these points apart, so every query falls back.
    within(40_000, clustered(usual, 2, 1000)),
    within(40_000, { ...equal, name: `${equal.name}, all equal` }),
  ];
}
