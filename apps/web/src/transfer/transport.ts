// Colour transfer: optimal transport between samples of two pictures, spread to all other colours.
import { sinkhorn } from "@gpuarray/cli/sinkhorn";
import { cdist, softmax, take } from "@gpuarray/core";
import { applyTable, coloursOf, latticeOn, type Pixels } from "./colour-table.js";
import { fromOklab, toOklab, type Colours } from "./oklab.js";

/** Pixels sampled from each picture. The work grows as their square. */
const SAMPLES = { gpu: 2048, cpu: 256 };

/** In squared Oklab distance. More would blend the palette's colours toward their mean. */
const EPSILON = 0.002;

/** How far a sample pulls other colours along with it. Less would turn a smooth sky into bands. */
const REACH = 0.04;

export interface Solution {
  readonly samples: number;
  readonly iterations: number;
  readonly converged: boolean;
}

export interface ColourTransfer extends Solution, Disposable {
  /** The source, with its colours moved from none (0) to all (1) of the way. */
  apply(strength: number): Pixels;
}

function sample(pixels: Pixels, count: number): Colours {
  const { device, size } = pixels;
  return device.scope(() => {
    const places = device.random({ seed: 1 }).integers([count], { low: 0, high: size });
    return toOklab(coloursOf(take(pixels, places)));
  });
}

/** The result borrows `source`. */
export async function transferColours(source: Pixels, target: Pixels): Promise<ColourTransfer> {
  const { device } = source;
  const samples = SAMPLES[device.info.kind];
  using from = sample(source, samples);
  using to = sample(target, samples);
  using costs = cdist(from, to, { metric: "sqeuclidean" });
  const solved = await sinkhorn(costs, { epsilon: EPSILON, tolerance: 0.01, maxIterations: 400 });
  using plan = solved.plan;

  const { lattice, shifts } = device.scope(() => {
    // Each sample moves to the mean of where the plan sends its mass,
    const destinations = plan.matmul(to).div(plan.sum({ axis: 1, keepdims: true }));
    const moves = destinations.sub(from).astype("float32");
    // and every other colour moves as the samples near it do.
    const lattice = toOklab(latticeOn(device));
    const distances = cdist(lattice, from, { metric: "sqeuclidean" });
    const weights = softmax(distances.div(-2 * REACH ** 2, { out: distances }), { axis: 1 });
    return { lattice, shifts: weights.matmul(moves) };
  });

  return {
    samples,
    iterations: solved.iterations,
    converged: solved.converged,
    apply: (strength) =>
      device.scope(() => applyTable(source, fromOklab(shifts.mul(strength).add(lattice)))),
    [Symbol.dispose]() {
      lattice.dispose();
      shifts.dispose();
    },
  };
}
