import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, ReduceOptions } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { IndexDType } from "../../ir/builder.js";
import {
  checkReduce,
  planReduction,
  REDUCE_OPTIONS,
  type Reduce,
} from "../../kernels/reduction.js";
import {
  checkMetric,
  distanceDType,
  METRIC_OPTIONS,
  type DistanceOf,
  type Measure,
  type Metric,
  type MetricOptions,
} from "./measure.js";

export function planDistance(
  planner: Planner,
  arrays: readonly GpuArray[],
  measure: Measure,
  options: Reduce,
): GpuArray {
  distanceDType(planner, measure, arrays, options.axis);
  return planReduction(planner, measure.fold, [...arrays, ...measure.settings], options)[0];
}

/** The distance between `x` and `y`, which broadcast, over some axes: by default all of them. */
export function distance<
  A extends GpuArray,
  B extends GpuArray,
  M extends Metric = "euclidean",
  T extends IndexDType = "int32",
  Out extends MaybeArray = undefined,
>(
  x: A,
  y: B,
  options?: MetricOptions<M, T> & ReduceOptions<Out>,
): Result<DistanceOf<A, B, M, NoInfer<T>>, Out> {
  const name = "distance";
  const checked = checkOptions(name, options, [...METRIC_OPTIONS, ...REDUCE_OPTIONS]);
  const arrays = [checkArray(name, "x", x), checkArray(name, "y", y)];
  const result = run(
    name,
    planDistance,
    arrays,
    checkMetric(name, checked),
    checkReduce(name, checked),
  );
  return result as Result<DistanceOf<A, B, M, NoInfer<T>>, Out>;
}
