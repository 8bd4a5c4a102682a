import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import type { InexactOf, RealOf } from "../../dtype/inference.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import type { Value } from "../../ir/value.js";
import type { DTypeOfReturned } from "../../kernels/elementwise.js";
import { dtypesOf, type Fold } from "../../kernels/fold.js";
import { resultArray } from "../../kernels/operands.js";
import { pairwiseInto } from "../../kernels/pairwise.js";
import { userFoldOf, type Reduction } from "../../kernels/reduction.js";
import { broadcastShapes } from "../../layout/shape.js";
import { METRICS, type MetricName } from "./metrics.js";

/** A built-in metric, or a `reduction` of two operands with one result. */
export type Metric = MetricName | Reduction<[Value, Value], Value>;

/** The dtype of the distances between arrays `A` and `B`. */
export type DistanceOf<A extends GpuArray, B extends GpuArray, M> = M extends string
  ? RealOf<InexactOf<CommonOf<[A, B]>>>
  : DTypeOfReturned<Value, CommonOf<[A, B]>>;

function foldOf(operation: string, metric: unknown): Fold {
  if (typeof metric === "string" && Object.hasOwn(METRICS, metric))
    return METRICS[metric as MetricName];
  const user = userFoldOf(metric);
  if (user && (user.arity ?? 2) === 2) return user.fold;
  throw new ArgumentError(
    `${operation}: ${show(metric)} is no metric. Use ${Object.keys(METRICS).join(", ")}, or a reduction of two operands.`,
  );
}

function planCdist(
  planner: Planner,
  x: GpuArray,
  y: GpuArray,
  metric: unknown,
  out: MaybeArray,
): GpuArray {
  const { operation } = planner;
  if (x.ndim < 2 || y.ndim < 2 || x.shape.at(-1) !== y.shape.at(-1)) {
    throw new ShapeError(
      `${operation}: expected rows of one length, as [m, k] and [n, k], not ${show(x.shape)} and ${show(y.shape)}.`,
    );
  }
  const fold = foldOf(operation, metric);
  const { results } = dtypesOf(planner, fold, [x, y]);
  if (results.length !== 1)
    throw new ArgumentError(`${operation}: a metric has one result, not ${results.length}.`);
  const batch = broadcastShapes(operation, [x.shape.slice(0, -2), y.shape.slice(0, -2)]);
  const result = resultArray(
    planner,
    out,
    [...batch, x.shape[x.ndim - 2], y.shape[y.ndim - 2]],
    results[0],
  );
  pairwiseInto(planner, fold, { inputs: [x, y], outputs: [result] });
  return result;
}

/**
 * The distance from each row of `x` to each row of `y`: `[m, k]` and `[n, k]` give `[m, n]`.
 * Leading axes are batch axes and broadcast. The metric is `"euclidean"` by default.
 */
export function cdist<
  A extends GpuArray,
  B extends GpuArray,
  M extends Metric = "euclidean",
  Out extends MaybeArray = undefined,
>(
  x: A,
  y: B,
  options?: OutOption<Out> & { readonly metric?: M },
): Result<DistanceOf<A, B, M>, Out> {
  const { metric = "euclidean", out } = checkOptions("cdist", options, ["metric", "out"]);
  const result = run(
    "cdist",
    planCdist,
    checkArray("cdist", "x", x),
    checkArray("cdist", "y", y),
    metric,
    checkOut("cdist", out),
  );
  return result as Result<DistanceOf<A, B, M>, Out>;
}
