// Reductions that pass over NaN, and over complex numbers with a part that is NaN.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { CHECKED, type Complaint, type FaultLogArgument } from "../../api/launch.js";
import { isInexact, type DType } from "../../dtype/dtypes.js";
import { realOf } from "../../dtype/promotion.js";
import type { IndexDType } from "../../ir/builder.js";
import { mapParts } from "../../ir/complex-parts.js";
import { constant } from "../../ir/machine.js";
import { isNan, opaque } from "../../ir/maths/bits.js";
import { sqrt } from "../../ir/maths/roots.js";
import { indexedFold, valueFold, worst, type Extreme } from "../../kernels/extremes.js";
import type { Fold } from "../../kernels/fold.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { resultArrays } from "../../kernels/operands.js";
import {
  checkCountable,
  checkNotEmpty,
  planReduction,
  widened,
  type Reduce,
} from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { isfinite } from "../elementwise/classification.js";
import { extremeIndex, extremeValue, flatIndices, planPlace } from "./extrema.js";
import {
  accumulate,
  meanDType,
  planProd,
  planSum,
  type mean,
  type prod,
  type sum,
} from "./sums.js";
import { merge, planSpread, spreadReduction, type Spread } from "./variance.js";

const nanAs: Record<0 | 1, Compute> = {
  0: ([x]) => [isNan(x).select(0, x)],
  1: ([x]) => [isNan(x).select(1, x)],
};

/** `x` with a neutral element for each NaN. It fuses into the reduction that reads it. */
function neutralised(planner: Planner, x: GpuArray, neutral: 0 | 1): GpuArray {
  if (!isInexact(x.dtype)) return x;
  const result = planner.allocate(x.shape, x.dtype);
  mapInto(planner, nanAs[neutral], [x], [result]);
  return result;
}

const planNansum: typeof planSum = (planner, x, dtype, options) =>
  planSum(planner, neutralised(planner, x, 0), dtype, options);

const planNanprod: typeof planSum = (planner, x, dtype, options) =>
  planProd(planner, neutralised(planner, x, 1), dtype, options);

const meanFold = /* @__PURE__ */ variants((dtype: DType): Fold => ({
  map([x]) {
    const [isMissing, term] = [isNan(x), widened(x.astype(dtype))];
    return [isMissing.select(0, term), isMissing.not().astype(realOf(term.dtype))];
  },
  identity: () => [0, 0],
  combine: (a, b) => a.map((total, i) => total.add(b[i])),
  finish: ([total, count]) => [mapParts(total, (part) => part.div(count)).astype(dtype)],
}));

const planNanmean: typeof planSum = (planner, x, wanted, options) =>
  planReduction(planner, meanFold(meanDType(planner, x, wanted, options)), [x], options)[0];

/** As `sum`, with NaN counting as 0. */
export const nansum = ((x, options) => accumulate("nansum", planNansum, x, options)) as typeof sum;

/** As `prod`, with NaN counting as 1. */
export const nanprod = ((x, options) =>
  accumulate("nanprod", planNanprod, x, options)) as typeof prod;

/** The mean of the elements that are not NaN, or NaN if there are none. */
export const nanmean = ((x, options) =>
  accumulate("nanmean", planNanmean, x, options)) as typeof mean;

const extremeFold = /* @__PURE__ */ variants((extreme: Extreme): Fold => ({
  ...valueFold(extreme),
  identity: () => [NaN],
  combine: ([a], [b]) => [isNan(a).select(b, isNan(b).select(a, a[extreme](b)))],
}));

export function planExtreme(
  planner: Planner,
  extreme: Extreme,
  x: GpuArray,
  options: Reduce,
): GpuArray {
  checkNotEmpty(planner, [x], options.axis);
  const fold = isInexact(x.dtype) ? extremeFold : valueFold;
  return planReduction(planner, fold(extreme), [x], options)[0];
}

/** The least element that is not NaN, or NaN if there is none. */
export const nanmin = /* @__PURE__ */ extremeValue("nanmin", "min", planExtreme);

