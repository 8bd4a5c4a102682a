// The heart of matmul and cdist: a group folds every pair of rows from two panels, by way of
// shared memory, with each thread holding a square of results in registers.
import type { Planner } from "../api/context.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import type { SharedArray } from "../ir/shared.js";
import type { Tensor } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { accessAlong } from "../layout/access.js";
import { ceilDiv, range } from "../layout/shape.js";
import type { Layout } from "../layout/strides.js";
import { Accumulator, type Fold } from "./fold.js";

/** Panels are loaded in square blocks of this side, so that either axis can be the vector's. */
export const BLOCK = 4;

export interface Tiling {
  /** Threads along each side of a tile. */
  readonly threads: number;
  /** Results for each thread along each side. */
  readonly results: number;
  readonly depth: number;
}

export const sideOf = ({ threads, results }: Tiling): number => threads * results;

/** One block of padding spreads the depths of a row over the banks of shared memory. */
const pitchOf = (tiling: Tiling): number => sideOf(tiling) + BLOCK;

/** The largest tiling that the registers and shared memory hold, and that the results can fill. */
export function tilingFor(
  { profile, info }: Planner,
  [batch, m, n]: readonly [number, number, number],
  inputs: readonly DType[],
  accumulator: readonly DType[],
): Tiling {
  const bytesOf = (dtypes: readonly DType[]): number =>
    dtypes.reduce((sum, dtype) => sum + Math.max(4, itemSize(dtype)), 0);
  const side = profile.tileThreads * profile.tileResults;
  const isLarge =
    bytesOf([...inputs, ...accumulator]) <= 12 &&
    Math.min(m, n) > side / 2 &&
    batch * ceilDiv(m, side) * ceilDiv(n, side) >= profile.fillingGroups / 8;
  let tiling = {
    threads: profile.tileThreads,
    results: isLarge ? profile.tileResults : BLOCK,
    depth: profile.tileDepth,
  };
  while (
    tiling.depth > BLOCK &&
    pitchOf(tiling) * tiling.depth * bytesOf(inputs) > info.limits.maxSharedBytes
  ) {
    tiling = { ...tiling, depth: tiling.depth / 2 };
  }
  return tiling;
}

/** The rows of one operand, as a tile reads them. Any storage format can be a panel. */
export interface Panel {
  readonly dtype: DType;
  /** The axis whose neighbours are adjacent in memory, which neighbouring threads then follow. */
  readonly adjacent: "row" | "depth";
  /**
   * The block that starts at a row and a depth, both multiples of `BLOCK`, as `[depth][row]`. It may
   * reach past the operand's end: what it holds there is never used, but must be safe to load.
   */
  block(row: Value, depth: Value): Value[][];
  /**
   * For a left panel with structural zeros: the depths at which a row has entries. Neither end may
   * fall as the row rises. Other depths are skipped, since a zero would turn an infinity into NaN.
   */
  readonly span?: (row: Value) => Span;
}

export interface Span {
  readonly start: Value;
  readonly stop: Value;
}

/** How to load a strided panel whose last two axes are its rows and its depth. */
export interface PanelAccess {
  readonly adjacent: Panel["adjacent"];
  readonly isVector: boolean;
}

export function panelAccess(layout: Layout): PanelAccess {
  const [row, depth] = [layout.shape.length - 2, layout.shape.length - 1];
  const step = (axis: number): number => Math.abs(layout.strides[axis]) || Infinity;
  const axis = step(row) < step(depth) ? row : depth;
  return {
    adjacent: axis === row ? "row" : "depth",
    isVector: accessAlong(layout, axis, BLOCK) === "vector",
  };
}

/** The matrix at `base` in the last two axes of a tensor. Loads past its end repeat the edge. */
export function stridedPanel(
  tensor: Tensor,
  base: Value,
  { adjacent, isVector }: PanelAccess,
): Panel {
  const [along, across] = adjacent === "row" ? [-2, -1] : [-1, -2];
  const step = (axis: number, at: Value): Value =>
    at.min(tensor.length(axis).sub(1)).mul(tensor.stride(axis));
  const line = (start: Value, position: Value): Value[] => {
    if (!isVector)
      return range(BLOCK).map((i) => tensor.load(position.add(step(along, start.add(i)))));
    const lastRun = tensor.length(along).sub(1).and(-BLOCK);
    return tensor.loadRun(position.add(start.min(lastRun)), BLOCK, along, "vector");
  };
  return {
    dtype: tensor.dtype,
    adjacent,
    block(row, depth) {
      const [start, first] = adjacent === "row" ? [row, depth] : [depth, row];
      const lines = range(BLOCK).map((i) => line(start, base.add(step(across, first.add(i)))));
      return adjacent === "row" ? lines : range(BLOCK).map((d) => lines.map((run) => run[d]));
    },
  };
}

