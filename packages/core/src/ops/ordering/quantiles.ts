import { checkArray, checkChoice, checkOptions, run } from "../../api/arguments.js";
import { INTERNALS, type GpuArray, type MaybeArray, type ReduceOptions } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import { Positions, ScalarArgument, type Input } from "../../api/launch.js";
import { isComplex, isFloat, type ComplexDType, type DType } from "../../dtype/dtypes.js";
import { dtypeOfData } from "../../dtype/elements.js";
import type { InexactOf } from "../../dtype/inference.js";
import { inexactOf, workingOf } from "../../dtype/promotion.js";
import { ArgumentError, DTypeError, show } from "../../errors.js";
import { constant } from "../../ir/machine.js";
import { isFinite, isNan } from "../../ir/maths/bits.js";
import { asIndex } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import type { Fold } from "../../kernels/fold.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { indexDTypeFor, layoutOf, resultArrays } from "../../kernels/operands.js";
import { reduceInto } from "../../kernels/reduce.js";
import {
  checkNotEmpty,
  checkReduce,
  REDUCE_OPTIONS,
  type Reduce,
} from "../../kernels/reduction.js";
import { isWorthSelecting, selectKeys } from "../../kernels/select.js";
import { areEqual, fromSortKey, sortKey } from "../../kernels/sort-keys.js";
import { variants } from "../../kernels/variants.js";
import { checkAxes, sizeOf } from "../../layout/shape.js";
import { countNonzero } from "../reductions/truth.js";
import { asRows, sortedAlong } from "./lines.js";
import {
  picks,
  placeOf,
  quantileMethods,
  sharesAs,
  termsOf,
  type PickingMethod,
  type QuantileMethod,
} from "./quantile-methods.js";

interface Estimator {
  readonly method: QuantileMethod;
  readonly skipsNan: boolean;
}

/** How many elements of each row count, as a column. */
function countsOf(planner: Planner, rows: GpuArray, skipsNan: boolean): Input {
  const length = rows.shape[1];
  if (!skipsNan || !isFloat(rows.dtype)) return new ScalarArgument(length);
  const dtype = indexDTypeFor(planner, length);
  return countNonzero(rows.eq(rows), { axis: 1, keepdims: true, dtype });
}

const places: Compute<QuantileMethod> = ([count, ...terms], method) =>
  placeOf(method, count, terms);

const lookUp: Compute<GpuArray> = ([row, rank], sorted) => {
  const last = sorted.length(1).sub(1);
  const at = asIndex(rank, last);
  return [at, at.add(1).min(last), last].map((column) => sorted.at(row, column));
};

/** One more pass gives both the least key above a selected one, and the greatest. */
const surroundings = /* @__PURE__ */ variants((dtype: DType): Fold => ({
  map([x, selected]) {
    const [key] = sortKey(x, "ascending");
    return [key.gt(selected).select(key, constant(0, key.dtype).not()), key];
  },
  identity: ([key]) => [constant(0, key).not(), 0],
  combine: ([nextA, lastA], [nextB, lastB]) => [nextA.min(nextB), lastA.max(lastB)],
  finish: ([next, last], { extras: [selected, repeats] }) =>
    [selected, repeats.gt(0).select(selected, next), last].map((key) => fromSortKey(key, dtype)),
}));

/** Of each sorted row: the elements at `ranks`, those after them, and the last. */
export const elementsAround = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  rows: GpuArray,
  ranks: GpuArray,
): GpuArray[] {
  const shape = [rows.shape[0], ranks.shape[1]];
  const outputs = ["at", "after", "last"].map(() => planner.allocate(shape, rows.dtype));
  if (isWorthSelecting(planner, rows.shape, shape[1])) {
    const { bound, surplus } = selectKeys(planner, rows, ranks);
    const inputs = [rows.slice(":", null), bound[0].slice("...", null)];
    const job = { inputs, outputs, extras: [bound[0], surplus] };
    reduceInto(planner, surroundings(rows.dtype), job, [2]);
  } else {
    const row = new Positions({ shape, strides: [1, 0], offset: 0 });
    mapInto(planner, lookUp, [row, ranks], outputs, sortedAlong(planner, rows, 1));
  }
  return outputs;
});

/** Unlike NumPy's, this gives an infinite end its due, and does not overflow between finite ones. */
function between(at: Value, after: Value, fixedShare: Value): Value {
  const [a, b] = [at, after].map((x) => x.astype(workingOf(inexactOf(x.dtype))));
  const [rest, share] = sharesAs(fixedShare, a.dtype);
  const gap = b.sub(a);
  // From the nearer end, so that the result stays between the two.
  const stepped = share.lt(0.5).select(a.add(gap.mul(share)), b.sub(gap.mul(rest)));
  const weighted = a.mul(rest).add(b.mul(share));
  const mixed = isFinite(gap).and(share.ne(0.5)).select(stepped, weighted);
  return fixedShare.eq(0).or(areEqual(a, b)).select(a, mixed);
}

const estimate: Compute<Estimator> = ([at, after, last, share], { method, skipsNan }) => {
  const result = picks(method) ? at : between(at, after, share);
  return [skipsNan || !isFloat(last.dtype) ? result : isNan(last).select(NaN, result)];
};

