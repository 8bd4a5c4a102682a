import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { DType } from "../../dtype/dtypes.js";
import { ShapeError, show } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import { resultArray } from "../../kernels/operands.js";
import { crossed, pairwiseInto } from "../../kernels/pairwise.js";
import { broadcastShapes, type Shape } from "../../layout/shape.js";
import {
  checkMetric,
  distanceDType,
  METRIC_OPTIONS,
  type DistanceOf,
  type Measure,
  type Metric,
  type MetricOptions,
} from "./measure.js";

/** The matrices of distances between the rows of two arrays. */
interface Pairs {
  readonly batch: Shape;
  readonly m: number;
  readonly n: number;
  readonly dtype: DType;
}

export function checkPairs(planner: Planner, x: GpuArray, y: GpuArray, measure: Measure): Pairs {
  const { operation } = planner;
  if (x.ndim < 2 || y.ndim < 2 || x.shape.at(-1) !== y.shape.at(-1)) {
    throw new ShapeError(
      `${operation}: expected rows of one length, as [m, d] and [n, d], not ${show(x.shape)} and ${show(y.shape)}.`,
    );
  }
  return {
    batch: broadcastShapes(operation, [x.shape.slice(0, -2), y.shape.slice(0, -2)]),
    m: x.shape[x.ndim - 2],
    n: y.shape[y.ndim - 2],
    dtype: distanceDType(planner, measure, crossed(x, y), -1),
  };
}

export function distancesInto(
  planner: Planner,
  { fold, settings }: Measure,
  x: GpuArray,
  y: GpuArray,
  out: GpuArray,
): void {
  pairwiseInto(planner, fold, { inputs: [x, y], scalars: settings, outputs: [out] });
}

function planCdist(
  planner: Planner,
  x: GpuArray,
  y: GpuArray,
  measure: Measure,
  out: MaybeArray,
): GpuArray {
  const { batch, m, n, dtype } = checkPairs(planner, x, y, measure);
  const result = resultArray(planner, out, [...batch, m, n], dtype);
  distancesInto(planner, measure, x, y, result);
  return result;
}

/**
 * The distance from each row of `x` to each row of `y`: `[m, d]` and `[n, d]` give `[m, n]`.
 * Leading axes are batch axes and broadcast.
 */
export function cdist<
  A extends GpuArray,
  B extends GpuArray,
  M extends Metric = "euclidean",
  T extends IndexDType = "int32",
  Out extends MaybeArray = undefined,
>(
  x: A,
  y: B,
  options?: MetricOptions<M, T> & OutOption<Out>,
): Result<DistanceOf<A, B, M, NoInfer<T>>, Out> {
  const checked = checkOptions("cdist", options, [...METRIC_OPTIONS, "out"]);
  const result = run(
    "cdist",
    planCdist,
    checkArray("cdist", "x", x),
    checkArray("cdist", "y", y),
    checkMetric("cdist", checked),
    checkOut("cdist", checked.out),
  );
  return result as Result<DistanceOf<A, B, M, NoInfer<T>>, Out>;
}
