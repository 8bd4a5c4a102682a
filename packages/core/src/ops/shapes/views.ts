// Other ways to look at an array's memory. Nothing here allocates or launches.
import { checkArray, checkInteger, checkOptions, results, viewOf } from "../../api/arguments.js";
import { INTERNALS, type GpuArray } from "../../api/array.js";
import type { Results } from "../../api/inference.js";
import type { DType } from "../../dtype/dtypes.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { overlaps } from "../../kernels/operands.js";
import { checkAxes, checkAxis, checkShape, range, type Axes } from "../../layout/shape.js";
import { sliced, type SliceRange } from "../../layout/slicing.js";
import { pickAxes, type Layout } from "../../layout/strides.js";

/** For a layout that shows an element more than once, where writes would race. */
export const readOnlyView = <A extends GpuArray>(operation: string, x: A, layout: Layout): A =>
  x[INTERNALS].context.view(operation, x, layout, true) as A;

/** Removes axes of length 1: those in `axis`, or all of them. */
export function squeeze<D extends DType>(
  x: GpuArray<D>,
  options?: { readonly axis?: Axes },
): GpuArray<D> {
  const { axis } = checkOptions("squeeze", options, ["axis"]);
  const { ndim, shape } = checkArray("squeeze", "x", x);
  const named = checkAxes("squeeze", axis, ndim);
  if (axis !== undefined && named.some((own) => shape[own] !== 1)) {
    throw new ShapeError(
      `squeeze: only axes of length 1 can go, not ${show(axis)} of shape ${show(shape)}. ` +
        `slice picks one index of a longer axis.`,
    );
  }
  const kept = range(ndim).filter((own) => shape[own] !== 1 || !named.includes(own));
  return viewOf("squeeze", x, pickAxes(x, kept));
}

/** Adds axes of length 1, which are `axis` (0) of the result. */
export function expandDims<D extends DType>(
  x: GpuArray<D>,
  options?: { readonly axis?: Axes },
): GpuArray<D> {
  const { axis = 0 } = checkOptions("expandDims", options, ["axis"]);
  const rank = checkArray("expandDims", "x", x).ndim + [axis].flat().length;
  const added = checkAxes("expandDims", axis, rank);
  const shape = added
    .toSorted((a, b) => a - b)
    .reduce((lengths, own) => lengths.toSpliced(own, 0, 1), x.shape);
  checkShape("expandDims", shape);
  const indices = range(rank).map((own) => (added.includes(own) ? null : ":"));
  return viewOf("expandDims", x, sliced(x, indices));
}

/** Moves the axes in `source` to the places in `destination`. The others keep their order. */
export function moveaxis<D extends DType>(
  x: GpuArray<D>,
  source: Axes,
  destination: Axes,
): GpuArray<D> {
  const { ndim } = checkArray("moveaxis", "x", x);
  const [from, to] = [source, destination].map((axes) =>
    checkAxes("moveaxis", [axes].flat(), ndim),
  );
  if (from.length !== to.length) {
    throw new ArgumentError(
      `moveaxis: source ${show(source)} and destination ${show(destination)} must name as many axes.`,
    );
  }
  const others = range(ndim).filter((axis) => !from.includes(axis));
  let next = 0;
  const order = range(ndim).map((axis) =>
    to.includes(axis) ? from[to.indexOf(axis)] : others[next++],
  );
  return viewOf("moveaxis", x, pickAxes(x, order));
}

const swapped = (x: Layout, a: number, b: number): Layout =>
  pickAxes(x, range(x.shape.length).with(a, b).with(b, a));

/** Exchanges two axes. */
export function swapaxes<D extends DType>(
  x: GpuArray<D>,
  axis1: number,
  axis2: number,
): GpuArray<D> {
  const { ndim } = checkArray("swapaxes", "x", x);
  const [a, b] = [axis1, axis2].map((axis) => checkAxis("swapaxes", axis, ndim));
  return viewOf("swapaxes", x, swapped(x, a, b));
}

export function checkMatrices(operation: string, { ndim, shape }: GpuArray): void {
  if (ndim >= 2) return;
  throw new ShapeError(
    `${operation}: expected a matrix or a batch of them, not shape ${show(shape)}.`,
  );
}

