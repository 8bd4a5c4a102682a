// Between the lines of an array along any axis, and the rows of keys that the engines order.
import type { GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import { isComplex, type DType } from "../../dtype/dtypes.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { keyOf } from "../../kernels/select.js";
import {
  codeOrder,
  fromSortCode,
  keyBits,
  keyDTypes,
  sortCode,
  type Direction,
} from "../../kernels/sort-keys.js";
import { orderRows, sortRows } from "../../kernels/sort.js";
import { range, sizeOf, type Shape } from "../../layout/shape.js";
import { takeAlongInto } from "../indexing/gather.js";

export interface Ranking {
  readonly axis: number;
  readonly direction: Direction;
}

const withLast = (rank: number, axes: readonly number[]): number[] => [
  ...range(rank).filter((axis) => !axes.includes(axis)),
  ...axes,
];

/** A matrix with a row for each line along `axes`, of an array that is not empty. It may be a view. */
export const asRows = (x: GpuArray, axes: readonly number[]): GpuArray =>
  x.transpose(withLast(x.ndim, axes)).reshape([-1, sizeOf(axes.map((axis) => x.shape[axis]))]);

/** Undoes `asRows` for an array of `shape`, whose lines may have changed in length. */
export function fromRows(rows: GpuArray, shape: Shape, axis: number): GpuArray {
  const axes = withLast(shape.length, [axis]);
  const lines = rows.reshape([...shape.toSpliced(axis, 1), rows.shape[1]]);
  return lines.transpose(axes.map((_, i) => axes.indexOf(i)));
}

const codeOf: Compute<Direction> = ([x], direction) => [sortCode(x, direction)];
export const elementOf: Compute<readonly [DType, Direction]> = ([code], [dtype, direction]) => [
  fromSortCode(code, dtype, direction),
];

function encoded(
  planner: Planner,
  x: GpuArray,
  { axis, direction }: Ranking,
  encode: Compute<Direction>,
): GpuArray[] {
  const lines = x.transpose(withLast(x.ndim, [axis]));
  const fields = keyDTypes(x.dtype).map((dtype) => planner.allocate(lines.shape, dtype));
  mapInto(planner, encode, [lines], fields, direction);
  return fields.map((field) => field.reshape([-1, x.shape[axis]]));
}

/** The indices that sort each line, as a temporary. */
export function orderOf(planner: Planner, x: GpuArray, ranking: Ranking): GpuArray {
  if (x.size === 0) return planner.allocate(x.shape, "int32");
  const keys = encoded(planner, x, ranking, keyOf);
  return fromRows(orderRows(planner, keys, keyBits(x.dtype))[keys.length], x.shape, ranking.axis);
}

/** The `sortCode`s of the sorted lines of a real array, as a temporary. */
export function sortedCodes(planner: Planner, x: GpuArray, ranking: Ranking): GpuArray {
  const { dtype, shape } = x;
  if (x.size === 0) return planner.allocate(shape, keyDTypes(dtype)[0]);
  const codes = encoded(planner, x, ranking, codeOf);
  const [sorted] = sortRows(planner, codes, codeOrder(dtype), keyBits(dtype));
  return fromRows(sorted, shape, ranking.axis);
}

/** Fills `values`, which may overlap `x`, with its sorted lines. */
export const sortInto = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  x: GpuArray,
  ranking: Ranking,
  values: GpuArray,
): void {
  const { axis, direction } = ranking;
  if (isComplex(x.dtype)) takeAlongInto(planner, x, orderOf(planner, x, ranking), axis, values);
  else
    mapInto(planner, elementOf, [sortedCodes(planner, x, ranking)], [values], [
      x.dtype,
      direction,
    ] as const);
});

/** The lines of `x` in ascending order, as a temporary. */
export function sortedAlong(planner: Planner, x: GpuArray, axis: number): GpuArray {
  const sorted = planner.allocate(x.shape, x.dtype);
  sortInto(planner, x, { axis, direction: "ascending" }, sorted);
  return sorted;
}
