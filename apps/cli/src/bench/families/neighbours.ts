import { addAt, jit, knn, type GpuArray } from "@gpuarray/core";
import { describe, input, type Elements, type Input } from "../inputs.js";
import { TOLERANCE, type Probe } from "../probes.js";
import { calling, type Workload } from "../workload.js";

type Metric = "euclidean" | "dot" | "cosine" | "manhattan";

function distanceOf(metric: Metric, query: readonly number[], points: Elements, j: number): number {
  let [sum, own, theirs] = [0, 0, 0];
  for (const [p, a] of query.entries()) {
    const b = points(j, p);
    sum += metric === "euclidean" ? (a - b) ** 2 : metric === "manhattan" ? Math.abs(a - b) : a * b;
    own += a * a;
    theirs += b * b;
  }
  if (metric === "cosine") return 1 - sum / Math.sqrt(own * theirs);
  return metric === "euclidean" ? Math.sqrt(sum) : sum;
}

const rowOf = (x: Elements, i: number, depth: number): number[] =>
  Array.from({ length: depth }, (_, p) => x(i, p));

/** Queries like the `points`, whose shape is `[n, depth]`. */
export function nearest(
  m: number,
  points: Input,
  k: number,
  metric: Metric = "euclidean",
): Workload {
  const [n, depth] = points.shape;
  const tolerance = TOLERANCE[points.dtype];
  const magnitude = metric === "cosine" ? 1 : undefined;
  return {
    name: `knn${metric === "euclidean" ? "" : ` by ${metric}`}, k = ${k}, ${m} in ${describe(points)}`,
    operation: "knn",
    options: { k, metric },
    inputs: [{ ...points, shape: [m, depth] }, points],
    work: { flops: (metric === "euclidean" ? 3 : 2) * m * n * depth },
    weighed: true,
    start: calling((a, b) => knn(a, b, k, { metric })),
    oracle([a, b], pick) {
      const i = pick(m);
      const query = rowOf(a, i, depth);
      const distances = new Float64Array(n).map((_, j) => distanceOf(metric, query, b, j));
      const sorted = metric === "dot" ? distances.toSorted().reverse() : distances.toSorted();
      const probes = [...sorted.subarray(0, k)].map((value, rank): Probe => ({
        output: 0,
        index: [i, rank],
        value,
        tolerance,
        magnitude,
      }));
      // Rounding may swap two points that are about as near.
      if (Math.abs(sorted[0] - sorted[1]) <= 2 * tolerance * (magnitude ?? sorted[0]))
        return probes;
      return [
        ...probes,
        { output: 1, index: [i, 0], value: distances.indexOf(sorted[0]), tolerance: 0 },
      ];
    },
  };
}

/** The same search with each row moved to one of some centres, in turn, which are `spread` apart. */
export function clustered(usual: Workload, count: number, spread: number): Workload {
  const centres = input([count, usual.inputs[1].shape[1]], { high: spread });
  const moved = (x: GpuArray, by: GpuArray): GpuArray => {
    const turns = by.broadcastTo([Math.ceil(x.shape[0] / count), ...by.shape]);
    return x.add(turns.reshape([-1, by.shape[1]]).slice({ stop: x.shape[0] }));
  };
  return {
    ...usual,
    name: `${usual.name}, in ${count} clusters of a cube ${spread} times their width`,
    inputs: [...usual.inputs, centres],
    isOursAlone: true,
    start: ([a, b, by], setting) =>
      usual.start(
        [a, b].map((x) => setting.own(setting.device.scope(() => moved(x, by)))),
        setting,
      ),
    oracle: ([a, b, by], pick) =>
      usual.oracle(
        [a, b].map(
          (x) =>
            (i = 0, p = 0) =>
              Math.fround(x(i, p) + by(i % count, p)),
        ),
        pick,
      ),
  };
}

function moveCentres(x: GpuArray, centres: GpuArray): GpuArray[] {
  const { values, indices } = knn(x, centres, 1);
  const labels = indices.reshape([-1]);
  const sums = addAt(x.device.zeros(centres.shape), labels, x);
  const sizes = addAt(x.device.zeros([centres.shape[0], 1], { dtype: "int32" }), labels, 1);
  return [values, sums.div(sizes), sums.sum({ axis: 0 })];
}

/** One step of Lloyd's method, under `jit`. It gives each point's distance to its centre, and the new centres. */
export function kMeansStep(points: Input, count: number): Workload {
  const [m, depth] = points.shape;
  return {
    name: `k-means step, ${describe(points)}, ${count} centres`,
    operation: "kMeans",
    inputs: [points, { ...points, shape: [count, depth] }],
    work: { flops: 3 * m * count * depth },
    weighed: true,
    start([x, centres], { own }) {
      const step = jit(moveCentres);
      return {
        step: () => step(x, centres).forEach((result) => result.dispose()),
        outputs: () => step(x, centres).map(own),
      };
    },
    // Working out a centre would take the whole search, so their totals stand for them.
    oracle([a, b], pick) {
      const [i, p] = [pick(m), pick(depth)];
      const query = rowOf(a, i, depth);
      const distances = Array.from({ length: count }, (_, j) =>
        distanceOf("euclidean", query, b, j),
      );
      let sum = 0;
      for (let row = 0; row < m; row++) sum += a(row, p);
      return [
        { output: 0, index: [i, 0], value: Math.min(...distances), tolerance: TOLERANCE.float32 },
        { output: 2, index: [p], value: sum, tolerance: TOLERANCE.float32 },
      ];
    },
  };
}
