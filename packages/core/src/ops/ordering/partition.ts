import { checkArray, checkInteger, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import { ScalarArgument } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import { ShapeError } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import { constant } from "../../ir/machine.js";
import type { Value } from "../../ir/value.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { checkCountable, checkIndexDType } from "../../kernels/reduction.js";
import { isWorthSelecting, selectKeys } from "../../kernels/select.js";
import { precedes, sortKey } from "../../kernels/sort-keys.js";
import { orderRows } from "../../kernels/sort.js";
import { checkAxis } from "../../layout/shape.js";
import { takeAlongInto } from "../indexing/gather.js";
import type { AxisOption } from "../indexing/selection.js";
import { asRows, fromRows, orderOf, sortInto } from "./lines.js";

export interface PartitionOptions<Out extends MaybeArray> extends AxisOption, OutOption<Out> {}

/** The places along an axis that must hold what a sort would put there. */
interface Cuts {
  readonly axis: number;
  readonly ranks: readonly number[];
}

function checkCuts(operation: string, x: unknown, kth: unknown, given: unknown = -1): Cuts {
  const { shape, ndim } = checkArray(operation, "x", x);
  const axis = checkAxis(operation, given, ndim);
  const length = shape[axis];
  const ranks = Array.from(Array.isArray(kth) ? kth : [kth], (item) => {
    const rank = checkInteger(operation, "kth", item);
    if (length === 0 || (rank >= -length && rank < length)) return rank < 0 ? rank + length : rank;
    throw new ShapeError(`${operation}: kth is ${rank}, but the axis has ${length} elements.`);
  });
  return { axis, ranks };
}

/** A shorter line is sorted in as few passes as it takes to find a pivot and split it there. */
const SHORTEST_SPLIT = 2 ** 13;

function isWorthSplitting(
  planner: Planner,
  { shape, size }: GpuArray,
  { axis, ranks }: Cuts,
): boolean {
  const length = shape[axis];
  return (
    length >= SHORTEST_SPLIT && isWorthSelecting(planner, [size / length, length], ranks.length)
  );
}

/** Goes up by one on reaching each pivot, and by one more on passing it. */
const sideOf: Compute = ([x, ...pivots]) => {
  const key = sortKey(x, "ascending");
  let side: Value = constant(0, "uint32");
  for (let i = 0; i < pivots.length; i += key.length) {
    const pivot = pivots.slice(i, i + key.length);
    side = side.add(precedes(key, pivot).not()).add(precedes(pivot, key));
  }
  return [side];
};

/** The indices that split each line at its pivots, by a stable sort on a key of a few bits. */
function splitOrder(planner: Planner, x: GpuArray, { axis, ranks }: Cuts): GpuArray {
  const rows = asRows(x, [axis]);
  const pivots = ranks.flatMap((rank) => selectKeys(planner, rows, new ScalarArgument(rank)).bound);
  const sides = planner.allocate(rows.shape, "uint32");
  mapInto(planner, sideOf, [rows, ...pivots], [sides]);
  const [, order] = orderRows(planner, [sides], Math.log2(2 * ranks.length + 2));
  return fromRows(order, x.shape, axis);
}

function planPartition(planner: Planner, x: GpuArray, cuts: Cuts, out?: GpuArray): GpuArray {
  const { axis } = cuts;
  const values = resultArray(planner, out, x.shape, x.dtype);
  if (isWorthSplitting(planner, x, cuts))
    takeAlongInto(planner, x, splitOrder(planner, x, cuts), axis, values);
  else sortInto(planner, x, { axis, direction: "ascending" }, values);
  return values;
}

function planArgpartition(
  planner: Planner,
  x: GpuArray,
  cuts: Cuts,
  dtype: IndexDType,
  out?: GpuArray,
): GpuArray {
  const { axis } = cuts;
  if (dtype === "int32") checkCountable(planner, [x], axis);
  const indices = resultArray(planner, out, x.shape, dtype);
  const order = isWorthSplitting(planner, x, cuts)
    ? splitOrder(planner, x, cuts)
    : orderOf(planner, x, { axis, direction: "ascending" });
  mapInto(planner, passThrough, [order], [indices]);
  return indices;
}

/**
 * `x` rearranged along an axis, the last by default, so that each place in `kth` holds what `sort`
 * would put there. Nothing before it is greater, and nothing after it is less. The order is
 * otherwise unspecified.
 */
export function partition<D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  kth: number | readonly number[],
  options?: PartitionOptions<Out>,
): Result<D, Out> {
  const name = "partition";
  const { axis, out } = checkOptions(name, options, ["axis", "out"]);
  const cuts = checkCuts(name, x, kth, axis);
  return run(name, planPartition, x, cuts, checkOut(name, out)) as Result<D, Out>;
}

/** The indices that put `x` in `partition`'s order along an axis, the last by default. */
export function argpartition<T extends IndexDType = "int32", Out extends MaybeArray = undefined>(
  x: GpuArray,
  kth: number | readonly number[],
  options?: PartitionOptions<Out> & DTypeOption<T>,
): Result<NoInfer<T>, Out> {
  const name = "argpartition";
  const { axis, dtype, out } = checkOptions(name, options, ["axis", "dtype", "out"]);
  const cuts = checkCuts(name, x, kth, axis);
  return run(
    name,
    planArgpartition,
    x,
    cuts,
    checkIndexDType(name, dtype),
    checkOut(name, out),
  ) as Result<T, Out>;
}
