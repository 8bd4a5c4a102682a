import { distance, maxAndArgmax } from "@gpuarray/core";
import { bytesOf, describe, shapeOf, sizeOf, total, type Elements, type Input } from "../inputs.js";
import { byElement, TOLERANCE } from "../probes.js";
import { calling, type Workload } from "../workload.js";

/** Line `i` of a matrix, running along `axis`. */
export const lineOf = (a: Elements, axis: number, i: number): ((p: number) => number) =>
  axis === 0 ? (p) => a(p, i) : (p) => a(i, p);

/** The sum of a vector, or of a whole contiguous array. */
export function sum(x: Input): Workload {
  const shape = shapeOf(x);
  const size = sizeOf(shape);
  return {
    name: `sum ${describe(x)}`,
    operation: "sum",
    inputs: [x],
    work: { bytes: bytesOf(x) },
    start: calling((a) => a.sum()),
    oracle: byElement([], TOLERANCE[x.dtype], ([a]) => total(size, lineOf(a, shape.length - 1, 0))),
  };
}

export const sumOnHost = (x: Input): Workload => ({
  ...sum(x),
  name: `sum ${describe(x)}, read on the host`,
  operation: "sumOnHost",
  start([a]) {
    const step = (): Promise<unknown> => {
      const result = a.sum();
      const item = result.item();
      result.dispose();
      return item;
    };
    return { step, outputs: async () => [[Number(await step())]] };
  },
});

export function sumAlong(x: Input, axis: number): Workload {
  const shape = shapeOf(x);
  return {
    name: `sum ${describe(x)}, axis ${axis}`,
    operation: "sum",
    options: { axis },
    inputs: [x],
    work: { bytes: bytesOf(x) * (1 + 1 / shape[axis]) },
    start: calling((a) => a.sum({ axis })),
    oracle: byElement([shape[1 - axis]], TOLERANCE[x.dtype], ([a], i) =>
      total(shape[axis], lineOf(a, axis, i)),
    ),
  };
}

export const maxAlong = (x: Input, axis: number): Workload => ({
  name: `max and argmax ${describe(x)}, axis ${axis}`,
  operation: "maxAndArgmax",
  options: { axis },
  inputs: [x],
  work: { bytes: bytesOf(x) },
  start: calling((a) => maxAndArgmax(a, { axis })),
  oracle([a], pick) {
    const i = pick(x.shape[1 - axis]);
    const line = lineOf(a, axis, i);
    let best = 0;
    for (let p = 1; p < x.shape[axis]; p++) if (line(p) > line(best)) best = p;
    return [line(best), best].map((value, output) => ({ output, index: [i], value, tolerance: 0 }));
  },
});

export const cosineOfRows = (x: Input): Workload => ({
  name: `cosine similarity of rows ${describe(x)}`,
  operation: "cosine",
  inputs: [x, x],
  work: { bytes: bytesOf(x, x) },
  start: calling((a, b) => distance(a, b, { metric: "cosineSimilarity", axis: 1 })),
  oracle: byElement([x.shape[0]], TOLERANCE[x.dtype], ([a, b], i) => {
    const dot = (u: Elements, v: Elements): number => total(x.shape[1], (p) => u(i, p) * v(i, p));
    return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
  }),
});
