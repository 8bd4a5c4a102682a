// A tile of pairs on tensor cores or on ordinary ones, for kernels that take either.
import type { Builder } from "../ir/builder.js";
import type { Value } from "../ir/value.js";
import type { FragmentJob } from "./fragment-stage.js";
import { multiplyFragments } from "./fragment-tile.js";
import type { FragmentTiling } from "./fragment-tiling.js";
import { foldTile, type TileJob } from "./tiles.js";
import { threadsOf, type Tiling } from "./tiling.js";

export type AnyTiling = Tiling | FragmentTiling;

export const extentOf = (tiling: AnyTiling): Pick<FragmentTiling, "sides" | "threads"> =>
  "shape" in tiling ? tiling : { sides: [tiling.side, tiling.side], threads: threadsOf(tiling) };

/** One thread's results. Its columns come in runs of `RUN`. */
export interface Totals {
  readonly rows: readonly Value[];
  readonly columns: readonly Value[];
  readonly totalAt: (i: number, j: number) => Value[];
}

/** The whole group must call it together. */
export function foldAnyTile(k: Builder, tiling: AnyTiling, job: TileJob & FragmentJob): Totals {
  if ("shape" in tiling) {
    const { sums, ...places } = multiplyFragments(k, tiling, job);
    return { ...places, totalAt: (i, j) => [sums[i][j]] };
  }
  const { totals, ...places } = foldTile(k, tiling, job);
  return { ...places, totalAt: (i, j) => totals[i][j].get() };
}
