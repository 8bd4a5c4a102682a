import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, ReduceOptions } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { DType } from "../../dtype/dtypes.js";
import type { InexactOf } from "../../dtype/inference.js";
import { inexactOf } from "../../dtype/promotion.js";
import { constant, raw } from "../../ir/machine.js";
import { isFinite, opaque } from "../../ir/maths/bits.js";
import { exp } from "../../ir/maths/exponential.js";
import { log1p } from "../../ir/maths/logarithm.js";
import type { Fold } from "../../kernels/fold.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import {
  checkReduce,
  planReduction,
  REDUCE_OPTIONS,
  type Reduce,
} from "../../kernels/reduction.js";
import { floatingReals } from "./magnitudes.js";

/**
 * Holds `Σ exp(x)` as `exp(peak) · (1 + rest)`, where `peak` is the greatest element. Nothing
 * overflows, and small terms are not lost beside the peak's own.
 */
const exponentialsFold: Fold = {
  map(values) {
    const [x] = floatingReals("a sum of exponentials", ...values);
    return [x, constant(0, x.dtype)];
  },
  identity: () => [-Infinity, -1],
  combine([a, restA], [b, restB]) {
    // Equal infinities have no difference.
    const ratio = exp(a.eq(b).select(0, a.sub(b).abs().neg()));
    const leads = a.ge(b);
    const [ahead, behind] = [leads.select(restA, restB), leads.select(restB, restA)];
    return [a.max(b), ahead.add(behind.add(1).mul(ratio))];
  },
  finish: (pair) => pair,
};

const logSumFold: Fold = {
  ...exponentialsFold,
  finish: ([peak, rest]) => [isFinite(peak).select(peak.add(log1p(rest)), peak)],
  narrows: true,
};

/** The peak, the sum in units of its term, and the inverse of that, which is NaN if there is no sum. */
const totalFold: Fold = {
  ...exponentialsFold,
  finish([peak, rest]) {
    const total = rest.add(1);
    return [peak, total, isFinite(peak).select(constant(1, total.dtype).div(total), NaN)];
  },
};

/** A Newton step gives the quotient's digits without a division's checks, as the total is at least 1. */
const share: Compute = ([x, peak, total, inverse]) => {
  const weight = exp(x.astype(peak.dtype).sub(peak));
  const guess = opaque(weight.mul(inverse));
  const residual = raw("mulAdd", guess.dtype, guess, total.mul(-1), weight);
  return [raw("mulAdd", guess.dtype, residual, inverse, guess)];
};

export const planLogSum = (planner: Planner, x: GpuArray, options: Reduce): GpuArray =>
  planReduction(planner, logSumFold, [x], options)[0];

export function planSoftmax(
  planner: Planner,
  x: GpuArray,
  axis: unknown,
  out: MaybeArray,
): GpuArray {
  const options = { axis, keepdims: true, outs: undefined };
  const sums = planReduction(planner, totalFold, [x], options);
  const result = resultArray(planner, out, x.shape, inexactOf(x.dtype));
  mapInto(planner, share, [x, ...sums], [result]);
  return result;
}

/** `log(Σ exp(x))` over some axes, in one pass and with no overflow. */
export function logsumexp<D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: ReduceOptions<Out>,
): Result<InexactOf<D>, Out> {
  const name = "logsumexp";
  const checked = checkReduce(name, checkOptions(name, options, REDUCE_OPTIONS));
  return run(name, planLogSum, checkArray(name, "x", x), checked) as Result<InexactOf<D>, Out>;
}

/**
 * `exp(x) / Σ exp(x)`, summed over some axes: by default all, as in SciPy. `-Infinity` gets 0. Where
 * the sum has no finite logarithm, every share of it is NaN.
 */
export function softmax<D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: Omit<ReduceOptions<Out>, "keepdims">,
): Result<InexactOf<D>, Out> {
  const name = "softmax";
  const { axis, out } = checkOptions(name, options, ["axis", "out"]);
  const result = run(name, planSoftmax, checkArray(name, "x", x), axis, checkOut(name, out));
  return result as Result<InexactOf<D>, Out>;
}
