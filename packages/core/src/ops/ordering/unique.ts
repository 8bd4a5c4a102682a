// Sorting brings equal elements together, and each run of them is then one member of the set. How
// many there are comes from the data, so these wait for the device, and keep what they need after.
import { checkArray, checkFlag, checkOptions, results, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Results } from "../../api/inference.js";
import { Positions } from "../../api/launch.js";
import { isComplex, type DType } from "../../dtype/dtypes.js";
import type { IndexDType } from "../../ir/builder.js";
import { isNan } from "../../ir/maths/bits.js";
import { asIndex } from "../../ir/tensor.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { indexDTypeFor } from "../../kernels/operands.js";
import { checkCountable, checkIndexDType } from "../../kernels/reduction.js";
import { areEqual, fromSortCode } from "../../kernels/sort-keys.js";
import { sweep } from "../../kernels/sweep.js";
import { checkAxis, range, sizeOf, type Shape } from "../../layout/shape.js";
import { contiguous } from "../../layout/strides.js";
import { countOf, planNonzero, planRanks } from "../indexing/masks.js";
import { planTake } from "../indexing/take.js";
import { any } from "../reductions/truth.js";
import { moveaxis } from "../shapes/views.js";
import { elementOf, orderOf, sortedCodes } from "./lines.js";

export interface UniqueOptions {
  /** Takes each slice along this axis as one element, ordered by its own in row-major order. */
  readonly axis?: number;
  /** Whether all NaNs are one. By default they are only in `unique` with no axis, as in NumPy. */
  readonly equalNan?: boolean;
}

/** The checked options. */
type Sameness = Pick<UniqueOptions, "axis"> & { readonly equalNan: boolean };

function checkSameness(operation: string, x: unknown, axis: unknown, equalNan: unknown): Sameness {
  const { ndim } = checkArray(operation, "x", x);
  return {
    axis: axis === undefined ? axis : checkAxis(operation, axis, ndim),
    equalNan: checkFlag(operation, "equalNan", equalNan),
  };
}

/** A matrix with a row for each slice along an axis, or else for each element. */
function slicesOf(x: GpuArray, axis: number | undefined): GpuArray {
  if (axis === undefined) return x.reshape([x.size, 1]);
  return moveaxis(x, axis, 0).reshape([x.shape[axis], sizeOf(x.shape.toSpliced(axis, 1))]);
}

/** The indices that sort the rows of a matrix: stable sorts by each column, from the last. */
function orderOfRows(planner: Planner, rows: GpuArray): GpuArray {
  const [height, width] = rows.shape;
  let order: GpuArray | undefined;
  for (const j of range(width).reverse()) {
    const column = order ? planTake(planner, rows.slice(":", j), order, 0) : rows.slice(":", j);
    const step = orderOf(planner, column, { axis: 0, direction: "ascending" });
    order = order ? planTake(planner, order, step, 0) : step;
  }
  if (order) return order;
  const asGiven = planner.allocate([height], indexDTypeFor(planner, height));
  mapInto(planner, passThrough, [new Positions(contiguous([height]))], [asGiven]);
  return asGiven;
}

/** Sorted cells, which are the `sortCode`s of elements of dtype `coded`, or else elements. */
interface Comparing {
  readonly equalNan: boolean;
  readonly coded?: DType;
}

const differsFromAbove: Compute<Comparing & { cells: GpuArray; width: number }> = (
  [cell, position],
  { cells, width, equalNan, coded },
) => {
  const [above, x] = [cells.at(position.sub(width).max(0)), cell].map((own) =>
    coded ? fromSortCode(own, coded, "ascending") : own,
  );
  const isSame = areEqual(above, x).or(isNan(above).and(isNan(x)).and(equalNan));
  return [position.lt(width).or(isSame.not())];
};

/** For each of some sorted rows, how many runs start at it or before it. */
function runsUpTo(planner: Planner, sorted: GpuArray, comparing: Comparing): GpuArray {
  const [[height, width], cells] = [sorted.shape, sorted.reshape(sorted.size)];
  const differs = planner.allocate(cells.shape, "bool");
  const inputs = [cells, new Positions(contiguous(cells.shape))];
  mapInto(planner, differsFromAbove, inputs, [differs], { cells, width, ...comparing });
  const starts = width === 1 ? differs : any(differs.reshape([height, width]), { axis: 1 });
  if (width === 0) starts.slice({ stop: 1 }).assign(true);
  return planRanks(planner, starts);
}

/** What is known before the wait. */
type Runs = Record<"sorted" | "runs", GpuArray>;

function planOrderedRuns(
  planner: Planner,
  x: GpuArray,
  { axis, equalNan }: Sameness,
): Runs & { order: GpuArray } {
  const order = orderOfRows(planner, slicesOf(x, axis));
  const sorted = planTake(planner, x, order, axis);
  return { sorted, runs: runsUpTo(planner, slicesOf(sorted, axis), { equalNan }), order };
}

