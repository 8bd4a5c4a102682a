// Bins of one width: their edges, and a shortcut to the bin of a value.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { Positions, ScalarArgument } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import { ArgumentError, show } from "../../errors.js";
import { choose } from "../../ir/group.js";
import { constant, raw } from "../../ir/machine.js";
import { byPrecision, isFinite } from "../../ir/maths/bits.js";
import { asIndex } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import type { Fold } from "../../kernels/fold.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { checkReduce, planReduction } from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { contiguous } from "../../layout/strides.js";
import { inPairs, singleBlend } from "../arrays/ranges.js";
import { edgeDTypeFor } from "./edges.js";

export type Range = readonly [lowest: number, highest: number];

/** The two ends of a range, each as the sum of two numbers of the edges' dtype. */
export function endsOf(operation: string, x: GpuArray, range: Range): ScalarArgument[] {
  const isPair = Array.isArray(range) && range.length === 2 && range.every(Number.isFinite);
  if (!isPair || range[0] > range[1]) {
    throw new ArgumentError(
      `${operation}: a range must be two finite numbers, the lower first, not ${show(range)}.`,
    );
  }
  const [low, high] = range[0] < range[1] ? range : [range[0] - 0.5, range[1] + 0.5];
  const ends = x.dtype === "float64" ? [low, 0, high, 0] : inPairs(operation, [low, high]);
  return ends.map((part) => new ScalarArgument(part));
}

/** The range of the finite elements. As in NumPy, that of none is 0 to 1, and of equal ones 1 wide. */
const rangeFold = variants((dtype: DType): Fold => ({
  map([element]) {
    const x = element.astype(dtype);
    return [isFinite(x).select(x, Infinity), isFinite(x).select(x, -Infinity)];
  },
  identity: () => [Infinity, -Infinity],
  combine: ([a, b], [c, d]) => [a.min(c), b.max(d)],
  finish([low, high]) {
    const middle = low.eq(high).select(low, constant(0.5, dtype));
    return choose(low.lt(high), [low, high], [middle.sub(0.5), middle.add(0.5)]);
  },
}));

/** Halves keep the width of any range finite. */
function doubleBlend([i, count, low, , high]: Value[]): Value {
  const [start, stop] = [low, high].map((end) => end.astype("float64").mul(0.5));
  return i.astype("float64").mul(stop.sub(start).div(count)).add(start).mul(2);
}

const evenEdge: Compute<{ count: number; dtype: DType }> = ([i, ...ends], { count, dtype }) => {
  const line = [i, count, ...ends];
  const edge = dtype === "float64" ? doubleBlend(line) : singleBlend(line).high;
  const [low, high] = [ends[0].astype(dtype), ends[2].astype(dtype)];
  return [i.eq(0).select(low, i.eq(count).select(high, edge))];
};

/** The edges of `count` bins between `ends`, or by default over the finite elements of `x`. */
export function evenEdges(
  planner: Planner,
  x: GpuArray,
  count: number,
  ends?: readonly ScalarArgument[],
): GpuArray {
  const dtype = edgeDTypeFor(x);
  const edges = planner.allocate([count + 1], dtype);
  const inputs =
    ends ??
    planReduction(planner, rangeFold(dtype), [x], checkReduce(planner.operation, {})).flatMap(
      (end) => [end, new ScalarArgument(0)],
    );
  mapInto(planner, evenEdge, [new Positions(contiguous(edges.shape)), ...inputs], [edges], {
    count,
    dtype,
  });
  return edges;
}

/**
 * The first and last bins that a value from `low` to `high` could be in. They are the same unless
 * it is so near an edge that rounding, there or here, could put it on either side. Only
 * then may they lie beyond the ends.
 */
export function candidatesAmong(low: Value, high: Value, count: Value): (x: Value) => Value[] {
  const [width, bins] = [high.sub(low), count.astype(low.dtype)];
  const perUnit = bins.div(width);
  const reach = low.abs().max(high.abs()).mul(perUnit).add(bins);
  const error = reach.mul(8 * byPrecision(low, 2 ** -23, 2 ** -52));
  // Unless this holds, something may overflow, and every bin is a candidate.
  const isTame = width
    .gt(2 ** -60)
    .and(width.lt(2 ** 60))
    .and(error.lt(bins.mul(0.5)));
  const [origin, scale, margin] = [
    isTame.select(low, 0),
    isTame.select(perUnit, 0),
    isTame.select(error, bins.mul(1.5)),
  ];
  // These are sure to fit, so they can go without the checks of a conversion.
  const whole = (y: Value): Value =>
    count.dtype === "int32" ? raw("cast", "int32", y) : y.astype(count.dtype);
  return (x) => {
    const place = x.sub(origin).mul(scale);
    return [place.sub(margin), place.add(margin)].map((y) => asIndex(whole(y), count));
  };
}
