import { checkArray, checkOptions, results, run } from "../../api/arguments.js";
import {
  isGpuArray,
  type DTypeOption,
  type GpuArray,
  type MaybeArray,
  type ReduceOptions,
} from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result, Results } from "../../api/inference.js";
import { Positions } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import { ArgumentError } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import {
  appendIndexed,
  firstIfNone,
  indexedFold,
  valueFold,
  type Extreme,
} from "../../kernels/extremes.js";
import type { Fold } from "../../kernels/fold.js";
import {
  checkCountable,
  checkIndexDType,
  checkNotEmpty,
  checkReduce,
  planReduction,
  REDUCE_OPTIONS,
  reducedAxes,
  type Reduce,
} from "../../kernels/reduction.js";
import { contiguous } from "../../layout/strides.js";

const indexOnly: Fold["finish"] = ([, index]) => [firstIfNone(index)];
const valueAndIndex: Fold["finish"] = ([value, index]) => [value, firstIfNone(index)];

/** Each element's index among the reduced axes, flattened in the order in which they were given. */
export function flatIndices(planner: Planner, x: GpuArray, axis: unknown): Positions {
  const [shape, axes] = reducedAxes(planner, [x], axis);
  const { strides } = contiguous(axes.map((reduced) => shape[reduced]));
  return new Positions({
    shape,
    strides: shape.map((_, i) => strides[axes.indexOf(i)] ?? 0),
    offset: 0,
  });
}

function planValue(planner: Planner, extreme: Extreme, x: GpuArray, options: Reduce): GpuArray {
  checkNotEmpty(planner, [x], options.axis);
  return planReduction(planner, valueFold(extreme), [x], options)[0];
}

export function planIndex(
  planner: Planner,
  extreme: Extreme,
  finish: Fold["finish"],
  x: GpuArray,
  dtype: IndexDType,
  options: Reduce,
): GpuArray[] {
  checkNotEmpty(planner, [x], options.axis);
  if (dtype === "int32") checkCountable(planner, [x], options.axis);
  const [shape, axes] = reducedAxes(planner, [x], options.axis);
  const isOneAxis = axes.filter((axis) => shape[axis] > 1).length <= 1;
  const append = isOneAxis ? appendIndexed(extreme) : undefined;
  const fold = { ...indexedFold(extreme)(dtype), append, finish };
  return planReduction(planner, fold, [x, flatIndices(planner, x, options.axis)], options);
}

/** A reduction whose result has its input's dtype. */
export type ValueReduction = <D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: ReduceOptions<Out>,
) => Result<D, Out>;

/** A reduction whose result is an index or a count. */
export type IndexReduction = <T extends IndexDType = "int32", Out extends MaybeArray = undefined>(
  x: GpuArray,
  options?: ReduceOptions<Out> & DTypeOption<T>,
) => Result<NoInfer<T>, Out>;

export function extremeValue(name: string, extreme: Extreme, body = planValue): ValueReduction {
  return ((x: GpuArray, options?: ReduceOptions) => {
    if (isGpuArray(options)) {
      throw new ArgumentError(`${name}: it reduces one array. ${extreme}imum compares two.`);
    }
    const checked = checkReduce(name, checkOptions(name, options, REDUCE_OPTIONS));
    return run(name, body, extreme, checkArray(name, "x", x), checked);
  }) as ValueReduction;
}

export const planPlace = (
  planner: Planner,
  extreme: Extreme,
  x: GpuArray,
  dtype: IndexDType,
  options: Reduce,
): GpuArray => planIndex(planner, extreme, indexOnly, x, dtype, options)[0];

export function extremeIndex(name: string, extreme: Extreme, body = planPlace): IndexReduction {
  return ((x: GpuArray, options?: ReduceOptions & DTypeOption) => {
    const checked = checkOptions(name, options, [...REDUCE_OPTIONS, "dtype"]);
    const dtype = checkIndexDType(name, checked.dtype);
    return run(name, body, extreme, checkArray(name, "x", x), dtype, checkReduce(name, checked));
  }) as IndexReduction;
}

/** The least element over some axes, or NaN if there is one. */
export const min = extremeValue("min", "min");

/** The greatest element over some axes, or NaN if there is one. */
export const max = extremeValue("max", "max");

/** The index of the first least element, or first NaN. Several axes are flattened as given. */
export const argmin = extremeIndex("argmin", "min");

/** The index of the first greatest element, or first NaN. Several axes are flattened as given. */
export const argmax = extremeIndex("argmax", "max");

/** `max` and `argmax` in one pass over `x`. */
export function maxAndArgmax<D extends DType, T extends IndexDType = "int32">(
  x: GpuArray<D>,
  options?: Omit<ReduceOptions, "out"> & DTypeOption<T>,
): Results<{ values: GpuArray<D>; indices: GpuArray<NoInfer<T>> }> {
  const name = "maxAndArgmax";
  const checked = checkOptions(name, options, ["axis", "keepdims", "dtype"]);
  const [values, indices] = run(
    name,
    planIndex,
    "max",
    valueAndIndex,
    checkArray(name, "x", x),
    checkIndexDType(name, checked.dtype),
    checkReduce(name, checked),
  );
  return results({ values: values as GpuArray<D>, indices: indices as GpuArray<T> });
}