/** The greatest element that is not NaN, or NaN if there is none. */
export const nanmax = /* @__PURE__ */ extremeValue("nanmax", "max", planExtreme);

/** NaN counts as the identity, whose index is past all others, and so loses even to an infinity. */
const placeFold = /* @__PURE__ */ variants((extreme: Extreme) =>
  variants((dtype: IndexDType): Fold => {
    const fold = indexedFold(extreme)(dtype);
    return {
      ...fold,
      map([x, index]) {
        const identity = fold.identity([x.dtype, dtype]);
        return fold.map([x, index]).map((part, i) => isNan(x).select(identity[i], part));
      },
      finish: ([, index]) => [index],
    };
  }),
);

const allNan: Complaint = () =>
  "a slice holds only NaN, so no index is right. Leave it out, or fill it by nanToNum.";

const foundIndex: Compute<FaultLogArgument> = ([index], faults) => {
  const isFound = index.ne(worst("min", index.dtype));
  faults.demand(isFound, allNan);
  return [isFound.select(index, 0)];
};

const planNanPlace: typeof planPlace = (planner, extreme, x, dtype, options) => {
  if (!isInexact(x.dtype)) return planPlace(planner, extreme, x, dtype, options);
  checkNotEmpty(planner, [x], options.axis);
  if (dtype === "int32") checkCountable(planner, [x], options.axis);
  const inputs = [x, flatIndices(planner, x, options.axis)];
  const fold = placeFold(extreme)(dtype);
  const [places] = planReduction(planner, fold, inputs, { ...options, outs: undefined });
  const results = resultArrays(planner, options.outs, places.shape, [dtype]);
  mapInto(planner, foundIndex, [places], results, CHECKED);
  return results[0];
};

/** As `argmin`, among the elements that are not NaN. If a slice has none, reads of the result reject. */
export const nanargmin = /* @__PURE__ */ extremeIndex("nanargmin", "min", planNanPlace);

/** As `argmax`, among the elements that are not NaN. If a slice has none, reads of the result reject. */
export const nanargmax = /* @__PURE__ */ extremeIndex("nanargmax", "max", planNanPlace);

/**
 * `variance` takes its pivot from the first element, which here may be NaN. So each part carries a
 * pivot of its own, ahead of its count, its mean less that pivot, and its variance.
 */
const spreadFold = /* @__PURE__ */ variants((spread: Spread): Fold => ({
  map([x]) {
    const pivot = isNan(x).select(0, widened(x));
    const count = isNan(x).not().astype(realOf(pivot.dtype));
    const zero = constant(0, count.dtype);
    return [pivot, count, zero.astype(pivot.dtype), isfinite(pivot).select(zero, NaN)];
  },
  identity: () => [0, 0, 0, 0],
  combine([pivotA, ...a], [pivotB, count, meanB, varianceB]) {
    const pivot = a[0].gt(0).select(pivotA, pivotB);
    const rebased = mapParts(pivotB.sub(pivot), opaque).add(meanB);
    return [pivot, ...merge(a, [count, rebased, varianceB])];
  },
  finish([, count, , biased], { extras: [ddof] }) {
    const freedom = count.sub(ddof);
    const variance = freedom
      .min(count)
      .gt(0)
      .select(biased.mul(count.div(freedom)), NaN);
    return [spread === "std" ? sqrt(variance) : variance];
  },
  narrows: true,
}));

export const planNanSpread: typeof planSpread = (planner, spread, x, ddof, options) =>
  isInexact(x.dtype)
    ? planReduction(planner, spreadFold(spread), [x], options, [ddof])[0]
    : planSpread(planner, spread, x, ddof, options);

/** The variance of the elements that are not NaN, or NaN if they are floats and no more than `ddof`. */
export const nanvar = /* @__PURE__ */ spreadReduction("nanvar", "variance", planNanSpread);

/** The square root of `nanvar`. */
export const nanstd = /* @__PURE__ */ spreadReduction("nanstd", "std", planNanSpread);