/** Transposes each matrix of a batch, by exchanging the last two axes. */
export function matrixTranspose<D extends DType>(x: GpuArray<D>): GpuArray<D> {
  checkMatrices("matrixTranspose", checkArray("matrixTranspose", "x", x));
  return viewOf("matrixTranspose", x, swapped(x, x.ndim - 2, x.ndim - 1));
}

const reversed = (x: Layout, axes: readonly number[]): Layout =>
  sliced(
    x,
    x.shape.map((_, axis) => ({ step: axes.includes(axis) ? -1 : 1 })),
  );

/** Reverses the order of the elements along `axis`, or along every axis. */
export function flip<D extends DType>(
  x: GpuArray<D>,
  options?: { readonly axis?: Axes },
): GpuArray<D> {
  const { axis } = checkOptions("flip", options, ["axis"]);
  const { ndim } = checkArray("flip", "x", x);
  return viewOf("flip", x, reversed(x, checkAxes("flip", axis, ndim)));
}

/** Turns by `k` (1) right angles, from the first of `axes` ([0, 1]) toward the second: a matrix goes anticlockwise. */
export function rot90<D extends DType>(
  x: GpuArray<D>,
  options?: { readonly k?: number; readonly axes?: readonly [number, number] },
): GpuArray<D> {
  const { k = 1, axes = [0, 1] } = checkOptions("rot90", options, ["k", "axes"]);
  const plane = checkAxes("rot90", axes, checkArray("rot90", "x", x).ndim);
  if (plane.length !== 2)
    throw new ArgumentError(`rot90: axes must be the two of a plane, not ${show(axes)}.`);
  const turns = checkInteger("rot90", "k", k) & 3;
  const [a, b] = plane;
  const mirrored = reversed(x, [[], [b], [a, b], [a]][turns]);
  return viewOf("rot90", x, turns % 2 === 1 ? swapped(mirrored, a, b) : mirrored);
}

/** A range or an index of one axis, and the whole of the others. */
export const sliceAlong = <A extends GpuArray>(
  operation: string,
  x: A,
  axis: number,
  part: SliceRange | number,
): A => viewOf(operation, x, sliced(x, [...range(axis).map(() => ":"), part]));

function equalCuts(length: number, sections: unknown): number[] {
  const count = checkInteger("split", "sections", sections, 1);
  if (length % count !== 0) {
    throw new ShapeError(
      `split: an axis of length ${length} has no ${count} equal parts. Pass a list of indices.`,
    );
  }
  return range(count - 1).map((i) => (i + 1) * (length / count));
}

/** Cuts along `axis` (0) into a number of equal parts, or before each index in a list. */
export function split<D extends DType>(
  x: GpuArray<D>,
  sections: number | readonly number[],
  options?: { readonly axis?: number },
): Results<GpuArray<D>[]> {
  const { axis: given = 0 } = checkOptions("split", options, ["axis"]);
  const axis = checkAxis("split", given, checkArray("split", "x", x).ndim);
  const cuts = Array.isArray(sections)
    ? Array.from(sections, (index) => checkInteger("split", "each index", index))
    : equalCuts(x.shape[axis], sections);
  return results(
    [0, ...cuts].map((start, i) => sliceAlong("split", x, axis, { start, stop: cuts.at(i) })),
  );
}

/** Each view is an object, and exhausting the heap would end the process. */
const MOST_LAYERS = 2 ** 22;

/** Undoes `stack`: a view for each index along `axis` (0), without that axis. */
export function unstack<D extends DType>(
  x: GpuArray<D>,
  options?: { readonly axis?: number },
): Results<GpuArray<D>[]> {
  const { axis: given = 0 } = checkOptions("unstack", options, ["axis"]);
  const axis = checkAxis("unstack", given, checkArray("unstack", "x", x).ndim);
  if (x.shape[axis] > MOST_LAYERS) {
    throw new ShapeError(
      `unstack: ${x.shape[axis]} views are over the limit of ${MOST_LAYERS}. Take each with slice.`,
    );
  }
  return results(range(x.shape[axis]).map((i) => sliceAlong("unstack", x, axis, i)));
}

/** Whether the stretches of memory that two arrays span overlap. False is always right. */
export const mayShareMemory = (a: GpuArray, b: GpuArray): boolean =>
  overlaps(checkArray("mayShareMemory", "a", a), checkArray("mayShareMemory", "b", b));
