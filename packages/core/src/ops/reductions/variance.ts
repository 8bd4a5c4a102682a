import { checkArray, checkOptions, run, viewOf } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, ReduceOptions } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { ScalarArgument } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import type { InexactOf, RealOf } from "../../dtype/inference.js";
import { realOf } from "../../dtype/promotion.js";
import { mapParts } from "../../ir/complex-parts.js";
import { constant, split } from "../../ir/machine.js";
import { sqrt } from "../../ir/maths/roots.js";
import type { Value } from "../../ir/value.js";
import type { Fold } from "../../kernels/fold.js";
import {
  checkReduce,
  planReduction,
  REDUCE_OPTIONS,
  reducedAxes,
  type Reduce,
} from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { isfinite } from "../elementwise/classification.js";
import { difference } from "./magnitudes.js";
import { checkSetting } from "./settings.js";

export type Spread = "variance" | "std";

/**
 * Chan's merge of two parts, each a count, a mean and a variance. A sum of squared deviations would
 * overflow sooner than the variance does.
 */
export function merge([m, meanA, varianceA]: Value[], [n, meanB, varianceB]: Value[]): Value[] {
  const count = m.add(n);
  const each = constant(1, count.dtype).div(count.max(1));
  const [shareA, shareB] = [m.mul(each), n.mul(each)];
  const step = meanB.sub(meanA);
  const variance = split(step).reduce(
    (sum, part) => sum.add(part.mul(shareA).mul(part.mul(shareB))),
    varianceA.mul(shareA).add(varianceB.mul(shareB)),
  );
  return [count, meanA.add(mapParts(step, (part) => part.mul(shareB))), variance];
}

/** Folds elements less a pivot from among them, so that a large mean costs no digits. */
const spreadFold = variants((spread: Spread): Fold => ({
  map([x, pivot]) {
    const shifted = difference(x, pivot);
    const real = realOf(shifted.dtype);
    return [constant(1, real), shifted, isfinite(shifted).select(constant(0, real), NaN)];
  },
  identity: () => [0, 0, 0],
  combine: merge,
  finish([, , biased], { count, extras: [ddof] }) {
    const n = count.astype(biased.dtype);
    const variance = biased.mul(n.div(n.sub(ddof).max(0)));
    return [spread === "std" ? sqrt(variance) : variance];
  },
  narrows: true,
}));

export function planSpread(
  planner: Planner,
  spread: Spread,
  x: GpuArray,
  ddof: ScalarArgument,
  options: Reduce,
): GpuArray {
  const [, axes] = reducedAxes(planner, [x], options.axis);
  const shape = x.shape.map((length, axis) => (axes.includes(axis) ? Math.min(length, 1) : length));
  const pivots = viewOf(planner.operation, x, { shape, strides: x.strides, offset: x.offset });
  return planReduction(planner, spreadFold(spread), [x, pivots], options, [ddof])[0];
}

export interface SpreadOptions<Out extends MaybeArray = MaybeArray> extends ReduceOptions<Out> {
  /** The divisor is the number of elements less this: 0 by default, and 1 for a sample. */
  readonly ddof?: number;
}

export type SpreadReduction = <D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: SpreadOptions<Out>,
) => Result<RealOf<InexactOf<D>>, Out>;

export function spreadReduction(name: string, spread: Spread, body = planSpread): SpreadReduction {
  return ((x: GpuArray, options?: SpreadOptions) => {
    const checked = checkOptions(name, options, [...REDUCE_OPTIONS, "ddof"]);
    const { ddof = 0 } = checked;
    return run(
      name,
      body,
      spread,
      checkArray(name, "x", x),
      checkSetting(name, "ddof", ddof),
      checkReduce(name, checked),
    );
  }) as SpreadReduction;
}

/** The mean of `|x - mean(x)|²` over some axes, in one stable pass. It is real. */
export const variance = spreadReduction("variance", "variance");

/** The standard deviation: the square root of `variance`. */
export const std = spreadReduction("std", "std");
