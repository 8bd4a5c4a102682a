// The all-pairs engine: folds each row of one batch of matrices with each row of another.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Input, Template } from "../api/launch.js";
import { unravel } from "../ir/tensor.js";
import { accessAlong } from "../layout/access.js";
import { ceilDiv, range, sizeOf } from "../layout/shape.js";
import { collapse, pickAxes, type Layout } from "../layout/strides.js";
import { dtypesOf, finished, partialSink, type Fold, type FoldDTypes, type Sink } from "./fold.js";
import { apartFrom } from "./map.js";
import { spread, withLayout } from "./operands.js";
import { finalSink, mergeSplits, reduceInto, type FoldJob } from "./reduce.js";
import {
  BLOCK,
  foldTile,
  panelAccess,
  sideOf,
  stridedPanel,
  tilingFor,
  type PanelAccess,
  type Tiling,
} from "./tiles.js";

interface Args {
  readonly left: GpuArray;
  readonly right: GpuArray;
  readonly sink: Sink;
  /** The lengths of the batch axes, then the numbers of splits, tile rows and tile columns. */
  readonly grid: readonly number[];
  /** The stretch of the inner axis that each split takes. */
  readonly chunk: number;
}

interface Spec {
  readonly fold: Fold;
  readonly dtypes: FoldDTypes;
  readonly tiling: Tiling;
  readonly access: readonly PanelAccess[];
  /** How many neighbouring results are stored at once. */
  readonly storeWidth: number;
}

const pairwiseTemplate: Template<Args, Spec> = {
  name: "pairwise",
  fills: true,
  body(k, { left, right, sink, grid, chunk }, { fold, dtypes, tiling, access, storeWidth }) {
    const place = unravel(k.group, grid);
    const batch = place.slice(0, -3);
    const [split, tileRow, tileColumn] = place.slice(-3);
    const start = split.mul(chunk);
    const { rows, columns, totals } = foldTile(k, tiling, {
      fold,
      accumulator: dtypes.accumulator,
      panels: [
        stridedPanel(left, left.locate(batch), access[0]),
        stridedPanel(right, right.locate(batch), access[1]),
      ],
      corner: [tileRow.mul(sideOf(tiling)), tileColumn.mul(sideOf(tiling))],
      start,
      stop: start.add(chunk).min(left.length(-1)),
    });

    for (const [i, row] of rows.entries()) {
      for (let j = 0; j < columns.length; j += storeWidth) {
        k.when(row.lt(left.length(-2)).and(columns[j].lt(right.length(-2))), () => {
          const lanes = range(storeWidth).map((lane) =>
            finished(fold, dtypes, sink, totals[i][j + lane].get(), [
              ...batch,
              row,
              columns[j + lane],
            ]),
          );
          const at = [...batch, row, columns[j], ...(sink.isPartial ? [split] : [])];
          for (const [o, tensor] of sink.output.entries()) {
            const run = lanes.map((values) => values[o]);
            tensor.storeRun(tensor.locate(at), run);
          }
        });
      }
    }
  },
};

/** Layouts of batches of matrices, with their common batch axes collapsed. */
export function collapseBatch(layouts: readonly Layout[]): Layout[] {
  const batchAxes = range(layouts[0].shape.length - 2);
  return collapse(layouts.map((layout) => pickAxes(layout, batchAxes))).map((batch, i) => ({
    shape: [...batch.shape, ...layouts[i].shape.slice(-2)],
    strides: [...batch.strides, ...layouts[i].strides.slice(-2)],
    offset: batch.offset,
  }));
}

/** Whether a tile would be mostly empty, so that the reduction engine does better. */
export const isSkinny = (m: number, n: number): boolean => Math.min(m, n) <= BLOCK || m * n < 256;

/** Inputs of shapes `[..., m, k]` and `[..., n, k]`, for outputs of shape `[..., m, n]`. */
export interface PairwiseJob extends FoldJob {
  readonly inputs: readonly [left: GpuArray, right: GpuArray];
}

/** Folds every pair of rows. Batch axes broadcast to the outputs', and any operands may overlap. */
export function pairwiseInto(planner: Planner, fold: Fold, job: PairwiseJob): void {
  const { shape, ndim } = job.outputs[0];
  const batch = shape.slice(0, -2);
  const [m, n] = shape.slice(-2);
  const depth = job.inputs[0].shape[job.inputs[0].ndim - 1];
  const [left, right] = job.inputs
    .map((input) => apartFrom(planner, input, job.outputs))
    .map((input, side) => input.broadcastTo([...batch, side === 0 ? m : n, depth]));
  if (isSkinny(m, n) || depth === 0) {
    const inputs = [left.slice("...", null, ":"), right.slice("...", null, ":", ":")];
    return reduceInto(planner, fold, { ...job, inputs }, [ndim]);
  }

  const sink = finalSink(planner, job, depth);
  const results = [...sink.output, ...sink.extra].map((input) => spread(planner, input, shape));
  const layouts = collapseBatch([left, right, ...results]);
  const relaid = <T extends Input>(inputs: readonly T[], first: number): T[] =>
    inputs.map((input, i) => withLayout(planner, input, layouts[first + i]));
  const final = {
    ...sink,
    output: relaid(sink.output, 2),
    extra: relaid(sink.extra, 2 + sink.output.length),
  };

  const { profile } = planner;
  const dtypes = dtypesOf(planner, fold, job.inputs, job.extras);
  const tiling = tilingFor(planner, [sizeOf(batch), m, n], dtypes.inputs, dtypes.accumulator);
  const tiles = [m, n].map((length) => ceilDiv(length, sideOf(tiling)));
  const groups = sizeOf([...batch, ...tiles]);
  if (groups === 0) return;
  // A long inner axis is split when there are few tiles, and before rounding error can pile up.
  const toFill = Math.min(profile.fillingGroups / 4 / groups, depth / profile.longestChain);
  const wanted = Math.max(1, Math.floor(toFill), ceilDiv(depth, profile.longestChain ** 2));
  const chunk = ceilDiv(depth, wanted * tiling.depth) * tiling.depth;
  const splits = ceilDiv(depth, chunk);
  const partial =
    splits > 1 ? partialSink(planner, dtypes, layouts[2].shape, splits, "outer") : undefined;

  const columnAxis = layouts[2].shape.length - 1;
  const isVectorised =
    n % BLOCK === 0 &&
    (partial ?? final).output.every(
      (output) => accessAlong(output, columnAxis, BLOCK) === "vector",
    );
  const [a, b] = relaid([left, right], 0);
  planner.launch(pairwiseTemplate, {
    args: {
      left: a,
      right: b,
      sink: partial ?? final,
      grid: [...a.shape.slice(0, -2), splits, ...tiles],
      chunk,
    },
    spec: {
      fold,
      dtypes,
      tiling,
      access: [a, b].map(panelAccess),
      storeWidth: isVectorised ? BLOCK : 1,
    },
    groups: groups * splits,
    groupSize: tiling.threads ** 2,
  });
  if (partial) mergeSplits(planner, fold, dtypes, partial, final);
}
