// The reduction engine: fits one kernel to any layout, and splits work until it fills the device.
import { isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner, Work } from "../api/context.js";
import type { Input } from "../api/launch.js";
import type { Profile } from "../api/profile.js";
import { accessAlong, isWide, WAVE } from "../layout/access.js";
import {
  broadcastShapes,
  ceilDiv,
  floorToPowerOfTwo,
  range,
  sizeOf,
  type Shape,
} from "../layout/shape.js";
import { collapse, inMemoryOrder, pickAxes, unspread, type Layout } from "../layout/strides.js";
import { dtypesOf, heldBytes, partialSink, type Fold, type FoldDTypes, type Sink } from "./fold.js";
import { apartFrom } from "./map.js";
import { layoutOf, runWidth, spread, withLayout } from "./operands.js";
import { pairsShapeFor, pairsTemplate } from "./pairs.js";
import { reduceTemplate, type ReduceArgs, type ReduceSpec } from "./reduce-kernel.js";

/** How many threads share each result. Few distinct answers mean few programs. */
function lanesFor(
  { groupSize, fillingGroups }: Profile,
  along: ReduceSpec["along"],
  keptRuns: number,
  reducedRuns: number,
): number {
  if (along === "reduced") {
    const wanted =
      reducedRuns <= 4 ? 1 : reducedRuns <= 32 ? 4 : reducedRuns < 1024 ? WAVE : groupSize;
    return Math.min(wanted, groupSize);
  }
  // A small array comes from the cache, where many short chains matter more than long rows.
  const isSmall = keptRuns * reducedRuns <= fillingGroups * groupSize;
  return reducedRuns <= 16 ? 1 : Math.max(1, groupSize / (keptRuns <= 8 || isSmall ? 4 : WAVE));
}

/** Into how many parts to cut `chain` steps that each thread of `groups` groups would take. */
export function splitsFor(profile: Profile, groups: number, chain: number): number {
  const toFill = Math.min(
    Math.floor(profile.fillingGroups / groups),
    Math.floor(chain / profile.shortestChain),
  );
  // Merging takes a launch, which splitting a short chain would not repay.
  return Math.max(
    chain < 4 * profile.shortestChain ? 1 : toFill,
    1,
    ceilDiv(chain, profile.longestChain),
  );
}

export const footprint = ({ shape, strides }: Layout): number =>
  sizeOf(shape.filter((_, axis) => strides[axis] !== 0));

const joined = (kept: Layout, reduced: Layout): Layout => ({
  shape: [...kept.shape, ...reduced.shape],
  strides: [...kept.strides, ...reduced.strides],
  offset: kept.offset,
});

const inRuns = (lengths: Shape, width: number): Shape =>
  lengths.with(-1, Math.floor(lengths[lengths.length - 1] / width));

type InSplits = (
  splits: number,
  splitsAre: "inner" | "outer",
  launch: (arrays: Pick<ReduceArgs, "input" | "sink">) => void,
) => void;

/** A reduction with its axes collapsed and the kept ones first. Input number `largest` sets the order. */
interface Collapsed {
  readonly fold: Fold;
  readonly dtypes: FoldDTypes;
  readonly inputs: readonly Input[];
  readonly layouts: readonly Layout[];
  readonly largest: number;
  readonly kept: Shape;
}

/** Launches the kernel that follows the inputs through memory. */
function walk(
  planner: Planner,
  { fold, dtypes, inputs, layouts, largest, kept }: Collapsed,
  inSplits: InSplits,
): void {
  const { profile, info } = planner;
  const reduced = layouts[0].shape.slice(kept.length);
  const [lastKept, lastReduced] = [kept.length - 1, kept.length + reduced.length - 1];
  const candidates = [lastKept, lastReduced].filter((axis) => layouts[0].shape[axis] > 1);
  const runAxis = inMemoryOrder(layouts[largest], candidates).at(-1) ?? lastReduced;
  const along = runAxis === lastReduced ? "reduced" : "kept";
  const fits = (width: number): boolean =>
    isWide(accessAlong(layouts[largest], runAxis, width)) &&
    (layouts[0].shape[runAxis] % width === 0 || (along === "reduced" && reduced.length === 1));
  // Along kept axes each element of a run takes an accumulator, and room in shared memory.
  const room = info.limits.maxSharedBytes / (profile.groupSize * heldBytes(dtypes.accumulator));
  const most =
    along === "kept"
      ? Math.min(2 * profile.vectorWidth, floorToPowerOfTwo(Math.max(1, room)))
      : Infinity;
  const widths = [runWidth(planner, inputs), profile.vectorWidth].map((own) => Math.min(own, most));
  const width = widths.find(fits) ?? 1;

  const keptLengths = inRuns(kept, along === "kept" ? width : 1);
  const reducedLengths = inRuns(reduced, along === "reduced" ? width : 1);
  const [keptRuns, reducedRuns] = [sizeOf(keptLengths), sizeOf(reducedLengths)];
  const lanes = lanesFor(profile, along, keptRuns, reducedRuns);
  const blocks = ceilDiv(keptRuns, profile.groupSize / lanes);
  const chain = Math.max(1, ceilDiv(reducedRuns, lanes));
  // A longer accumulator takes more registers, so fewer groups fill the device.
  const steps = ceilDiv(chain, splitsFor(profile, blocks * dtypes.accumulator.length, chain));
  const splits = ceilDiv(chain, steps);

  inSplits(splits, along === "reduced" ? "inner" : "outer", ({ input, sink }) =>
    planner.launch(reduceTemplate, {
      args: {
        input,
        sink,
        kept: keptLengths,
        reduced: reducedLengths,
        keptRuns,
        reducedRuns,
        length: sizeOf(reduced),
        splits,
        chunk: steps * lanes,
      },
      spec: {
        fold,
        dtypes,
        along,
        width,
        lanes,
        access: layouts.map((layout) => accessAlong(layout, runAxis, width)),
      },
      groups: blocks * splits,
    }),
  );
}

