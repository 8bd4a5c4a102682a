// The all-pairs engine: folds each row of one batch of matrices with each row of another.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Input, ScalarArgument, Template, Traced } from "../api/launch.js";
import { unravel } from "../ir/tensor.js";
import { accessAlong } from "../layout/access.js";
import { ceilDiv, range, sizeOf } from "../layout/shape.js";
import { extentOf, foldAnyTile, type AnyTiling } from "./any-tile.js";
import { dtypesOf, finished, partialSink, type Fold, type FoldDTypes, type Sink } from "./fold.js";
import { alignedForFragments } from "./fragment-stage.js";
import { fragmentTilingFor, type FragmentTiling } from "./fragment-tiling.js";
import { collapseBatch, spread, withLayout } from "./operands.js";
import {
  RUN,
  panelAccess,
  stridedPanel,
  type Panel,
  type PanelAccess,
  type Stored,
} from "./panel.js";
import { apartJob, finalSink, mergeSplits, ReduceWork, type FoldJob } from "./reduce.js";
import { tilingFor, type Sizes } from "./tiling.js";

/** An operand of the tile kernel, in any storage format. */
export interface PanelSource<Settings = unknown> {
  /** It has all the batch axes of the results, and then axes of its own. */
  readonly array: GpuArray;
  /** Arguments of the launch, which `open` gets traced. */
  readonly settings: Settings;
  /** Programs are keyed by this function, so it must be made once. */
  open(this: void, stored: Stored, settings: Traced<Settings>): Panel;
}

export const openStrided = ({ tensor, base, access }: Stored): Panel =>
  stridedPanel(tensor, base, access);

/** A batch of plain matrices, of shape `[..., rows, depth]`. */
export const stridedSource = (array: GpuArray): PanelSource => ({
  array,
  settings: undefined,
  open: openStrided,
});

interface Args {
  readonly sources: readonly PanelSource[];
  readonly scalars: readonly ScalarArgument[];
  readonly sink: Sink;
  readonly sizes: readonly [m: number, n: number, depth: number];
  /** The lengths of the batch axes, then the numbers of splits, tile rows and tile columns. */
  readonly grid: readonly number[];
  /** The stretch of the inner axis that each split takes. */
  readonly chunk: number;
}

interface Spec {
  readonly fold: Fold;
  readonly dtypes: FoldDTypes;
  readonly tiling: AnyTiling;
  readonly access: readonly PanelAccess[];
  /** How many neighbouring results are stored at once. */
  readonly storeWidth: number;
}

