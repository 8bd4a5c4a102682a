import { checkArray, checkInteger, checkOptions, run, viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { Positions } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { constant } from "../../ir/machine.js";
import { asIndex } from "../../ir/tensor.js";
import { bisect } from "../../kernels/bisect.js";
import { copyOf, mapInto, type Compute } from "../../kernels/map.js";
import { indexTable } from "../../kernels/table.js";
import { checkAxis, checkShape, type Shape } from "../../layout/shape.js";
import { broadcast, contiguous } from "../../layout/strides.js";
import { moveaxis } from "./views.js";

/** A copy repeats whatever lies along an axis of stride 0, here one outside each axis of `x`. */
function planTile(planner: Planner, x: GpuArray, reps: Shape): GpuArray {
  const { operation } = planner;
  const rank = Math.max(x.ndim, reps.length);
  const padded = (lengths: Shape): Shape => [
    ...Array<number>(rank - lengths.length).fill(1),
    ...lengths,
  ];
  const counts = padded(reps);
  const { shape, strides, offset } = broadcast(operation, x, padded(x.shape));
  const tiled = checkShape(
    operation,
    shape.map((length, axis) => counts[axis] * length),
  );
  const copies = viewOf(operation, x, {
    shape: shape.flatMap((length, axis) => [counts[axis], length]),
    strides: strides.flatMap((stride) => [0, stride]),
    offset,
  });
  return copyOf(planner, copies).reshape(tiled);
}

/** Copies of `x` side by side, `reps` of them along each axis. The two align from the right. */
export function tile<D extends DType>(
  x: GpuArray<D>,
  reps: number | readonly number[],
): GpuArray<D>;
export function tile(x: GpuArray, reps: unknown, extra?: unknown): GpuArray {
  if (extra !== undefined) {
    throw new ArgumentError(
      `tile: ${show(extra)} is an argument too many. Give reps as one list, with a count for each axis.`,
    );
  }
  return run("tile", planTile, checkArray("tile", "x", x), checkShape("tile", reps));
}

/** The array and axis that `repeat` works along. Without an axis, that is `x` flattened. */
const lineOf = (x: GpuArray, axis: number | undefined): [GpuArray, number] =>
  axis === undefined ? [x.reshape(x.size), 0] : [x, axis];

function planEvenRepeat(
  planner: Planner,
  given: GpuArray,
  givenAxis: number | undefined,
  count: number,
): GpuArray {
  const [x, axis] = lineOf(given, givenAxis);
  const shape = checkShape(planner.operation, x.shape.with(axis, x.shape[axis] * count));
  const copies = viewOf(planner.operation, x, {
    shape: x.shape.toSpliced(axis + 1, 0, count),
    strides: x.strides.toSpliced(axis + 1, 0, 0),
    offset: x.offset,
  });
  return copyOf(planner, copies).reshape(shape);
}

/** The first run that ends after a position. */
const findRun: Compute<{ ends: GpuArray }> = ([position], { ends }) => {
  const count = ends.length(0);
  return [bisect(constant(0, count.dtype), count, (run) => position.ge(ends.at(run)))];
};

const fetchRow: Compute<{ rows: GpuArray }> = ([row, within], { rows }) => [
  rows.load(rows.locate([asIndex(row, within)]).add(within)),
];

/** `ends` holds the running totals of the counts, and `total` is the last of them. */
export function planUnevenRepeat(
  planner: Planner,
  given: GpuArray,
  givenAxis: number | undefined,
  ends: GpuArray,
  total: number,
): GpuArray {
  const [x, axis] = lineOf(given, givenAxis);
  const result = planner.allocate(
    checkShape(planner.operation, x.shape.with(axis, total)),
    x.dtype,
  );
  const runs = planner.allocate([total], ends.dtype);
  mapInto(planner, findRun, [new Positions(contiguous([total]))], [runs], { ends });

  const [rows, target] = [x, result].map((array) => moveaxis(array, axis, 0));
  const within = new Positions({
    shape: rows.shape.slice(1),
    strides: rows.strides.slice(1),
    offset: 0,
  });
  const column = runs.reshape(target.shape.map((length, own) => (own === 0 ? length : 1)));
  mapInto(planner, fetchRow, [column, within], [target], { rows });
  return result;
}

/**
 * Repeats each element along `axis`, or of the flattened array. `repeats` is one count for all, or
 * a list with a count for each.
 */
export function repeat<D extends DType>(
  x: GpuArray<D>,
  repeats: number | readonly number[],
  options?: { readonly axis?: number },
): GpuArray<D> {
  const { axis: given } = checkOptions("repeat", options, ["axis"]);
  const { ndim, shape, size } = checkArray("repeat", "x", x);
  const axis = given === undefined ? undefined : checkAxis("repeat", given, ndim);
  const counts = Array.from(Array.isArray(repeats) ? repeats : [repeats], (count) =>
    checkInteger("repeat", "each count", count, 0),
  );
  if (counts.length === 1) return run("repeat", planEvenRepeat, x, axis, counts[0]) as GpuArray<D>;

  const length = axis === undefined ? size : shape[axis];
  if (counts.length !== length) {
    throw new ShapeError(
      `repeat: there are ${counts.length} counts for ${length} elements. Give one, or one for each.`,
    );
  }
  let total = 0;
  const totals = counts.map((count) => (total += count));
  checkShape("repeat", total);
  using ends = indexTable("repeat", x, totals);
  return run("repeat", planUnevenRepeat, x, axis, ends, total) as GpuArray<D>;
}
