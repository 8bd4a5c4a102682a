import {
  checkArray,
  checkFlag,
  checkInteger,
  checkOptions,
  checkOut,
  results,
  run,
} from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result, Results } from "../../api/inference.js";
import { isComplex, type DType } from "../../dtype/dtypes.js";
import { ShapeError } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { checkCountable, checkIndexDType } from "../../kernels/reduction.js";
import {
  codeOrder,
  fromSortCode,
  keyDTypes,
  sortCode,
  sortKey,
  type Direction,
} from "../../kernels/sort-keys.js";
import { orderRows, sortRows } from "../../kernels/sort.js";
import { checkAxis, range } from "../../layout/shape.js";
import { takeAlongInto } from "../indexing/gather.js";
import type { AxisOption } from "../indexing/selection.js";

export interface SortOptions<Out extends MaybeArray = MaybeArray>
  extends AxisOption, OutOption<Out> {
  /** Puts the greatest first. Equal elements still keep their order, and NaN still comes last. */
  readonly descending?: boolean;
}

export interface TopkOptions<T extends IndexDType> extends AxisOption, DTypeOption<T> {
  /** True by default. False picks the least elements. */
  readonly largest?: boolean;
}

/** The first `count` elements, by default all, of each line along `axis` once it is sorted. */
interface Ranking {
  readonly axis: number;
  readonly direction: Direction;
  readonly count?: number;
}

function rankingOf(operation: string, x: unknown, axis: unknown = -1, isDown: boolean): Ranking {
  return {
    axis: checkAxis(operation, axis, checkArray(operation, "x", x).ndim),
    direction: isDown ? "descending" : "ascending",
  };
}

const keyOf: Compute<Direction> = ([x], direction) => sortKey(x, direction);
const codeOf: Compute<Direction> = ([x], direction) => [sortCode(x, direction)];
const elementOf: Compute<readonly [DType, Direction]> = ([code], [dtype, direction]) => [
  fromSortCode(code, dtype, direction),
];

/** Puts `x` into matrices, with a row for each line along the axis, and `sort`'s result back. */
function byRows(
  planner: Planner,
  x: GpuArray,
  { axis, direction }: Ranking,
  encode: Compute<Direction>,
  sort: (rows: GpuArray[]) => GpuArray,
): GpuArray {
  const axes = [...range(x.ndim).toSpliced(axis, 1), axis];
  const lines = x.transpose(axes);
  const keys = keyDTypes(x.dtype).map((dtype) => planner.allocate(lines.shape, dtype));
  mapInto(planner, encode, [lines], keys, direction);
  const sorted = sort(keys.map((field) => field.reshape([-1, x.shape[axis]])));
  const shape = lines.shape.with(-1, sorted.shape[1]);
  return sorted.reshape(shape).transpose(axes.map((_, i) => axes.indexOf(i)));
}

/** The indices of the ranked elements, as a temporary. */
function orderOf(planner: Planner, x: GpuArray, ranking: Ranking): GpuArray {
  const { axis, count = x.shape[axis] } = ranking;
  if (x.size === 0 || count === 0) return planner.allocate(x.shape.with(axis, count), "int32");
  return byRows(planner, x, ranking, keyOf, (keys) => orderRows(planner, keys, count)[keys.length]);
}

function planSort(planner: Planner, x: GpuArray, ranking: Ranking, out?: GpuArray): GpuArray {
  const { dtype } = x;
  const values = resultArray(planner, out, x.shape, dtype);
  if (isComplex(dtype)) {
    takeAlongInto(planner, x, orderOf(planner, x, ranking), ranking.axis, values);
  } else if (x.size > 0) {
    const sort = ([codes]: GpuArray[]): GpuArray => sortRows(planner, codes, codeOrder(dtype));
    const sorted = byRows(planner, x, ranking, codeOf, sort);
    mapInto(planner, elementOf, [sorted], [values], [dtype, ranking.direction] as const);
  }
  return values;
}

function planArgsort(
  planner: Planner,
  x: GpuArray,
  ranking: Ranking,
  dtype: IndexDType,
  out?: GpuArray,
): GpuArray {
  if (dtype === "int32") checkCountable(planner, [x], ranking.axis);
  const order = orderOf(planner, x, ranking);
  const indices = resultArray(planner, out, order.shape, dtype);
  mapInto(planner, passThrough, [order], [indices]);
  return indices;
}

function planTopk(
  planner: Planner,
  x: GpuArray,
  ranking: Ranking,
  dtype: IndexDType,
): Record<"values" | "indices", GpuArray> {
  const indices = planArgsort(planner, x, ranking, dtype);
  const values = planner.allocate(indices.shape, x.dtype);
  takeAlongInto(planner, x, indices, ranking.axis, values);
  return { values, indices };
}

/**
 * `x` sorted along an axis, the last by default. The sort is stable, -0 equals 0 and NaN comes
 * last. Complex numbers are ordered by real part, then imaginary part.
 */
export function sort<D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: SortOptions<Out>,
): Result<D, Out> {
  const checked = checkOptions("sort", options, ["axis", "descending", "out"]);
  const { axis, descending = false, out } = checked;
  const ranking = rankingOf("sort", x, axis, checkFlag("sort", "descending", descending));
  return run("sort", planSort, x, ranking, checkOut("sort", out)) as Result<D, Out>;
}

/** The indices that put `x` in `sort`'s order along an axis, the last by default. */
export function argsort<T extends IndexDType = "int32", Out extends MaybeArray = undefined>(
  x: GpuArray,
  options?: SortOptions<Out> & DTypeOption<T>,
): Result<NoInfer<T>, Out> {
  const checked = checkOptions("argsort", options, ["axis", "descending", "dtype", "out"]);
  const { axis, descending = false, out } = checked;
  const ranking = rankingOf("argsort", x, axis, checkFlag("argsort", "descending", descending));
  const dtype = checkIndexDType("argsort", checked.dtype);
  return run("argsort", planArgsort, x, ranking, dtype, checkOut("argsort", out)) as Result<T, Out>;
}

/**
 * The `k` greatest elements along an axis, the last by default, with their indices. They are the
 * first `k` that `sort` would give, so ties go to the lower index and NaN is picked last.
 */
export function topk<D extends DType, T extends IndexDType = "int32">(
  x: GpuArray<D>,
  k: number,
  options?: TopkOptions<T>,
): Results<{ values: GpuArray<D>; indices: GpuArray<NoInfer<T>> }> {
  const {
    axis,
    largest = true,
    dtype,
  } = checkOptions("topk", options, ["axis", "largest", "dtype"]);
  const ranking = rankingOf("topk", x, axis, checkFlag("topk", "largest", largest));
  const length = x.shape[ranking.axis];
  if (checkInteger("topk", "k", k, 0) > length) {
    throw new ShapeError(`topk: k is ${k}, but the axis has only ${length} elements.`);
  }
  const best = run("topk", planTopk, x, { ...ranking, count: k }, checkIndexDType("topk", dtype));
  return results(best as { values: GpuArray<D>; indices: GpuArray<T> });
}