/** One launch, and those that merge its splits. The sink's arrays have the kept axes' shape. */
function pass(
  planner: Planner,
  fold: Fold,
  dtypes: FoldDTypes,
  inputs: readonly Input[],
  axes: readonly number[],
  sink: Sink,
): void {
  const { operation } = planner;
  const shape = broadcastShapes(
    operation,
    inputs.map((input) => layoutOf(input).shape),
  );
  const spreads = inputs.map((input) => spread(planner, input, shape));
  const keptAxes = range(shape.length).filter((axis) => !axes.includes(axis));
  const resultShape = keptAxes.map((axis) => shape[axis]);
  if (sizeOf(resultShape) === 0) return;

  // The input that takes up the most memory decides the order of the walk.
  const sizes = spreads.map((layout, i) => (isGpuArray(inputs[i]) ? footprint(layout) : -1));
  const largest = sizes.indexOf(Math.max(...sizes));
  const keptOrder = inMemoryOrder(pickAxes(spreads[largest], keptAxes), range(keptAxes.length));
  const keptLayouts = collapse(
    [
      ...spreads.map((layout) => pickAxes(layout, keptAxes)),
      ...[...sink.output, ...sink.extra].map((input) => spread(planner, input, resultShape)),
    ].map((layout) => pickAxes(layout, keptOrder)),
  );
  const reducedOrder = inMemoryOrder(spreads[largest], axes);
  const reducedLayouts = collapse(spreads.map((layout) => pickAxes(layout, reducedOrder)));
  const layouts = reducedLayouts.map((reduced, i) => joined(keptLayouts[i], reduced));
  const kept = keptLayouts[0].shape;

  const sinkLayouts = keptLayouts.slice(inputs.length);
  const final: Sink = {
    count: sink.count,
    isPartial: sink.isPartial,
    output: sink.output.map((output, i) => withLayout(planner, output, sinkLayouts[i])),
    extra: sink.extra.map((extra, i) =>
      withLayout(planner, extra, sinkLayouts[sink.output.length + i]),
    ),
  };
  const input = inputs.map((own, i) => withLayout(planner, own, unspread(layouts[i])));
  /** Launches into the final sink, or into one for the splits, which are then merged. */
  const inSplits: InSplits = (splits, splitsAre, launch) => {
    const partial = splits > 1 ? partialSink(planner, dtypes, kept, splits, splitsAre) : undefined;
    launch({ input, sink: partial ?? final });
    if (partial) mergeSplits(planner, fold, dtypes, partial, final);
  };
  const pairs = pairsShapeFor(planner, fold, dtypes, inputs, layouts, kept.length);
  if (!pairs) return walk(planner, { fold, dtypes, inputs, layouts, largest, kept }, inSplits);
  inSplits(pairs.args.splits, "outer", (arrays) =>
    planner.launch(pairsTemplate, { ...pairs, args: { ...pairs.args, ...arrays } }),
  );
}

export const keepAsIs: Fold["map"] = (values) => values;

/** Folds the last axis of a partial sink into the final one. */
export function mergeSplits(
  planner: Planner,
  fold: Fold,
  dtypes: FoldDTypes,
  partial: Sink,
  final: Sink,
): void {
  pass(
    planner,
    // V8 adds a property to a spread many times slower than this.
    Object.assign({}, fold, { map: keepAsIs, append: undefined }),
    dtypes,
    partial.output,
    [partial.output[0].ndim - 1],
    final,
  );
}

/** What to fold, and where the results go. */
export interface FoldJob {
  readonly inputs: readonly Input[];
  readonly outputs: readonly GpuArray[];
  /** Passed to `finish`, broadcast against the outputs. */
  readonly extras?: readonly Input[];
}

/** The sink for a job that folds `count` elements into each result. */
export const finalSink = (
  planner: Planner,
  { outputs, extras = [] }: FoldJob,
  count: number,
): Sink => ({
  output: outputs,
  extra: extras.map((extra) => apartFrom(planner, extra, outputs, "unless aligned")),
  count,
  isPartial: false,
});

/** A fold of broadcast inputs, none of which overlaps an output, over some axes. */
export class ReduceWork implements Work {
  constructor(
    readonly fold: Fold,
    readonly job: Required<FoldJob>,
    /** What the inputs broadcast to. */
    readonly shape: Shape,
    readonly axes: readonly number[],
  ) {}

  launch(planner: Planner): void {
    const { fold, job, shape, axes } = this;
    const sink = finalSink(planner, job, sizeOf(axes.map((axis) => shape[axis])));
    pass(planner, fold, dtypesOf(planner, fold, job.inputs, job.extras), job.inputs, axes, sink);
  }
}

/** The job, with copies of whatever its outputs could change too early. */
export const apartJob = (
  planner: Planner,
  { inputs, outputs, extras = [] }: FoldJob,
): Required<FoldJob> => ({
  inputs: inputs.map((input) => apartFrom(planner, input, outputs)),
  outputs,
  extras: extras.map((extra) => apartFrom(planner, extra, outputs, "unless aligned")),
});

/** Folds the broadcast inputs over `axes`, into outputs shaped like the other axes. Any may overlap. */
export function reduceInto(
  planner: Planner,
  fold: Fold,
  job: FoldJob,
  axes: readonly number[],
): void {
  const shape = broadcastShapes(
    planner.operation,
    job.inputs.map((input) => layoutOf(input).shape),
  );
  if (job.outputs[0].size > 0)
    planner.defer(new ReduceWork(fold, apartJob(planner, job), shape, axes));
}
