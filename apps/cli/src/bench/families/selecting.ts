import { median, topk, unique } from "@gpuarray/core";
import { bytesOf, describe, PERIOD, total, type Input } from "../inputs.js";
import { byElement, TOLERANCE } from "../probes.js";
import { calling, floats, type Workload } from "../workload.js";

type Line = (p: number) => number;

/** The elements of a line in order, up to where they start to repeat. */
function sortedPeriodOf(length: number, line: Line): Float32Array {
  const period = new Float32Array(Math.min(length, PERIOD));
  return period.map((_, p) => line(p)).sort();
}

/** The elements that a sorted line would have at some places. */
function ranked(length: number, line: Line, places: readonly number[]): number[] {
  const sorted = sortedPeriodOf(length, line);
  return places.map((place) => {
    // Every element occurs as often as the others, or once more, which bounds the search.
    const repeats = length / sorted.length;
    let low = Math.floor(place / Math.ceil(repeats));
    let high = Math.min(Math.floor(place / Math.floor(repeats)), sorted.length - 1);
    while (low < high) {
      const middle = (low + high) >> 1;
      if (total(length, (p) => Number(line(p) <= sorted[middle])) > place) high = middle;
      else low = middle + 1;
    }
    return sorted[low];
  });
}

/** Only the values are checked, since peers break ties as they please. */
export const greatest = (x: Input, k: number): Workload => ({
  name: `topk ${k} of ${describe(x)}`,
  operation: "topk",
  options: { k },
  inputs: [x],
  work: { bytes: bytesOf(x) },
  start: calling((a) => topk(a, k)),
  oracle: byElement([x.shape[0], k], 0, ([a], i, j) => {
    const length = x.shape[1];
    return ranked(length, (p) => a(i, p), [length - 1 - j])[0];
  }),
});

/** Along the last axis. PyTorch's is the lower of the middle two elements, which passes too. */
export const medianOf = (x: Input): Workload => ({
  name: `median ${describe(x)}`,
  operation: "median",
  inputs: [x],
  work: { bytes: bytesOf(x) },
  start: calling((a) => median(floats(a), { axis: -1 })),
  oracle([a], pick) {
    const [index, length] = [x.shape.slice(0, -1).map(pick), x.shape[x.shape.length - 1]];
    const line: Line = index.length > 0 ? (p) => a(index[0], p) : a;
    const [low, high] = ranked(length, line, [(length - 1) >> 1, length >> 1]);
    const tolerance = (high - low) / (high + low) + TOLERANCE.float32;
    return [{ output: 0, index, value: (low + high) / 2, tolerance }];
  },
});

export const distinct = (x: Input): Workload => ({
  name: `unique ${describe(x)}`,
  operation: "unique",
  inputs: [x],
  work: { bytes: bytesOf(x) },
  start: ([a], { own }) => ({
    step: async () => (await unique(a)).dispose(),
    outputs: async () => [own(await unique(a))],
  }),
  oracle([a], pick) {
    const values = sortedPeriodOf(x.shape[0], a).filter((value, i, all) => value !== all[i - 1]);
    const i = pick(values.length);
    return [{ output: 0, index: [i], value: values[i], tolerance: 0 }];
  },
});
