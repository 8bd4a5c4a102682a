// The operands of the tile kernel, in whatever format they are stored.
import type { DType } from "../dtype/dtypes.js";
import type { Tensor } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { accessAlong } from "../layout/access.js";
import { range } from "../layout/shape.js";
import type { Layout } from "../layout/strides.js";

/** Panels are loaded in runs of this many rows. */
export const RUN = 4;

/** The rows of one operand, as a tile reads them. Any storage format can be a panel. */
export interface Panel {
  readonly dtype: DType;
  /** The axis whose neighbours are adjacent in memory, which neighbouring threads then follow. */
  readonly adjacent: "row" | "depth";
  /**
   * The elements at one depth of `RUN` rows, the first a multiple of that. They may lie past the
   * operand's end: what is there is never used, but must be safe to load.
   */
  run(row: Value, depth: Value): Value[];
  /** A cheaper way to the runs at up to `RUN` depths, the first a multiple of their `count`. */
  readonly runs?: (row: Value, depth: Value, count: number) => Value[][];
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
  /** Whether that axis takes vector loads. */
  readonly isVector: boolean;
}

/** One of a batch of stored operands, and how its last two axes can be loaded. */
export interface Stored {
  readonly tensor: Tensor;
  readonly base: Value;
  readonly access: PanelAccess;
}

export function panelAccess(layout: Layout): PanelAccess {
  const [row, depth] = [layout.shape.length - 2, layout.shape.length - 1];
  const step = (axis: number): number => Math.abs(layout.strides[axis]) || Infinity;
  const axis = step(row) < step(depth) ? row : depth;
  return {
    adjacent: axis === row ? "row" : "depth",
    isVector: accessAlong(layout, axis, RUN) === "vector",
  };
}

/** An element of the matrix at `base` in the last two axes. Past its end, the edge repeats. */
export function clampedAt(tensor: Tensor, base: Value, row: Value, depth: Value): Value {
  return tensor.load(base.add(stepTo(tensor, -2, row)).add(stepTo(tensor, -1, depth)));
}

const stepTo = (tensor: Tensor, axis: number, at: Value): Value =>
  at.min(tensor.length(axis).sub(1)).mul(tensor.stride(axis));

/** The matrix at `base` in the last two axes of a tensor. */
export function stridedPanel(tensor: Tensor, base: Value, access: PanelAccess): Panel {
  const { adjacent, isVector } = access;
  const vector = (from: Value, axis: number, at: Value, count: number): Value[] => {
    const first = at.min(tensor.length(axis).sub(1).and(-count));
    return tensor.loadRun(from.add(first), count, axis, "vector");
  };
  const runs: Panel["runs"] = (row, depth, count) => {
    const starts = range(RUN).map((i) => base.add(stepTo(tensor, -2, row.add(i))));
    const lines = starts.map((start) => vector(start, -1, depth, count));
    return range(count).map((d) => lines.map((line) => line[d]));
  };
  return {
    dtype: tensor.dtype,
    adjacent,
    run: (row, depth) =>
      isVector && adjacent === "row"
        ? vector(base.add(stepTo(tensor, -1, depth)), -2, row, RUN)
        : range(RUN).map((i) => clampedAt(tensor, base, row.add(i), depth)),
    runs: isVector && adjacent === "depth" ? runs : undefined,
  };
}
