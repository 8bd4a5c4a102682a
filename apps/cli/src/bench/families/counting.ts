import { addAt, histogram } from "@gpuarray/core";
import { bytesOf, describe, sizeOf, total, type Input } from "../inputs.js";
import type { Oracle } from "../probes.js";
import { calling, typed, type Workload } from "../workload.js";

/** Peers add to a bin one term at a time, and their error grows with its count. */
const WEIGHTED_TOLERANCE = 1e-3;

/** Checks any bin, and that of any element, which is never an empty one. */
const byBin =
  (x: Input, bins: number, binOf: (value: number) => number, tolerance = 0): Oracle =>
  ([a, weights = () => 1], pick) => {
    const size = sizeOf(x.shape);
    return [pick(bins), binOf(a(pick(size)))].map((bin) => ({
      output: 0,
      index: [bin],
      value: total(size, (p) => (binOf(a(p)) === bin ? weights(p) : 0)),
      tolerance,
    }));
  };

/** Ones added at some indices, into new zeros. */
export const countIndices = (x: Input, bins: number): Workload => ({
  name: `addAt ${describe(x)} into ${bins} bins`,
  operation: "bincount",
  options: { bins },
  inputs: [x],
  work: { bytes: bytesOf(x) },
  start: calling((a) => addAt(a.device.zeros(bins, { dtype: "int32" }), typed(a, "int32"), 1)),
  oracle: byBin(x, bins, (index) => index),
});

/** Over 0 to 1. A power of two of bins has exact edges, so every library must agree on the counts. */
export function histogramOf(x: Input, bins: number, ...weights: Input[]): Workload {
  const isWeighted = weights.length > 0;
  return {
    name: `histogram ${describe(x)} in ${bins} bins${isWeighted ? ", weighted" : ""}`,
    operation: "histogram",
    options: { bins },
    inputs: [x, ...weights],
    work: { bytes: bytesOf(x, ...weights) },
    start: calling((a, b) => histogram(a, { bins, range: [0, 1], weights: b })),
    oracle: byBin(
      x,
      bins,
      (value) => Math.floor(value * bins),
      isWeighted ? WEIGHTED_TOLERANCE : 0,
    ),
  };
}
