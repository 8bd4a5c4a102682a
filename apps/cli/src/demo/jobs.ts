// The demo's three problems: their data, how a device solves each, and how its answer is judged.
import type { Device, GpuArray } from "@gpuarray/core";
import { solveBanded } from "./conjugate-gradients.js";
import { PIXELS, selectDigits, type Digits } from "./digits.js";
import { nearestNeighbours } from "./nearest-neighbour.js";
import * as reference from "./references.js";
import { transportCost } from "./sinkhorn.js";

export interface Verdict {
  readonly isRight: boolean;
  readonly summary: string;
}

/** A problem whose float64 answer has been worked out. */
export interface Problem {
  /** Uploads the data, solves the problem and reads the answer back. */
  solve(device: Device): Promise<ArrayLike<number>>;
  judge(answer: ArrayLike<number>): Verdict;
}

export interface Job {
  readonly name: string;
  prepare(digits: Digits): Problem;
}

const upload = (device: Device, { pixels, labels }: Digits): GpuArray<"float32"> =>
  device.array(pixels, { shape: [labels.length, PIXELS] });

function classification(digits: Digits): Problem {
  const queries = selectDigits(digits, (index) => index % 10 === 0);
  const known = selectDigits(digits, (index) => index % 10 !== 0);
  const expected = reference.nearestNeighbours(queries, known);
  return {
    async solve(device) {
      using nearest = device.scope(() =>
        nearestNeighbours(upload(device, queries), upload(device, known)),
      );
      return await nearest.data();
    },
    judge(nearest) {
      const differing = expected.filter((index, query) => nearest[query] !== index).length;
      const right = queries.labels.filter(
        (label, query) => known.labels[nearest[query]] === label,
      ).length;
      const agreement =
        differing === 0
          ? "same neighbours as float64"
          : `${differing} neighbours differ from float64`;
      return {
        isRight: differing === 0,
        summary: `${right} of ${expected.length} right, ${agreement}`,
      };
    },
  };
}

function transport(digits: Digits): Problem {
  const [EPSILON, STEPS, TOLERANCE] = [5, 100, 1e-5];
  const [threes, eights] = [3, 8].map((digit) =>
    selectDigits(digits, (_, label) => label === digit),
  );
  const expected = reference.transportCost(threes, eights, EPSILON, STEPS);
  return {
    async solve(device) {
      using cost = device.scope(() =>
        transportCost(upload(device, threes), upload(device, eights), EPSILON, STEPS),
      );
      return await cost.data();
    },
    judge(answer) {
      const error = Math.abs(answer[0] / expected - 1);
      return {
        isRight: error <= TOLERANCE,
        summary: `cost ${answer[0].toFixed(4)}, error ${error.toExponential(0)}`,
      };
    },
  };
}

/** A chain of masses, each tied by springs of uneven stiffness to four on either side and to the ground. */
function springChain(n: number, width: number): Float32Array {
  const ab = new Float32Array((2 * width + 1) * n).fill(0.02, width * n, (width + 1) * n);
  for (let gap = 1; gap <= width; gap++) {
    for (let i = 0; i + gap < n; i++) {
      const stiffness = (1.5 + Math.sin(i / 50)) / gap ** 2;
      ab[(width - gap) * n + i + gap] = ab[(width + gap) * n + i] = -stiffness;
      ab[width * n + i] += stiffness;
      ab[width * n + i + gap] += stiffness;
    }
  }
  return ab;
}

function bandSystem(): Problem {
  const [UNKNOWNS, WIDTH, TOLERANCE] = [100_000, 4, 1e-4];
  const band = springChain(UNKNOWNS, WIDTH);
  const load = Float32Array.from(
    { length: UNKNOWNS },
    (_, i) => Math.sin(i / 300) + Math.cos(i * i),
  );
  const expected = reference.solveBanded(band, WIDTH, load);
  return {
    async solve(device) {
      using ab = device.array(band, { shape: [2 * WIDTH + 1, UNKNOWNS] });
      using b = device.array(load);
      using x = await solveBanded(ab, b, 1e-6);
      return await x.data();
    },
    judge(x) {
      const largest = (sizes: Float64Array): number =>
        sizes.reduce((a, b) => Math.max(a, Math.abs(b)), 0);
      const error = largest(expected.map((value, i) => value - x[i])) / largest(expected);
      return {
        isRight: error <= TOLERANCE,
        summary: `${UNKNOWNS} unknowns, error ${error.toExponential(0)}`,
      };
    },
  };
}

export const JOBS: readonly Job[] = [
  { name: "nearest neighbour", prepare: classification },
  { name: "optimal transport", prepare: transport },
  { name: "conjugate gradients", prepare: bandSystem },
];
