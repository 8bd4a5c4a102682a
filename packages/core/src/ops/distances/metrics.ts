// Distances, as folds of two rows. They come from differences: the matmul identity would cancel.
import { realOf } from "../../dtype/promotion.js";
import type { IndexDType } from "../../ir/builder.js";
import { isFinite } from "../../ir/maths/bits.js";
import { geometricMean, length } from "../../ir/maths/roots.js";
import type { Value } from "../../ir/value.js";
import type { Fold } from "../../kernels/fold.js";
import { widened } from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { isfinite } from "../elementwise/classification.js";
import {
  difference,
  floating,
  floatingDType,
  floatingReals,
  squaredMagnitude,
} from "../reductions/magnitudes.js";
import { sumFold } from "../reductions/sums.js";

/** Sums each of some terms over the rows, and makes one result of the sums. */
const sumsOf = (
  terms: (a: Value, b: Value) => Value[],
  finish: (sums: Value[], count: Value) => Value = ([sum]) => sum,
): Fold => ({
  map: ([a, b]) => terms(a, b),
  identity: (dtypes) => dtypes.map(() => 0),
  combine: (a, b) => a.map((sum, i) => sum.add(b[i])),
  finish: (sums, { count }) => [finish(sums, count)],
  narrows: true,
});

const gap = (a: Value, b: Value): Value[] => [difference(a, b).abs()];

const squaredGap = (a: Value, b: Value): Value[] => [squaredMagnitude(difference(a, b))];

function products(a: Value, b: Value): Value[] {
  const [x, y] = floatingReals("a metric of products", a, b);
  return [x.mul(y), x.mul(x), y.mul(y)];
}

/** A sum of squares that is zero or out of range leaves the angle unknown. */
function cosineOf([xy, xx, yy]: Value[]): Value {
  const leastNormal = xy.dtype === "float64" ? 2 ** -1022 : 2 ** -126;
  const isKnown = xx
    .min(yy)
    .ge(leastNormal)
    .and(isFinite(xx.max(yy)));
  return isKnown.select(xy.div(geometricMean(xx, yy)).max(-1).min(1), NaN);
}

/** Jaccard's distance has no meaning for a negative weight. */
function greaterWeight(a: Value, b: Value): Value {
  const [x, y] = floatingReals("jaccard", a, b).map((weight) => weight.lt(0).select(NaN, weight));
  return x.max(y);
}

/** The metrics that have no settings. */
export const METRICS = {
  manhattan: sumsOf(gap),
  euclidean: sumsOf(squaredGap, ([sum]) => length(sum)),
  sqeuclidean: sumsOf(squaredGap),
  chebyshev: { ...sumsOf(gap), combine: ([a], [b]) => [a.max(b)] },
  dot: sumsOf((a, b) => products(a, b).slice(0, 1)),
  cosineSimilarity: sumsOf(products, cosineOf),
  cosine: sumsOf(products, (sums) => cosineOf(sums).neg().add(1)),
  hamming: sumsOf(
    (a, b) => [
      widened(a)
        .ne(widened(b))
        .astype(realOf(floatingDType(a, b))),
    ],
    ([unequal], count) => unequal.div(count),
  ),
  // 1 - Σmin / Σmax is Σ|a - b| / Σmax, which does not cancel.
  jaccard: sumsOf(
    (a, b) => [...gap(a, b), greaterWeight(a, b)],
    ([apart, either]) => either.eq(0).select(0, apart.div(either)),
  ),
} as const satisfies Record<string, Fold>;

/** The metrics that are greater for rows that are more alike. */
export const SIMILARITIES: readonly Fold[] = [METRICS.dot, METRICS.cosineSimilarity];

/** Takes `eps` as a third input. */
export const unequalCountFold = variants((dtype: IndexDType): Fold => ({
  ...sumFold(dtype),
  map([a, b, eps]) {
    const [x, y] = floating(a, b);
    const isWithin = difference(a, b).abs().le(x.abs().max(y.abs()).max(1).mul(eps));
    const areFinite = isfinite(x).and(isfinite(y));
    return [areFinite.select(isWithin, x.eq(y)).not().astype(dtype)];
  },
}));
