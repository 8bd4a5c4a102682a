import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, ReduceOptions } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { ScalarArgument } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import type { InexactOf, RealOf } from "../../dtype/inference.js";
import { realOf } from "../../dtype/promotion.js";
import { ArgumentError, show } from "../../errors.js";
import { constant } from "../../ir/machine.js";
import { isFinite } from "../../ir/maths/bits.js";
import type { Value } from "../../ir/value.js";
import type { Fold } from "../../kernels/fold.js";
import { euclideanNormFold } from "../../kernels/norm.js";
import {
  checkNotEmpty,
  checkReduce,
  planReduction,
  REDUCE_OPTIONS,
  reducedAxes,
  type Reduce,
} from "../../kernels/reduction.js";
import { floating, floatingDType } from "./magnitudes.js";
import { checkSetting } from "./settings.js";

const magnitude = (x: Value): Value => floating(x)[0].abs();

const ofMagnitudes = (method: "add" | "min" | "max", identity: number): Fold => ({
  map: ([x]) => [magnitude(x)],
  identity: () => [identity],
  combine: ([a], [b]) => [a[method](b)],
  finish: (total) => total,
  narrows: true,
});

const [total, largest, smallest] = [
  ofMagnitudes("add", 0),
  ofMagnitudes("max", 0),
  ofMagnitudes("min", Infinity),
];

/** The orders that take one pass and no powers. */
const FOLDS = new Map<number, Fold>([
  [0, { ...total, map: ([x]) => [x.astype("bool").astype(realOf(floatingDType(x)))] }],
  [1, total],
  [2, euclideanNormFold],
  [Infinity, largest],
  [-Infinity, smallest],
]);

/** Sums powers relative to the element whose power is greatest, so that they stay in range. */
const powerFold: Fold = {
  ...total,
  map([x, dominant, p]) {
    const size = magnitude(x);
    return [size.div(dominant).pow(p.astype(size.dtype))];
  },
  finish([sum], { extras: [dominant, p] }) {
    const root = sum.pow(constant(1, sum.dtype).div(p)).mul(dominant);
    const isOrdinary = isFinite(dominant.astype(sum.dtype)).and(dominant.gt(0));
    return [isOrdinary.select(root, dominant)];
  },
};

function planPlainNorm(planner: Planner, x: GpuArray, ord: number, options: Reduce): GpuArray {
  if (ord === -Infinity) checkNotEmpty(planner, [x], options.axis);
  return planReduction(planner, FOLDS.get(ord) as Fold, [x], options)[0];
}

export function planPowerNorm(
  planner: Planner,
  x: GpuArray,
  p: ScalarArgument,
  isPositive: boolean,
  options: Reduce,
): GpuArray {
  const [shape, axes] = reducedAxes(planner, [x], options.axis);
  const first = { axis: axes, keepdims: false, outs: undefined };
  const [dominant] = planReduction(planner, isPositive ? largest : smallest, [x], first);
  const aligned = dominant.reshape(shape.map((length, axis) => (axes.includes(axis) ? 1 : length)));
  return planReduction(planner, powerFold, [x, aligned, p], options, [dominant, p])[0];
}

/**
 * The vector norm `(Σ|x|^ord)^(1/ord)` over some axes, with no overflow or underflow on the way.
 * `ord` is 2 by default. `Infinity` gives the greatest magnitude, `-Infinity` the least, and 0 the
 * number of elements that are not zero. Several axes count as one vector, not as a matrix,
 * so a matrix with an `ord` must name its axes.
 */
export function norm<D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: ReduceOptions<Out> & { readonly ord?: number },
): Result<RealOf<InexactOf<D>>, Out> {
  const checked = checkOptions("norm", options, [...REDUCE_OPTIONS, "ord"]);
  const { ord = 2 } = checked;
  const [array, reduce] = [checkArray("norm", "x", x), checkReduce("norm", checked)];
  if (checked.ord !== undefined && checked.axis === undefined && array.ndim === 2) {
    throw new ArgumentError(
      `norm: in NumPy, ord ${show(ord)} of shape ${show(array.shape)} is a matrix norm, which this is not. ` +
        `Pass an axis, or { axis: [0, 1] } to take all elements as one vector.`,
    );
  }
  const result = FOLDS.has(ord)
    ? run("norm", planPlainNorm, array, ord, reduce)
    : run("norm", planPowerNorm, array, checkSetting("norm", "ord", ord), ord > 0, reduce);
  return result as Result<RealOf<InexactOf<D>>, Out>;
}
