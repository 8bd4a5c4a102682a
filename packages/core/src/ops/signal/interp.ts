import { checkArray, checkOperand, checkOptions, run } from "../../api/arguments.js";
import { isGpuArray, type GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import type { CommonOf } from "../../api/inference.js";
import { ScalarArgument } from "../../api/launch.js";
import { isFloat, isInteger, type DType } from "../../dtype/dtypes.js";
import { inexactOf, promoteTogether, realOf, workingOf } from "../../dtype/promotion.js";
import { checkFits, fits, isScalar, type Scalar } from "../../dtype/scalars.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { unify } from "../../ir/coerce.js";
import { constant, join, split } from "../../ir/machine.js";
import { isFinite, isNan } from "../../ir/maths/bits.js";
import type { Value } from "../../ir/value.js";
import { bisect } from "../../kernels/bisect.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { sameShape } from "../../layout/shape.js";
import { planFull } from "../arrays/creation.js";
import { take } from "../indexing/take.js";
import { remainder } from "../maths/division.js";
import { argsort } from "../ordering/sorting.js";
import { concatenate } from "../shapes/joining.js";
import { checkCoordinates, gap } from "./samples.js";

export interface InterpOptions {
  /** The result before the first of `xp`; the first of `fp` by default. */
  readonly left?: Scalar;
  /** The result beyond the last of `xp`; the last of `fp` by default. */
  readonly right?: Scalar;
  /** Makes the curve repeat, so that `xp` may be in any order, and `left` and `right` go unused. */
  readonly period?: number;
}

type Settings = { readonly [K in keyof InterpOptions]: ScalarArgument };

interface Curve extends Omit<Settings, "period"> {
  readonly xp: GpuArray;
  readonly fp: GpuArray;
  /** What heights are computed in. */
  readonly dtype: DType;
}

/** A flat stretch stays exactly flat, and an infinite end gives infinity rather than NaN. */
function blend(from: Value, to: Value, share: Value): Value {
  const rise = to.sub(from);
  const weighed = from.mul(share.neg().add(1)).add(to.mul(share));
  return isFinite(rise).select(from.add(rise.mul(share)), from.eq(to).select(from, weighed));
}

const heightAt: Compute<Curve> = ([x], { xp, fp, left, right, dtype }) => {
  const real = realOf(dtype);
  const areWhole = !isFloat(x.dtype) && !isFloat(xp.dtype);
  const against = (i: Value): Value[] =>
    areWhole ? unify(xp.at(i), x) : [xp.at(i).astype(real), x.astype(real)];
  const length = xp.length(0);
  const passed = bisect(constant(0, length.dtype), length, (i) => {
    const [knot, point] = against(i);
    return knot.le(point);
  });
  const ends = [passed.sub(1).max(0), passed.min(length.sub(1))];
  const [[from, point], [to]] = ends.map(against);
  const [low, high] = ends.map((i) => fp.at(i).astype(dtype));
  const ratio = gap(from, point, real).div(gap(from, to, real));
  // Only a knot at −∞ leaves no ratio, and every point is then nearer the next.
  const share = isNan(ratio).select(1, ratio);
  const parts = split(low).map((part, i) => blend(part, split(high)[i], share));
  const inside = point.eq(from).select(low, join(dtype, parts));
  const [first, last] = [left, right].map((edge) => edge?.at().astype(dtype) ?? low);
  const height = point.lt(from).select(first, point.gt(to).select(last, inside));
  return [isNan(x).select(NaN, height)];
};

/** A number as a 0-d array. Beside integers a whole one stays an integer, as `real` might round it. */
function exactly(planner: Planner, x: ScalarArgument, { dtype }: GpuArray, real: DType): GpuArray {
  return planFull(planner, [], x, isInteger(dtype) && fits(x.value, dtype) ? dtype : real);
}

/** The points within one period, and its knots in order, with one more from each neighbouring period. */
function withinPeriod(
  planner: Planner,
  [x, xp, fp]: readonly GpuArray[],
  period: ScalarArgument,
  real: DType,
): GpuArray[] {
  const [points, phases] = [x, xp].map((own) =>
    remainder(own, exactly(planner, period, own, real)).astype(real),
  );
  const order = argsort(phases);
  const [knots, heights] = [phases, fp].map((own) => take(own, order));
  const turn = planFull(planner, [], period, real);
  return [
    points,
    concatenate([knots.slice("-1:").sub(turn), knots, knots.slice(":1").add(turn)]),
    concatenate([heights.slice("-1:"), heights, heights.slice(":1")]),
  ];
}

export const heightsInto = /* @__PURE__ */ asOneStep(
  (planner: Planner, x: GpuArray, curve: Curve, out: GpuArray) =>
    mapInto(planner, heightAt, [x], [out], curve),
);

function planInterp(
  planner: Planner,
  given: GpuArray | ScalarArgument,
  knots: GpuArray,
  heights: GpuArray,
  { period, ...edges }: Settings,
): GpuArray {
  const { operation } = planner;
  if (knots.ndim !== 1 || knots.size === 0 || !sameShape(knots.shape, heights.shape)) {
    throw new ShapeError(
      `${operation}: xp and fp must be vectors of one length, and not empty, but have shapes ` +
        `${show(knots.shape)} and ${show(heights.shape)}.`,
    );
  }
  checkCoordinates(operation, "x", given);
  checkCoordinates(operation, "xp", knots);
  const dtypes = [given, knots, heights].filter(isGpuArray).map((array) => array.dtype);
  const common = inexactOf(promoteTogether(operation, dtypes));
  for (const edge of Object.values(edges)) checkFits(operation, edge.value, common);
  const dtype = workingOf(common);
  const points = isGpuArray(given) ? given : exactly(planner, given, knots, realOf(dtype));
  const arrays = [points, knots, heights];
  const [x, xp, fp] = period ? withinPeriod(planner, arrays, period, realOf(dtype)) : arrays;
  const result = planner.allocate(x.shape, common);
  heightsInto(planner, x, { xp, fp, dtype, ...edges }, result);
  return result;
}

function checkSettings(options: InterpOptions | undefined): Settings {
  const { left, right, period } = checkOptions("interp", options, ["left", "right", "period"]);
  if (period !== undefined) {
    if (Number.isFinite(period) && period !== 0)
      return { period: new ScalarArgument(Math.abs(period)) };
    throw new ArgumentError(`interp: period must be finite and not 0, but is ${show(period)}.`);
  }
  const edges = Object.entries({ left, right }).flatMap(([name, edge]) => {
    if (edge === undefined) return [];
    if (isScalar(edge)) return [[name, new ScalarArgument(edge)] as const];
    throw new ArgumentError(`interp: ${name} must be a scalar, not ${show(edge)}.`);
  });
  return Object.fromEntries(edges);
}

/**
 * The height at each `x` of the straight lines through the points `(xp, fp)`. `xp` must ascend, which
 * is not checked. Integers give float32.
 */
export function interp<X extends GpuArray | number, P extends GpuArray, F extends GpuArray>(
  x: X,
  xp: P,
  fp: F,
  options?: InterpOptions,
): GpuArray<CommonOf<[X, P, F], "inexact">> {
  return run(
    "interp",
    planInterp,
    checkOperand("interp", "x", x),
    checkArray("interp", "xp", xp),
    checkArray("interp", "fp", fp),
    checkSettings(options),
  ) as GpuArray<CommonOf<[X, P, F], "inexact">>;
}
