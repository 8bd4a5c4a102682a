// Other ways to look at an array's memory. Nothing here allocates or launches.
import { checkArray, checkInteger, checkOptions, results, viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Results } from "../../api/inference.js";
import type { DType } from "../../dtype/dtypes.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { overlaps } from "../../kernels/operands.js";
import { checkAxes, checkAxis, checkShape, range, type Axes } from "../../layout/shape.js";
import { sliced, type SliceRange } from "../../layout/slicing.js";
import { pickAxes } from "../../layout/strides.js";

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

/** Reverses the order of the elements along `axis`, or along every axis. */
export function flip<D extends DType>(
  x: GpuArray<D>,
  options?: { readonly axis?: Axes },
): GpuArray<D> {
  const { axis } = checkOptions("flip", options, ["axis"]);
  const { ndim } = checkArray("flip", "x", x);
  const flipped = checkAxes("flip", axis, ndim);
  const indices = range(ndim).map((own) => ({ step: flipped.includes(own) ? -1 : 1 }));
  return viewOf("flip", x, sliced(x, indices));
}

/** A range of one axis, and the whole of the others. */
export const sliceAlong = <A extends GpuArray>(
  operation: string,
  x: A,
  axis: number,
  part: SliceRange,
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

/** Whether the stretches of memory that two arrays span overlap. False is always right. */
export const mayShareMemory = (a: GpuArray, b: GpuArray): boolean =>
  overlaps(checkArray("mayShareMemory", "a", a), checkArray("mayShareMemory", "b", b));
