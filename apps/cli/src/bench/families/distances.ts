import { cdist } from "@gpuarray/core";
import { input, total, type Elements } from "../inputs.js";
import { byElement, TOLERANCE } from "../probes.js";
import { calling, type Workload } from "../workload.js";

type Distance = (a: Elements, i: number, b: Elements, j: number, depth: number) => number;

const METRICS = {
  manhattan: (a, i, b, j, depth) => total(depth, (p) => Math.abs(a(i, p) - b(j, p))),
  euclidean(a, i, b, j, depth) {
    let squares = 0;
    for (let p = 0; p < depth; p++) squares += (a(i, p) - b(j, p)) ** 2;
    return Math.sqrt(squares);
  },
} satisfies Record<string, Distance>;

export const allPairs = (n: number, depth: number, metric: keyof typeof METRICS): Workload => ({
  name: `cdist ${n}×${n}×${depth}, ${metric}`,
  operation: "cdist",
  options: { metric },
  inputs: [input([n, depth]), input([n, depth])],
  work: { flops: (metric === "manhattan" ? 2 : 3) * n * n * depth },
  start: calling((a, b) => cdist(a, b, { metric })),
  oracle: byElement([n, n], TOLERANCE.float32, ([a, b], i, j) =>
    METRICS[metric](a, i, b, j, depth),
  ),
});

/** Peers take Euclidean distances from a matrix product, which cancels. Here they do as we do. */
export function allPairsByDifferences(n: number, depth: number): Workload {
  const usual = allPairs(n, depth, "euclidean");
  const options = { ...usual.options, by: "differences" };
  return { ...usual, name: `${usual.name}, peers by differences`, options };
}
