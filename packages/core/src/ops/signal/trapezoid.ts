import { checkArray, checkOptions, run } from "../../api/arguments.js";
import { isGpuArray, type GpuArray, type MaybeArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf } from "../../api/inference.js";
import { ScalarArgument, type Input } from "../../api/launch.js";
import { isComplex, type DType } from "../../dtype/dtypes.js";
import { inexactOf, promote, realOf, workingOf } from "../../dtype/promotion.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { mapParts } from "../../ir/complex-parts.js";
import type { Fold } from "../../kernels/fold.js";
import { planReduction } from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { checkAxis } from "../../layout/shape.js";
import { sumFold } from "../reductions/sums.js";
import { sliceAlong } from "../shapes/views.js";
import { gap } from "./samples.js";

export interface TrapezoidOptions<X extends MaybeArray> {
  /** Where the samples lie: a vector, or an array that broadcasts against `y`. */
  readonly x?: X;
  /** Without `x`, the distance between samples; 1 by default. */
  readonly dx?: number;
  /** The last by default. */
  readonly axis?: number;
}

/** Sums strips from their two heights, and then their width or their two ends. */
const stripFold = /* @__PURE__ */ variants((dtype: DType): Fold => ({
  ...sumFold(dtype),
  map([left, right, ...sides]) {
    const working = workingOf(dtype);
    const [a, b] = [left, right].map((y) => mapParts(y.astype(working), (part) => part.mul(0.5)));
    if (sides.length > 1 && isComplex(sides[0].dtype))
      return [a.add(b).mul(gap(sides[0], sides[1], working))];
    const real = realOf(working);
    const width = sides.length > 1 ? gap(sides[0], sides[1], real) : sides[0].astype(real);
    return [mapParts(a.add(b), (height) => height.mul(width))];
  },
}));

/** `axis` counts from the end, as broadcasting does. */
function planTrapezoid(
  planner: Planner,
  y: GpuArray,
  x: GpuArray | ScalarArgument,
  axis: number,
): GpuArray {
  const { operation } = planner;
  const sidesOf = (samples: GpuArray): GpuArray[] =>
    [{ stop: -1 }, { start: 1 }].map((part) =>
      sliceAlong(operation, samples, samples.ndim + axis, part),
    );
  const sumOf = (dtype: DType, sides: Input[]): GpuArray => {
    const [fold, inputs] = [stripFold(inexactOf(dtype)), [...sidesOf(y), ...sides]];
    return planReduction(planner, fold, inputs, { axis, keepdims: false, outs: undefined })[0];
  };
  if (!isGpuArray(x)) return sumOf(y.dtype, [x]);
  const places = x.ndim === 1 ? x.slice(":", ...Array<null>(-1 - axis).fill(null)) : x;
  if (places.shape.at(axis) !== y.shape.at(axis)) {
    throw new ShapeError(
      `${operation}: x of shape ${show(x.shape)} needs a coordinate for each sample along axis ` +
        `${y.ndim + axis} of shape ${show(y.shape)}.`,
    );
  }
  return sumOf(promote(operation, y.dtype, x.dtype), sidesOf(places));
}

/** The integral of samples along an axis, by the trapezoidal rule. Integers give float32. */
export function trapezoid<Y extends GpuArray, X extends MaybeArray = undefined>(
  y: Y,
  options?: TrapezoidOptions<X>,
): GpuArray<CommonOf<[Y, X], "inexact">> {
  const name = "trapezoid";
  const { x, dx, axis = -1 } = checkOptions(name, options, ["x", "dx", "axis"]);
  const { ndim } = checkArray(name, "y", y);
  if (dx !== undefined && x !== undefined)
    throw new ArgumentError(`${name}: x leaves no use for dx. Give one of them.`);
  if (dx !== undefined && typeof dx !== "number")
    throw new ArgumentError(`${name}: dx must be a number, not ${show(dx)}. x takes an array.`);
  const spacing = x === undefined ? new ScalarArgument(dx ?? 1) : checkArray(name, "x", x);
  const result = run(name, planTrapezoid, y, spacing, checkAxis(name, axis, ndim) - ndim);
  return result as GpuArray<CommonOf<[Y, X], "inexact">>;
}