const pairwiseTemplate: Template<Args, Spec> = {
  name: "pairwise",
  fills: true,
  body(k, args, { fold, dtypes, tiling, access, storeWidth }) {
    const { sources, scalars, sink, sizes, grid, chunk } = args;
    const [m, n, depth] = sizes;
    const place = unravel(k.group, grid);
    const batch = place.slice(0, -3);
    const [split, tileRow, tileColumn] = place.slice(-3);
    const start = split.mul(chunk);
    const operands = sources.map(({ array }, side) => ({
      tensor: array,
      base: array.locate(batch),
      access: access[side],
    }));
    const [rowSide, columnSide] = extentOf(tiling).sides;
    const corner = [tileRow.mul(rowSide), tileColumn.mul(columnSide)] as const;
    const [left, right] = sources.map(({ settings, open }, side) => open(operands[side], settings));
    const { rows, columns, totalAt } = foldAnyTile(k, tiling, {
      fold,
      accumulator: dtypes.accumulator,
      operands,
      depth,
      panels: [left, right],
      scalars: scalars.map((scalar) => scalar.at()),
      corner,
      start,
      stop: start.add(chunk).min(depth),
    });
    for (const [i, row] of rows.entries()) {
      for (let j = 0; j < columns.length; j += storeWidth) {
        k.when(row.lt(m).and(columns[j].lt(n)), () => {
          const lanes = range(storeWidth).map((lane) =>
            finished(fold, sink, totalAt(i, j + lane), [...batch, row, columns[j + lane]]),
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

/** Views that broadcast each row of `x` against each row of `y`. */
export const crossed = (x: GpuArray, y: GpuArray): GpuArray[] => [
  x.slice("...", null, ":"),
  y.slice("...", null, ":", ":"),
];

/** Whether a tile would be mostly empty, so that the reduction engine does better. */
export const isSkinny = (m: number, n: number): boolean => Math.min(m, n) <= RUN || m * n < 256;

/** Inputs of shapes `[..., m, k]` and `[..., n, k]`, for outputs of shape `[..., m, n]`. */
export interface PairwiseJob extends FoldJob {
  readonly inputs: readonly [left: GpuArray, right: GpuArray];
  /** What the fold takes after an element of each row. */
  readonly scalars?: readonly ScalarArgument[];
}

/** A fold of crossed rows, and then perhaps scalars, that the tile kernel does. */
export class PairwiseWork extends ReduceWork {
  override launch(planner: Planner): void {
    const { fold, job, shape } = this;
    const [left, right, ...scalars] = job.inputs as [GpuArray, GpuArray, ...ScalarArgument[]];
    const rows = [left.slice("...", 0, ":"), right.slice("...", 0, ":", ":")];
    const sources = [stridedSource(rows[0]), stridedSource(rows[1])] as const;
    tileInto(planner, fold, { ...job, scalars, sources, depth: shape[shape.length - 1] });
  }
}

/** Folds every pair of rows. Batch axes broadcast to the outputs', and any operands may overlap. */
export function pairwiseInto(planner: Planner, fold: Fold, job: PairwiseJob): void {
  const { shape, ndim, size } = job.outputs[0];
  if (size === 0) return;
  const batch = shape.slice(0, -2);
  const [m, n] = shape.slice(-2);
  const depth = job.inputs[0].shape[job.inputs[0].ndim - 1];
  const [left, right] = job.inputs.map((input, side) =>
    input.broadcastTo([...batch, side === 0 ? m : n, depth]),
  );
  const inputs = [...crossed(left, right), ...(job.scalars ?? [])];
  const Engine = isSkinny(m, n) || depth === 0 ? ReduceWork : PairwiseWork;
  planner.defer(new Engine(fold, apartJob(planner, { ...job, inputs }), [...shape, depth], [ndim]));
}

/** Into how many parts to cut the inner axis: to fill the device, and before rounding piles up. */
export function splitsWanted({ profile }: Planner, groups: number, depth: number): number {
  const { fillingGroups, longestChain } = profile;
  // Only a long axis repays the launch that merges, but then short parts cost no more.
  const most = depth < 2 * longestChain ? 1 : depth / (longestChain / 4);
  const toFill = Math.min(fillingGroups / 4 / groups, most);
  return Math.max(1, Math.floor(toFill), ceilDiv(depth, longestChain ** 2));
}

/** Two operands whose rows have `depth` elements, for outputs of shape `[..., m, n]`. */
export interface PanelJob extends Omit<PairwiseJob, "inputs"> {
  readonly sources: readonly [left: PanelSource, right: PanelSource];
  readonly depth: number;
}

/** The tiling for tensor cores, if the fold is a plain product of a kind that they take. */
function tensorTilingFor(
  planner: Planner,
  { product }: Fold,
  { sources }: PanelJob,
  sizes: Sizes,
): FragmentTiling | undefined {
  const { dtype } = sources[0].array;
  const arePlain = sources.every(
    ({ array, open }) => array.dtype === dtype && open === openStrided,
  );
  if (!product || !arePlain) return undefined;
  if (dtype === "float16" || dtype === "float64") return fragmentTilingFor(planner, dtype, sizes);
  return dtype === "float32" && product === "tf32"
    ? fragmentTilingFor(planner, product, sizes)
    : undefined;
}

/** Folds every pair of rows in the tile kernel. The sources must not overlap the outputs. */
export function tileInto(planner: Planner, fold: Fold, job: PanelJob): void {
  const { sources, scalars = [], depth } = job;
  const { shape, size } = job.outputs[0];
  if (size === 0) return;
  const batch = shape.slice(0, -2);
  const [m, n] = shape.slice(-2);
  const sizes = [sizeOf(batch), m, n, depth] as const;
  const onTensorCores = tensorTilingFor(planner, fold, job, sizes);
  const inputs = sources.map(({ array }) =>
    onTensorCores ? alignedForFragments(planner, array) : array,
  );
  const sink = finalSink(planner, { ...job, inputs }, depth);
  const results = [...sink.output, ...sink.extra].map((input) => spread(planner, input, shape));
  const layouts = collapseBatch([...inputs, ...results], batch.length);
  const relaid = <T extends Input>(some: readonly T[], first: number): T[] =>
    some.map((input, i) => withLayout(planner, input, layouts[first + i]));
  const final = {
    ...sink,
    output: relaid(sink.output, 2),
    extra: relaid(sink.extra, 2 + sink.output.length),
  };

  const dtypes = dtypesOf(planner, fold, [...inputs, ...scalars], job.extras);
  const tiling = onTensorCores ?? tilingFor(planner, sizes, dtypes);
  const tiles = extentOf(tiling).sides.map((side, axis) => ceilDiv([m, n][axis], side));
  const groups = sizeOf([...batch, ...tiles]);
  const steps = Math.max(1, ceilDiv(depth, tiling.depth));
  const stepsEach = ceilDiv(steps, splitsWanted(planner, groups, depth));
  const splits = ceilDiv(steps, stepsEach);
  const partial =
    splits > 1 ? partialSink(planner, dtypes, layouts[2].shape, splits, "outer") : undefined;

  const columnAxis = layouts[2].shape.length - 1;
  const isVectorised =
    n % RUN === 0 &&
    (partial ?? final).output.every((output) => accessAlong(output, columnAxis, RUN) === "vector");
  const arrays = relaid(inputs, 0);
  planner.launch(pairwiseTemplate, {
    args: {
      sources: sources.map((source, side) => ({ ...source, array: arrays[side] })),
      scalars,
      sink: partial ?? final,
      sizes: [m, n, depth],
      grid: [...layouts[2].shape.slice(0, -2), splits, ...tiles],
      chunk: stepsEach * tiling.depth,
    },
    spec: {
      fold,
      dtypes,
      tiling,
      access: arrays.map(panelAccess),
      storeWidth: isVectorised ? RUN : 1,
    },
    groups: groups * splits,
    groupSize: extentOf(tiling).threads,
  });
  if (partial) mergeSplits(planner, fold, dtypes, partial, final);
}
