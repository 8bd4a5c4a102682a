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
import type { DType } from "../../dtype/dtypes.js";
import { ShapeError } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import { mapInto, passThrough } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { checkCountable, checkIndexDType } from "../../kernels/reduction.js";
import { selectLeading } from "../../kernels/select.js";
import { checkAxis } from "../../layout/shape.js";
import { takeAlongInto } from "../indexing/gather.js";
import type { AxisOption } from "../indexing/selection.js";
import { asRows, fromRows, orderOf, sortInto, type Ranking } from "./lines.js";

export interface SortOptions<Out extends MaybeArray = MaybeArray>
  extends AxisOption, OutOption<Out> {
  /** Puts the greatest first. Equal elements still keep their order, and NaN still comes last. */
  readonly descending?: boolean;
}

export interface TopkOptions<T extends IndexDType> extends AxisOption, DTypeOption<T> {
  /** True by default. False picks the least elements. */
  readonly largest?: boolean;
}

function rankingOf(operation: string, x: unknown, axis: unknown = -1, isDown: boolean): Ranking {
  return {
    axis: checkAxis(operation, axis, checkArray(operation, "x", x).ndim),
    direction: isDown ? "descending" : "ascending",
  };
}

function planSort(planner: Planner, x: GpuArray, ranking: Ranking, out?: GpuArray): GpuArray {
  const values = resultArray(planner, out, x.shape, x.dtype);
  sortInto(planner, x, ranking, values);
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
  const indices = resultArray(planner, out, x.shape, dtype);
  mapInto(planner, passThrough, [orderOf(planner, x, ranking)], [indices]);
  return indices;
}

function planTopk(
  planner: Planner,
  x: GpuArray,
  ranking: Ranking,
  k: number,
  dtype: IndexDType,
): Record<"values" | "indices", GpuArray> {
  const { axis, direction } = ranking;
  if (dtype === "int32") checkCountable(planner, [x], axis);
  const [values, indices] = [x.dtype, dtype].map((own) =>
    planner.allocate(x.shape.with(axis, k), own),
  );
  if (values.size > 0) {
    const records = selectLeading(planner, { rows: asRows(x, [axis]) }, k, direction);
    const columns = fromRows(records[records.length - 1], x.shape, axis);
    mapInto(planner, passThrough, [columns], [indices]);
    takeAlongInto(planner, x, indices, axis, values);
  }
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
  const best = run("topk", planTopk, x, ranking, k, checkIndexDType("topk", dtype));
  return results(best as { values: GpuArray<D>; indices: GpuArray<T> });
}
