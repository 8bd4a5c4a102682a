// Reductions of truth values. Any element but zero is true, NaN included.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, ReduceOptions } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { IndexDType } from "../../ir/builder.js";
import { valueFold } from "../../kernels/extremes.js";
import type { Fold } from "../../kernels/fold.js";
import {
  checkCountable,
  checkIndexDType,
  checkReduce,
  planReduction,
  REDUCE_OPTIONS,
  type Reduce,
} from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { sumFold } from "./sums.js";

const truthOf: Fold["map"] = ([x]) => [x.astype("bool")];

export const TRUTH_FOLDS: Readonly<Record<"all" | "any", Fold>> = {
  all: { ...valueFold("min"), map: truthOf },
  any: { ...valueFold("max"), map: truthOf },
};

const countFold = variants((dtype: IndexDType): Fold => ({
  ...sumFold(dtype),
  map: ([x]) => [x.astype("bool").astype(dtype)],
}));

const planTruth = (planner: Planner, name: "all" | "any", x: GpuArray, options: Reduce): GpuArray =>
  planReduction(planner, TRUTH_FOLDS[name], [x], options)[0];

function planCount(planner: Planner, x: GpuArray, dtype: IndexDType, options: Reduce): GpuArray {
  if (dtype === "int32") checkCountable(planner, [x], options.axis);
  return planReduction(planner, countFold(dtype), [x], options)[0];
}

type TruthReduction = <Out extends MaybeArray = undefined>(
  x: GpuArray,
  options?: ReduceOptions<Out>,
) => Result<"bool", Out>;

function truthReduction(name: "all" | "any"): TruthReduction {
  return ((x: GpuArray, options?: ReduceOptions) => {
    const checked = checkReduce(name, checkOptions(name, options, REDUCE_OPTIONS));
    return run(name, planTruth, name, checkArray(name, "x", x), checked);
  }) as TruthReduction;
}

/** Whether no element over some axes is zero. */
export const all = truthReduction("all");

/** Whether some element over some axes is not zero. */
export const any = truthReduction("any");

/** How many elements over some axes are not zero. */
export function countNonzero<T extends IndexDType = "int32", Out extends MaybeArray = undefined>(
  x: GpuArray,
  options?: ReduceOptions<Out> & DTypeOption<T>,
): Result<NoInfer<T>, Out> {
  const name = "countNonzero";
  const checked = checkOptions(name, options, [...REDUCE_OPTIONS, "dtype"]);
  const dtype = checkIndexDType(name, checked.dtype);
  const result = run(name, planCount, checkArray(name, "x", x), dtype, checkReduce(name, checked));
  return result as Result<T, Out>;
}
