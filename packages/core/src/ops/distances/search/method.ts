// What the methods of searching have in common.
import type { GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import type { DType } from "../../../dtype/dtypes.js";
import { bitsOfFloat, floatOfBits } from "../../../ir/maths/bits.js";
import { asData, type Tensor } from "../../../ir/tensor.js";
import type { Value } from "../../../ir/value.js";
import { dtypesOf, type Fold, type FoldDTypes } from "../../../kernels/fold.js";
import { sortKey, type Direction } from "../../../kernels/sort-keys.js";
import { coordinatesIn } from "../../../kernels/sweep.js";
import { ceilDiv, range } from "../../../layout/shape.js";
import type { Measure } from "../measure.js";
import { METRICS } from "../metrics.js";

export interface Search extends Measure {
  readonly k: number;
  readonly direction: Direction;
  /** The dtype in which distances are ranked. */
  readonly dtype: DType;
}

/** A batch of searches, each for `m` queries among `n` points of `depth` coordinates. */
export interface Sizes {
  readonly batch: number;
  readonly m: number;
  readonly n: number;
  readonly depth: number;
}

/** The `sortKey`s of distances and the points' indices, with a row for each query, best first. */
export type Records = readonly GpuArray[];

export interface Block {
  readonly start: number;
  readonly stop: number;
}

export interface Method {
  /** The most queries, and the most points, that it takes at once. */
  readonly height: number;
  readonly width: number;
  /** The best `k` of a block of points, or all if they are fewer. Indices count from its start. */
  find(queries: GpuArray, data: GpuArray, block: Block): Records;
}

/** The fewest blocks of at most `most` that cover a length. They differ in size by 1 at most. */
export function blocksOf(length: number, most: number): Block[] {
  const count = ceilDiv(length, Math.max(1, Math.floor(most)));
  const edge = (i: number): number => i * Math.floor(length / count) + Math.min(i, length % count);
  return range(count).map((i) => ({ start: edge(i), stop: edge(i + 1) }));
}

export const rowsOf = (x: GpuArray, block: Block): GpuArray => x.slice("...", block, ":");

/** The size of a method's largest temporaries, of which few live at once. */
export const blockBytes = ({ profile }: Planner): number =>
  Math.min(2 ** 26, 256 * profile.fillingGroups * profile.longestChain);

/** The position of the `flat`th matrix of a batch. */
export const matrixAt = (x: Tensor, flat: Value): Value =>
  x.locate(coordinatesIn(x, flat, x.geometry.rank - 2));

/**
 * What a kernel must know to rank pairs. Each adds a pair's terms one by one, in order, so that a
 * distance has the same bits whichever kernel finds it.
 */
export interface Ranking {
  readonly fold: Fold;
  readonly dtypes: FoldDTypes;
  readonly direction: Direction;
  readonly dtype: DType;
}

export function rankingOf(planner: Planner, search: Search, rows: readonly GpuArray[]): Ranking {
  const { fold, settings, direction, dtype } = search;
  return { fold, direction, dtype, dtypes: dtypesOf(planner, fold, [...rows, ...settings]) };
}

/** The key of a pair, from its totals over `depth` coordinates. */
export function keyOfPair(
  { fold, dtype, direction }: Ranking,
  totals: Value[],
  depth: Value,
): Value {
  const [distance] = fold.finish(totals, { count: asData(depth), extras: [] });
  return sortKey(distance.astype(dtype), direction)[0];
}

/** Whether the total is a sum of squares. Its bits then rank it, NaN included, with no root taken. */
const sumsSquares = (fold: Fold): boolean =>
  fold === METRICS.euclidean || fold === METRICS.sqeuclidean;

const leastOf = (values: readonly Value[]): Value => values.reduce((a, b) => a.min(b));

/** The least key of some pairs. */
export const leastKey = (ranking: Ranking, pairs: readonly Value[][], depth: Value): Value =>
  sumsSquares(ranking.fold)
    ? keyOfPair(ranking, [floatOfBits(leastOf(pairs.map(([sum]) => bitsOfFloat(sum))))], depth)
    : leastOf(pairs.map((totals) => keyOfPair(ranking, totals, depth)));
