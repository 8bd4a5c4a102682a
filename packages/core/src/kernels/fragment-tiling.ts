// The shape of the work on tensor cores, and its place in shared memory.
import type { Planner } from "../api/context.js";
import type { FragmentShape } from "../ir/nodes.js";
import { ceilDiv, sizeOf } from "../layout/shape.js";
import { FEW_STAGES, type Sizes } from "./tiling.js";

export interface FragmentTiling {
  readonly shape: FragmentShape;
  /** The rows and the columns of a group's tile, and of the part of it that each subgroup has. */
  readonly sides: readonly number[];
  readonly part: readonly number[];
  /** Of a stage, which is two fragments deep. */
  readonly depth: number;
  readonly threads: number;
  /** How many groups should fit on a core. */
  readonly residentGroups: number;
}

/** What a cell of shared memory is, and how many elements it holds. */
export const cellOf = ({
  input,
}: FragmentShape): { cell: "float64" | "uint32"; packing: number } => ({
  cell: input === "float64" ? input : "uint32",
  packing: input === "float16" ? 2 : 1,
});

/** The cells from one line of a stage to the next. The padding spreads a fragment over the banks. */
export function stageStride(shape: FragmentShape, length: number, isTransposed: boolean): number {
  return length / cellOf(shape).packing + (isTransposed && shape.input === "tf32" ? 8 : 4);
}

/** The same for the rows of sums that a subgroup hands to its threads. */
export const sumStride = ({ part }: FragmentTiling): number => part[1] + 8;

/** The cells for one operand's stage, whichever way it lies. */
export function stageCells({ shape, sides, depth }: FragmentTiling, axis: number): number {
  const side = sides[axis];
  return Math.max(side * stageStride(shape, depth, false), depth * stageStride(shape, side, true));
}

/** The sums take the stages' place at the end. */
export function sharedCells(tiling: FragmentTiling): number {
  const { shape, threads } = tiling;
  const sums = (threads / shape.threads) * shape.m * sumStride(tiling);
  return Math.max(sums, stageCells(tiling, 0) + stageCells(tiling, 1));
}

/** Subgroups down and across, the sides of their parts for 32 threads, and groups on a core. */
const CHOICES = [
  [2, 4, 64, 64, 1],
  [2, 2, 64, 64, 2],
  [2, 2, 32, 32, 4],
];

/** The largest tile that the results can fill, if tensor cores take the product. */
export function fragmentTilingFor(
  { target, profile, info: { limits } }: Planner,
  input: FragmentShape["input"],
  [batch, m, n, depth]: Sizes,
): FragmentTiling | undefined {
  const shape = target.fragments?.find((own) => own.input === input);
  // Shallow products spend their time on the results, and gain nothing from tensor cores.
  if (!shape || depth < Math.max(16, 2 * shape.k)) return undefined;
  const cellBytes = input === "float64" ? 8 : 4;
  const tilings = CHOICES.map(([down, across, height, width, residentGroups]) => {
    const scale = shape.threads < 32 ? 0.5 : 1;
    const part = [height * scale, Math.max(shape.n, (width * scale * 4) / cellBytes)];
    const [sides, threads] = [[down * part[0], across * part[1]], down * across * shape.threads];
    return { shape, sides, part, depth: 2 * shape.k, threads, residentGroups };
  }).filter(
    // The kernel keeps one more cell beside the tile.
    (own) =>
      own.threads <= limits.maxGroupSize && sharedCells(own) * cellBytes < limits.maxSharedBytes,
  );
  const fills = ({ sides, threads }: FragmentTiling): boolean =>
    m > sides[0] / 2 &&
    n > sides[1] / 2 &&
    sizeOf([batch, ceilDiv(m, sides[0]), ceilDiv(n, sides[1]), threads]) >=
      profile.fillingGroups * 16;
  // A group with a core to itself leaves that idle as it starts and ends.
  const repays = (own: FragmentTiling): boolean =>
    own.residentGroups > 1 || depth > FEW_STAGES * own.depth;
  return tilings.filter(repays).find(fills) ?? tilings.at(-1);
}
