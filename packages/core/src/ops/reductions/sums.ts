import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, ReduceOptions } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import { checkDType, isInexact, itemSize, kindOf, type DType } from "../../dtype/dtypes.js";
import type { InexactOf, SumOf } from "../../dtype/inference.js";
import { inexactOf } from "../../dtype/promotion.js";
import { DTypeError } from "../../errors.js";
import type { Fold } from "../../kernels/fold.js";
import {
  checkCountable,
  checkReduce,
  planReduction,
  REDUCE_OPTIONS,
  widened,
  type Reduce,
} from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";

/** The dtype of a sum or product: NumPy's, except that bools are counted in int32. */
export function sumDType(dtype: DType): DType {
  if (isInexact(dtype)) return dtype;
  return dtype === "bool" ? "int32" : kindOf(dtype) === "signed" ? "int64" : "uint64";
}

/** As in NumPy, a total of floats that is bound for a wider `out` is made in that dtype. */
export function widenedFor(out: MaybeArray, dtype: DType): DType {
  const isAlike = out && isInexact(dtype) && kindOf(out.dtype) === kindOf(dtype);
  return isAlike && itemSize(out.dtype) > itemSize(dtype) ? out.dtype : dtype;
}

export const sumFold = variants((dtype: DType): Fold => ({
  map: ([x]) => [widened(x.astype(dtype))],
  identity: () => [0],
  combine: ([a], [b]) => [a.add(b)],
  finish: ([total]) => [total.astype(dtype)],
}));

const meanFold = variants((dtype: DType): Fold => ({
  ...sumFold(dtype),
  finish: ([total], { count }) => [total.div(count).astype(dtype)],
}));

const prodFold = variants((dtype: DType): Fold => ({
  ...sumFold(dtype),
  identity: () => [1],
  combine: ([a], [b]) => [a.mul(b)],
}));

export function planSum(
  planner: Planner,
  x: GpuArray,
  dtype: DType | undefined,
  options: Reduce,
): GpuArray {
  if (x.dtype === "bool" && !dtype) checkCountable(planner, [x], options.axis);
  const fold = sumFold(dtype ?? widenedFor(options.outs?.[0], sumDType(x.dtype)));
  return planReduction(planner, fold, [x], options)[0];
}

export function planProd(
  planner: Planner,
  x: GpuArray,
  dtype: DType | undefined,
  options: Reduce,
): GpuArray {
  const fold = prodFold(dtype ?? widenedFor(options.outs?.[0], sumDType(x.dtype)));
  return planReduction(planner, fold, [x], options)[0];
}

export function meanDType(
  { operation }: Planner,
  x: GpuArray,
  wanted: DType | undefined,
  options: Reduce,
): DType {
  const dtype = wanted ?? widenedFor(options.outs?.[0], inexactOf(x.dtype));
  if (isInexact(dtype)) return dtype;
  throw new DTypeError(`${operation}: ${dtype} cannot hold a mean. Ask for a float dtype.`);
}

const planMean: typeof planSum = (planner, x, wanted, options) =>
  planReduction(planner, meanFold(meanDType(planner, x, wanted, options)), [x], options)[0];

const OPTIONS = [...REDUCE_OPTIONS, "dtype"] as const;

export function accumulate(
  operation: string,
  body: typeof planSum,
  x: unknown,
  options?: ReduceOptions & DTypeOption,
): GpuArray {
  const checked = checkOptions(operation, options, OPTIONS);
  if (checked.dtype !== undefined) checkDType(operation, checked.dtype);
  return run(
    operation,
    body,
    checkArray(operation, "x", x),
    checked.dtype,
    checkReduce(operation, checked),
  );
}

/** The sum over some axes. Integers are summed in 64 bits and bools in int32, unless `dtype` says. */
export function sum<
  D extends DType,
  T extends DType = SumOf<D>,
  Out extends MaybeArray = undefined,
>(x: GpuArray<D>, options?: ReduceOptions<Out> & DTypeOption<T>): Result<NoInfer<T>, Out> {
  return accumulate("sum", planSum, x, options) as Result<T, Out>;
}

/** The product over some axes, in the dtype that `sum` would give. Integers wrap around. */
export function prod<
  D extends DType,
  T extends DType = SumOf<D>,
  Out extends MaybeArray = undefined,
>(x: GpuArray<D>, options?: ReduceOptions<Out> & DTypeOption<T>): Result<NoInfer<T>, Out> {
  return accumulate("prod", planProd, x, options) as Result<T, Out>;
}

/** The mean over some axes, which for no elements is NaN. Integers give float32. */
export function mean<
  D extends DType,
  T extends DType = InexactOf<D>,
  Out extends MaybeArray = undefined,
>(x: GpuArray<D>, options?: ReduceOptions<Out> & DTypeOption<T>): Result<NoInfer<T>, Out> {
  return accumulate("mean", planMean, x, options) as Result<T, Out>;
}
