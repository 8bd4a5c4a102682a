// The shape of the tile kernel's work: the largest that registers and shared memory hold, and that
// the results can fill.
import type { Planner } from "../api/context.js";
import type { Profile } from "../api/profile.js";
import { ceilDiv, floorToPowerOfTwo, sizeOf } from "../layout/shape.js";
import { heldBytes, type FoldDTypes } from "./fold.js";
import { RUN } from "./panel.js";

export interface Tiling {
  /** A tile is a square of results with this side. */
  readonly side: number;
  /** The rows and the columns of it that each thread has. */
  readonly results: readonly [rows: number, columns: number];
  readonly depth: number;
  /** With 2, the next stretch of the panels is fetched while this one is folded. */
  readonly stages: number;
  /** How many levels of a stage lie side by side in the code. */
  readonly unroll: number;
  /** Whether whole stages have a loop to themselves, which then has no branch. */
  readonly isWoven: boolean;
  /** How many groups should fit on a core, since a lone one leaves it idle at every barrier. */
  readonly residentGroups: number;
  /**
   * Set where `RUN` neighbouring threads are the lanes of a CPU's register: how many of a thread's
   * columns go through a stage together, so that their totals fit the 16 registers.
   */
  readonly laneColumns?: number;
}

type Shape = Pick<Tiling, "side" | "results" | "depth">;

export const threadsOf = ({ side, results: [rows, columns] }: Shape): number =>
  (side / rows) * (side / columns);

/** One run of padding spreads the depths of a row over the banks of shared memory. */
export const pitchOf = ({ side }: Shape): number => side + RUN;

/** A dearer step hides the loads that feed it, so a large tile would only be slow to compile. */
const CHEAP_STEP = 8;

/** About how many instructions an unrolled loop may take, to stay in the instruction cache. */
const LOOP_BUDGET = 4096;
const MOST_UNROLLED = 16;

/** With no more stages than this, starting and ending a tile costs more than its size saves. */
export const FEW_STAGES = 32;

/** A batch of `m` by `n` results, each of which folds `depth` pairs. */
export type Sizes = readonly [batch: number, m: number, n: number, depth: number];

function shapeFor(profile: Profile, [batch, m, n, length]: Sizes, isLight: boolean): Shape {
  const { tileThreads, tileResults: results, tileDepth: depth } = profile;
  const side = tileThreads * results;
  const stretch = Math.min(profile.tileStretch, tileThreads);
  const fills = (own: number): boolean =>
    Math.min(m, n) > own / 2 &&
    batch * ceilDiv(m, own) * ceilDiv(n, own) >= (profile.fillingGroups / 8) * (side / own) ** 2;
  if (isLight && fills(side) && length > FEW_STAGES * depth)
    return { side, results: [stretch * results, results], depth };
  if (isLight && (fills(side) || fills(side / stretch)))
    return { side: side / stretch, results: [results, results], depth };
  return { side: tileThreads * RUN, results: [RUN, RUN], depth: (depth * results) / RUN };
}

export function tilingFor(planner: Planner, sizes: Sizes, dtypes: FoldDTypes): Tiling {
  const { profile, info } = planner;
  const { cost } = dtypes;
  const panels = dtypes.inputs.slice(0, 2);
  const isLight = cost <= CHEAP_STEP && heldBytes([...panels, ...dtypes.accumulator]) <= 12;
  const shape = shapeFor(profile, sizes, isLight);
  const stages = profile.tileStages;
  const levelBytes = pitchOf(shape) * stages * heldBytes(panels);
  const roomy = floorToPowerOfTwo(info.limits.maxSharedBytes / levelBytes);
  const depth = Math.min(shape.depth, Math.max(RUN, roomy));

  const results = sizeOf(shape.results);
  const unroll = Math.min(depth, MOST_UNROLLED, floorToPowerOfTwo(LOOP_BUDGET / cost / results));
  // With a core's 64K registers, 256 threads get as many as one can have, and 384 get 168 each.
  const residentThreads = results * heldBytes(dtypes.accumulator) > 256 || !isLight ? 256 : 384;
  const hasLanes = info.features.subgroupSize === RUN && shape.side >= RUN * RUN;
  return {
    ...shape,
    depth,
    stages,
    unroll: Math.max(1, unroll),
    isWoven: profile.tileWeave > 1,
    residentGroups: ceilDiv(residentThreads, threadsOf(shape)),
    ...(hasLanes && { laneColumns: heldBytes(dtypes.accumulator) > 4 ? 1 : 2 }),
  };
}