/** `terms` are those of `termsOf`, each a scalar or a vector with an element for each quantile. */
function planQuantiles(
  planner: Planner,
  x: GpuArray,
  terms: GpuArray | readonly ScalarArgument[],
  estimator: Estimator,
  { axis, keepdims, outs }: Reduce,
): GpuArray {
  const { operation } = planner;
  const { method, skipsNan } = estimator;
  if (isComplex(x.dtype)) {
    throw new DTypeError(
      `${operation}: ${x.dtype} has no order to measure by. Take real, imag or abs.`,
    );
  }
  const axes = checkAxes(operation, axis, x.ndim).toSorted((a, b) => a - b);
  const given = "shape" in terms ? [0, 1, 2].map((i) => terms.slice(i)) : terms;
  const quantiles = layoutOf(given[0]).shape;
  const kept = x.shape.flatMap((length, i) => (!axes.includes(i) ? [length] : keepdims ? [1] : []));
  const dtype = picks(method) ? x.dtype : inexactOf(x.dtype);
  const [result] = resultArrays(planner, outs, [...quantiles, ...kept], [dtype]);
  if (!isFloat(dtype)) checkNotEmpty(planner, [x], axis);
  if (result.size === 0) return result;
  if (x.size === 0) {
    mapInto(planner, passThrough, [new ScalarArgument(NaN)], [result]);
    return result;
  }

  const rows = asRows(x, axes);
  const counts = countsOf(planner, rows, skipsNan);
  const shape = [layoutOf(counts).shape[0] ?? 1, sizeOf(quantiles)];
  const [ranks, shares] = [indexDTypeFor(planner, rows.shape[1]), "int64" as const].map((own) =>
    planner.allocate(shape, own),
  );
  mapInto(planner, places, [counts, ...given], [ranks, shares], method);
  const around = elementsAround(planner, rows, ranks);
  const inputs = [...around, shares.broadcastTo(around[0].shape)].map((byRow) =>
    byRow.transpose().reshape(result.shape),
  );
  mapInto(planner, estimate, inputs, [result], estimator);
  return result;
}

/** One quantile, or a list of them, which gives the result a first axis. */
export type Quantiles = number | readonly number[] | Float32Array | Float64Array;

/** One of the public functions. */
interface Statistic {
  readonly name: string;
  /** The `q` of the greatest element. */
  readonly whole: number;
  readonly skipsNan: boolean;
}

function quantilesOf(
  { name, whole, skipsNan }: Statistic,
  x: GpuArray,
  q: unknown,
  { method: given = "linear", ...options }: QuantileOptions,
): GpuArray {
  const { context } = checkArray(name, "x", x)[INTERNALS];
  const method = checkChoice(name, "method", given, quantileMethods());
  const plan = (terms: GpuArray | ScalarArgument[]): GpuArray =>
    run(name, planQuantiles, x, terms, { method, skipsNan }, checkReduce(name, options));
  const termsFor = (item: unknown): bigint[] => {
    if (typeof item === "number" && item >= 0 && item <= whole)
      return termsOf(item / whole, method);
    throw new ArgumentError(
      `${name}: q must be a number from 0 to ${whole} or a list of them, not ${show(item)}.`,
    );
  };
  if (!Array.isArray(q) && !dtypeOfData(q))
    return plan(termsFor(q).map((term) => new ScalarArgument(term)));
  const list = q as ArrayLike<unknown>;
  // A detached typed array is empty, but has no iterator.
  const each = list.length > 0 ? Array.from(list, termsFor) : [];
  const data = BigInt64Array.from([0, 1, 2].flatMap((i) => each.map((terms) => terms[i])));
  using table = context.table(name, new Uint8Array(data.buffer), "int64", [3, each.length]);
  return plan(table);
}

export interface QuantileOptions<
  M extends QuantileMethod = QuantileMethod,
  Out extends MaybeArray = MaybeArray,
> extends ReduceOptions<Out> {
  /** How to estimate a quantile that lies between two elements. NumPy's names; `"linear"` by default. */
  readonly method?: M;
}

type RealDType = Exclude<DType, ComplexDType>;

type Quantile = <
  D extends RealDType,
  M extends QuantileMethod = "linear",
  Out extends MaybeArray = undefined,
>(
  x: GpuArray<D>,
  q: Quantiles,
  options?: QuantileOptions<M, Out>,
) => Result<NoInfer<M> extends PickingMethod ? D : InexactOf<D>, Out>;

type Median = <D extends RealDType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: ReduceOptions<Out>,
) => Result<InexactOf<D>, Out>;

const quantileOf = (name: string, whole: number, skipsNan: boolean): Quantile =>
  ((x: GpuArray, q: unknown, options?: QuantileOptions) => {
    const checked = checkOptions(name, options, [...REDUCE_OPTIONS, "method"]);
    return quantilesOf({ name, whole, skipsNan }, x, q, checked);
  }) as Quantile;

const medianOf = (name: string, skipsNan: boolean): Median =>
  ((x: GpuArray, options?: ReduceOptions) => {
    const checked = checkOptions(name, options, REDUCE_OPTIONS);
    return quantilesOf({ name, whole: 1, skipsNan }, x, 0.5, checked);
  }) as Median;

/**
 * The value below which a fraction `q` of the elements lie, over some axes. It is NaN if any element
 * is, or if there are none. Integers give float32, unless the method picks an element.
 */
export const quantile = /* @__PURE__ */ quantileOf("quantile", 1, false);

/** `quantile`, with `q` from 0 to 100. */
export const percentile = /* @__PURE__ */ quantileOf("percentile", 100, false);

/** The `quantile` of the elements that are not NaN. */
export const nanquantile = /* @__PURE__ */ quantileOf("nanquantile", 1, true);

/** The middle element over some axes, or the mean of the middle two. It is NaN if any element is. */
export const median = /* @__PURE__ */ medianOf("median", false);

/** The `median` of the elements that are not NaN. */
export const nanmedian = /* @__PURE__ */ medianOf("nanmedian", true);