/** Codes sort sooner than indices do, and only the distinct ones need be turned back. */
function planCodedRuns(planner: Planner, x: GpuArray, { equalNan }: Sameness): Runs {
  const sorted = sortedCodes(planner, x.reshape(x.size), { axis: 0, direction: "ascending" });
  return { sorted, runs: runsUpTo(planner, sorted.slice(":", null), { equalNan, coded: x.dtype }) };
}

/** Safe from any scope that ends during the wait. */
function kept<T extends Runs>(arrays: T): Results<T> {
  for (const array of Object.values(arrays)) array.keep();
  return results(arrays);
}

const startsOf = (planner: Planner, runs: GpuArray, count: number): GpuArray =>
  planNonzero(planner, runs, count, indexDTypeFor(planner, runs.size))[0];

function planValues(
  planner: Planner,
  [sorted, runs]: GpuArray[],
  count: number,
  { axis, coded }: { axis?: number; coded?: DType },
): GpuArray {
  const distinct = planTake(planner, sorted, startsOf(planner, runs, count), axis);
  if (!coded) return distinct;
  const values = planner.allocate(distinct.shape, coded);
  mapInto(planner, elementOf, [distinct], [values], [coded, "ascending"] as const);
  return values;
}

/** The distinct elements of `x`, as a vector in `sort`'s order. Of the two zeros it has the first. */
export async function unique<D extends DType>(
  x: GpuArray<D>,
  options?: UniqueOptions,
): Promise<GpuArray<D>> {
  const name = "unique";
  const { axis, equalNan = axis === undefined } = checkOptions(name, options, ["axis", "equalNan"]);
  const sameness = checkSameness(name, x, axis, equalNan);
  const coded = axis === undefined && !isComplex(x.dtype) ? x.dtype : undefined;
  using found = kept(run(name, coded ? planCodedRuns : planOrderedRuns, x, sameness));
  const { sorted, runs } = found;
  const form = { axis: sameness.axis, coded };
  return run(name, planValues, [sorted, runs], await countOf(runs), form) as GpuArray<D>;
}

const tellRuns = /* @__PURE__ */ sweep<Record<"order" | "runs" | "inverse", GpuArray>>({
  name: "tellRuns",
  fills: true,
  visit: (i, { order, runs, inverse }) => inverse.set([asIndex(order.at(i), i)], runs.at(i).sub(1)),
});

const describeRuns = /* @__PURE__ */ sweep<
  Record<"order" | "starts" | "indices" | "counts", GpuArray>
>({
  name: "describeRuns",
  fills: true,
  visit(i, { order, starts, indices, counts }) {
    const [start, last] = [asIndex(starts.at(i), i), starts.length(0).sub(1)];
    const stop = i.lt(last).select(starts.at(i.add(1).min(last)), order.length(0));
    indices.set([i], order.at(start));
    counts.set([i], stop.sub(start));
  },
});

type Members<D extends DType = DType, T extends DType = DType> = {
  /** The distinct elements, in `sort`'s order. */
  values: GpuArray<D>;
  /** Where each first occurs, in the flattened `x` or along the axis. */
  indices: GpuArray<T>;
  /** Where each element of `x` is in `values`. It has `x`'s shape, or the axis's length. */
  inverseIndices: GpuArray<T>;
  /** How often each occurs. */
  counts: GpuArray<T>;
};

function planMembers(
  planner: Planner,
  [sorted, runs, order]: GpuArray[],
  count: number,
  { axis, shape, dtype }: { axis?: number; shape: Shape; dtype: IndexDType },
): Members {
  if (dtype === "int32") checkCountable(planner, [runs], 0);
  const [indices, counts] = range(2).map(() => planner.allocate([count], dtype));
  const inverseIndices = planner.allocate(axis === undefined ? shape : runs.shape, dtype);
  const starts = startsOf(planner, runs, count);
  describeRuns(planner, count, { order, starts, indices, counts }, undefined);
  const inverse = inverseIndices.reshape(runs.size);
  tellRuns(planner, runs.size, { order, runs, inverse }, undefined);
  return { values: planTake(planner, sorted, starts, axis), indices, inverseIndices, counts };
}

/** The distinct elements of `x`, where each first occurs and how often, and how to rebuild `x`. */
export async function uniqueAll<D extends DType, T extends IndexDType = "int32">(
  x: GpuArray<D>,
  options?: UniqueOptions & DTypeOption<T>,
): Promise<Results<Members<D, NoInfer<T>>>> {
  const name = "uniqueAll";
  const checked = checkOptions(name, options, ["axis", "equalNan", "dtype"]);
  const { axis, equalNan = false, dtype } = checked;
  const sameness = checkSameness(name, x, axis, equalNan);
  const form = { axis: sameness.axis, shape: x.shape, dtype: checkIndexDType(name, dtype) };
  using found = kept(run(name, planOrderedRuns, x, sameness));
  const { sorted, runs, order } = found;
  const members = run(name, planMembers, [sorted, runs, order], await countOf(runs), form);
  return results(members as Members<D, T>);
}
