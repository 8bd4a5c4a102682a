// The reductions and scans whose folds are too careful for the general rule.
import type { GpuArray } from "../../../api/array.js";
import type { ScalarArgument } from "../../../api/launch.js";
import { workingOf } from "../../../dtype/promotion.js";
import { length } from "../../../ir/maths/roots.js";
import { elementwise } from "../../../kernels/elementwise.js";
import { worst } from "../../../kernels/extremes.js";
import type { Reduce } from "../../../kernels/reduction.js";
import { checkAxes, checkAxis, sizeOf } from "../../../layout/shape.js";
import { isnan } from "../../../ops/elementwise/classification.js";
import { where } from "../../../ops/elementwise/selection.js";
import { sign } from "../../../ops/elementwise/sign.js";
import { cumprod, cumsum, planCumulative } from "../../../ops/ordering/cumulative.js";
import { planIndex } from "../../../ops/reductions/extrema.js";
import { nanmean, planExtreme, planNanSpread } from "../../../ops/reductions/ignoring-nan.js";
import { planPowerNorm } from "../../../ops/reductions/norm.js";
import { planLogSum, planSoftmax, softmax } from "../../../ops/reductions/softmax.js";
import { planSpread, type Spread } from "../../../ops/reductions/variance.js";
import { concatenate } from "../../../ops/shapes/joining.js";
import { moveaxis } from "../../../ops/shapes/views.js";
import { like, ruleOf, type BodyRule } from "../step.js";
import { inDType, keepingAxes, times } from "./arrays.js";

const axesOf = (x: GpuArray, axis: unknown): number[] => checkAxes("grad", axis, x.ndim);

const widen = (x: GpuArray): GpuArray => inDType(x, workingOf(x.dtype));

const spreadOf = /* @__PURE__ */ elementwise(
  (squares, count, ddof, isStd) => {
    const variance = squares.div(count.astype(squares.dtype).sub(ddof).max(0));
    return isStd.select(length(variance), variance);
  },
  { name: "grad" },
) as (
  squares: GpuArray,
  count: GpuArray | number,
  ddof: ScalarArgument,
  isStd: boolean,
) => GpuArray;

const plainSpread =
  (skipsNan: boolean) =>
  (spread: Spread, given: GpuArray, ddof: ScalarArgument, { axis, keepdims }: Reduce): GpuArray => {
    const [x, axes] = [widen(given), axesOf(given, axis)];
    const along = { axis: axes, keepdims };
    const centred = x.sub(
      skipsNan ? nanmean(x, { ...along, keepdims: true }) : x.mean({ ...along, keepdims: true }),
    );
    const d = skipsNan ? where(isnan(x), 0, centred) : centred;
    const count = skipsNan ? x.eq(x).sum(along) : sizeOf(axes.map((own) => x.shape[own]));
    return spreadOf(d.mul(d).sum(along), count, ddof, spread === "std");
  };

/** `s[i] = g[i] + x[i + 1] · s[i + 1]` along the last axis, by doubling, since the scan engine's steps must commute. */
function discounted(g: GpuArray, x: GpuArray): GpuArray {
  const count = g.shape[g.ndim - 1];
  let [sums, factors] = [g, x.slice("...", "1:")];
  for (let step = 1; step < count; step *= 2) {
    const [head, later] = [{ stop: -step }, { start: step }];
    const moved = sums.slice("...", head).add(times(sums.slice("...", later), factors));
    sums = concatenate([moved, sums.slice("...", { start: -step })], { axis: -1 });
    factors = factors.slice("...", head).mul(factors.slice("...", later));
  }
  return sums;
}

export const reductionRules = (): BodyRule[] => [
  ruleOf(planSpread, like(plainSpread(false))),
  ruleOf(planNanSpread, like(plainSpread(true))),

  ruleOf(
    planIndex,
    like((extreme, _, x, __, { axis, keepdims }) =>
      x[extreme]({ axis: axesOf(x, axis), keepdims }),
    ),
  ),

  ruleOf(
    planExtreme,
    like((extreme, x, { axis, keepdims }) =>
      where(isnan(x), worst(extreme, x.dtype), x)[extreme]({ axis: axesOf(x, axis), keepdims }),
    ),
  ),

  ruleOf(planLogSum, (back, x, { axis: given }) => {
    const axis = axesOf(x, given);
    back.give(x, () => times(keepingAxes(back.g, x.shape, axis), softmax(widen(x), { axis })));
  }),

  ruleOf(planSoftmax, ({ g, results: [y], give }, x, axis) => {
    const [cotangent, shares] = [g, y].map(widen);
    const mean = times(cotangent, shares).sum({ axis: axesOf(x, axis), keepdims: true });
    give(x, () => times(cotangent.sub(mean), shares));
  }),

  ruleOf(planPowerNorm, (back, x, p, _, { axis }) => {
    const [g, y] = [back.g, back.results[0]].map((own) =>
      keepingAxes(own, x.shape, axesOf(x, axis)),
    );
    const slope = sign(x).mul(
      widen(x)
        .abs()
        .div(y)
        .pow(Number(p.value) - 1),
    );
    back.give(x, () => times(g, where(y.eq(0), 0, slope)));
  }),

  ruleOf(planCumulative, (back, method, x, given, _, includeInitial) => {
    const axis = given === undefined ? 0 : checkAxis("grad", given, x.ndim);
    const source = given === undefined ? x.reshape(x.size) : x;
    const [lines, all] = [source, back.g].map((own) => moveaxis(widen(own), axis, -1));
    const g = all.slice("...", { start: Number(includeInitial) });
    const cotangent = (): GpuArray => {
      if (method === "add")
        return cumsum(g.slice("...", "::-1"), { axis: -1 }).slice("...", "::-1");
      return times(
        discounted(g, lines),
        cumprod(lines.slice("...", ":-1"), { axis: -1, includeInitial: true }),
      );
    };
    back.give(x, () => moveaxis(cotangent(), -1, axis).reshape(x.shape));
  }),
];
