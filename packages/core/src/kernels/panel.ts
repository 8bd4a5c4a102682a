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
  return {
    adjacent: step(row) < step(depth) ? "row" : "depth",
    isVector: accessAlong(layout, row, RUN) === "vector",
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
  return {
    dtype: tensor.dtype,
    adjacent: access.adjacent,
    run(row, depth) {
      if (!access.isVector)
        return range(RUN).map((i) => clampedAt(tensor, base, row.add(i), depth));
      const first = base.add(row.min(tensor.length(-2).sub(1).and(-RUN)));
      return tensor.loadRun(first.add(stepTo(tensor, -1, depth)), RUN, -2, "vector");
    },
  };
}
