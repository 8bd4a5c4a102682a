// The host's side of what the engines share: layouts of inputs, and checks on outputs.
import { viewOf } from "../api/arguments.js";
import { INTERNALS, isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { Positions, ScalarArgument, type Input } from "../api/launch.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import { checkCast } from "../dtype/promotion.js";
import { ArgumentError, ShapeError, show } from "../errors.js";
import type { IndexDType } from "../ir/builder.js";
import { MAX_RUN } from "../layout/access.js";
import { coincide, mayOverlap } from "../layout/overlap.js";
import { range, sameShape, type Shape } from "../layout/shape.js";
import { broadcast, collapse, contiguous, pickAxes, type Layout } from "../layout/strides.js";

export function layoutOf(input: Input): Layout {
  if (input instanceof ScalarArgument) return contiguous([]);
  return input instanceof Positions ? input.layout : input;
}

/** The layout of an input once it is broadcast to `shape`. */
export const spread = ({ operation }: Planner, input: Input, shape: Shape): Layout =>
  broadcast(operation, layoutOf(input), shape);

/** The same input under another layout, which a scalar has no use for. */
export function withLayout<T extends Input>({ operation }: Planner, input: T, layout: Layout): T {
  if (isGpuArray(input)) {
    const isSame = coincide(input, layout) && sameShape(input.strides, layout.strides);
    return isSame ? input : viewOf(operation, input, layout);
  }
  return input instanceof Positions ? (new Positions(layout) as T) : input;
}

/** Layouts with the batch axes that they share collapsed. By default each is a batch of matrices. */
export function collapseBatch(
  layouts: readonly Layout[],
  batchRank = layouts[0].shape.length - 2,
): Layout[] {
  const batchAxes = range(batchRank);
  return collapse(layouts.map((layout) => pickAxes(layout, batchAxes))).map((batch, i) => ({
    shape: [...batch.shape, ...layouts[i].shape.slice(batchRank)],
    strides: [...batch.strides, ...layouts[i].strides.slice(batchRank)],
    offset: batch.offset,
  }));
}

/** Views whose batch axes, before their last `rank`, are broadcast to those of the last array, and collapsed. */
export function inBatches(planner: Planner, arrays: readonly GpuArray[], rank: number): GpuArray[] {
  const batch = arrays[arrays.length - 1].shape.slice(0, -rank);
  const layouts = arrays.map((x) => spread(planner, x, [...batch, ...x.shape.slice(-rank)]));
  return collapseBatch(layouts, batch.length).map((own, i) => withLayout(planner, arrays[i], own));
}

/** How many neighbours a thread takes at once, so that narrow dtypes fill their loads too. */
export function runWidth({ profile }: Planner, inputs: readonly Input[]): number {
  const sizes = inputs.filter(isGpuArray).map(({ dtype }) => itemSize(dtype));
  const bytes = sizes.length > 0 ? Math.min(Math.max(...sizes), 4) : 4;
  return Math.min((4 * profile.vectorWidth) / bytes, MAX_RUN);
}

/** The dtype of a temporary that holds numbers up to `most`. */
export const indexDTypeFor = ({ profile }: Planner, most: number): IndexDType =>
  most > profile.narrowIndexLimit ? "int64" : "int32";

export const overlaps = (a: GpuArray, b: GpuArray): boolean =>
  a[INTERNALS].allocation === b[INTERNALS].allocation && mayOverlap(a, b);

export function checkWritable(operation: string, array: GpuArray): void {
  if (array[INTERNALS].isWritable) return;
  throw new ArgumentError(
    `${operation}: a broadcast view or sliding window is read-only. Write to a copy() of it.`,
  );
}

/** The caller's `out` once it is known to take a result of this shape and dtype, or a new array. */
export function resultArray(
  planner: Planner,
  out: GpuArray | undefined,
  shape: Shape,
  dtype: DType,
): GpuArray {
  const { operation } = planner;
  if (!out) return planner.allocate(shape, dtype);
  if (!sameShape(out.shape, shape)) {
    throw new ShapeError(
      `${operation}: out has shape ${show(out.shape)}, but the result has ${show(shape)}.`,
    );
  }
  checkCast(operation, dtype, out.dtype);
  checkWritable(operation, out);
  return out;
}

/** `resultArray` for each of several results. */
export function resultArrays(
  planner: Planner,
  outs: readonly GpuArray[] | undefined,
  shape: Shape,
  dtypes: readonly DType[],
): GpuArray[] {
  if (outs && outs.length !== dtypes.length) {
    throw new ArgumentError(
      `${planner.operation}: out holds ${outs.length} arrays, but there are ${dtypes.length} results.`,
    );
  }
  if (outs?.some((out, i) => outs.slice(0, i).some((earlier) => overlaps(out, earlier)))) {
    throw new ArgumentError(
      `${planner.operation}: the arrays in out may overlap. Use separate ones.`,
    );
  }
  return dtypes.map((dtype, i) => resultArray(planner, outs?.[i], shape, dtype));
}
