import { cumsum, sort } from "@gpuarray/core";
import { bytesOf, describe, total, type Input } from "../inputs.js";
import { byElement } from "../probes.js";
import { calling, type Workload } from "../workload.js";
import { lineOf } from "./reductions.js";

export const sortRows = (x: Input): Workload => ({
  name: `sort ${describe(x)}`,
  operation: "sort",
  inputs: [x],
  work: { bytes: bytesOf(x, x) },
  start: calling((a) => sort(a)),
  // An element belongs just after all those that are less.
  oracle([a], pick) {
    const [i, j] = x.shape.map(pick);
    const value = a(i, j);
    const rank = total(x.shape[1], (p) => Number(a(i, p) < value));
    return [{ output: 0, index: [i, rank], value, tolerance: 0 }];
  },
});

/** Peers add much of a line from left to right, and their error grows with its length. */
const RUNNING_TOLERANCE = 1e-4;

export const cumsumAlong = (x: Input, axis: number): Workload => ({
  name: `cumsum ${describe(x)}, axis ${axis}`,
  operation: "cumsum",
  options: { axis },
  inputs: [x],
  work: { bytes: bytesOf(x, x) },
  start: calling((a) => cumsum(a, { axis })),
  oracle: byElement(x.shape, RUNNING_TOLERANCE, ([a], ...index) =>
    total(index[axis] + 1, lineOf(a, axis, index[1 - axis])),
  ),
});