/** One thread's results: `totals[i][j]` is for `rows[i]` and `columns[j]`, in runs of `BLOCK`. */
export interface Tile {
  readonly rows: readonly Value[];
  readonly columns: readonly Value[];
  readonly totals: readonly (readonly Accumulator[])[];
}

export interface TileJob {
  readonly fold: Fold;
  readonly accumulator: readonly DType[];
  readonly panels: readonly [left: Panel, right: Panel];
  /** The tile's first row in each panel. */
  readonly corner: readonly [row: Value, column: Value];
  /** The stretch of the inner axis to fold. It starts at a multiple of `BLOCK`. */
  readonly start: Value;
  readonly stop: Value;
}

/** Folds one tile. The whole group, of `threads`² threads, must call it together. */
export function foldTile(k: Builder, tiling: Tiling, job: TileJob): Tile {
  const { threads, results, depth } = tiling;
  const { panels, corner } = job;
  const pitch = pitchOf(tiling);
  const [rowBlocks, depthBlocks] = [sideOf(tiling) / BLOCK, depth / BLOCK];
  const blocks = rowBlocks * depthBlocks;
  const tiles = panels.map(({ dtype }) => k.shared(dtype, pitch * depth, "tile"));

  const stage = (side: number, from: Value): void => {
    // Where a panel has fewer blocks than the group has threads, the next panel uses the others.
    const first = k.thread.add(side * blocks).rem(k.groupSize);
    k.loop({ start: first, stop: blocks, step: k.groupSize }, (block) => {
      const [row, level] = (
        panels[side].adjacent === "row"
          ? [block.rem(rowBlocks), block.quot(rowBlocks)]
          : [block.quot(depthBlocks), block.rem(depthBlocks)]
      ).map((at) => at.mul(BLOCK));
      const lines = panels[side].block(corner[side].add(row), from.add(level));
      lines.forEach((line, d) => tiles[side].setRun(level.add(d).mul(pitch).add(row), line));
    });
  };

  // A thread's runs lie apart, so that neighbouring threads touch neighbouring memory.
  const runStarts = [k.thread.quot(threads), k.thread.rem(threads)].map((place) =>
    range(results / BLOCK).map((run) => place.add(run * threads).mul(BLOCK)),
  );
  const slice = (tile: SharedArray, side: number, level: Value): Value[] =>
    runStarts[side].flatMap((at) => tile.getRun(level.mul(pitch).add(at), BLOCK));
  const totals = range(results).map(() =>
    range(results).map(() => new Accumulator(job.fold, job.accumulator)),
  );

  const [rows, columns] = runStarts.map((starts, side) =>
    starts.flatMap((at) => range(BLOCK).map((i) => corner[side].add(at).add(i))),
  );

  const { span } = panels[0];
  const edges = span && { top: span(corner[0]), bottom: span(corner[0].add(sideOf(tiling) - 1)) };
  const start = edges ? job.start.max(edges.top.start.and(-BLOCK)) : job.start;
  const stop = edges ? job.stop.min(edges.bottom.stop) : job.stop;

  const foldStaged = (from: Value, spans?: readonly Span[]): void => {
    // Stopping short needs no padding value, which a general fold would not have.
    const levels = stop.sub(from).min(depth).astype("int32");
    k.loop({ stop: levels, unroll: spans ? 1 : 4 }, (level) => {
      const [left, right] = tiles.map((tile, side) => slice(tile, side, level));
      const at = from.add(level);
      totals.forEach((row, i) =>
        k.when(!spans || at.ge(spans[i].start).and(at.lt(spans[i].stop)), () =>
          row.forEach((total, j) => total.add([left[i], right[j]])),
        ),
      );
    });
  };

  k.loop({ start, stop, step: depth }, (from) => {
    stage(0, from);
    stage(1, from);
    k.barrier();
    if (edges) {
      const isDense = from.ge(edges.bottom.start).and(from.add(depth).le(edges.top.stop));
      k.when(
        isDense,
        () => foldStaged(from),
        () => foldStaged(from, rows.map(span)),
      );
    } else foldStaged(from);
    k.barrier();
  });
  return { rows, columns, totals };
}
