// Distances, as folds of two rows. All come from differences: the matmul identity would cancel.
import { isComplex, isInexact, itemSize } from "../../dtype/dtypes.js";
import { unify } from "../../ir/coerce.js";
import { split } from "../../ir/machine.js";
import { sqrt } from "../../ir/maths/roots.js";
import type { Value } from "../../ir/value.js";
import type { Fold } from "../../kernels/fold.js";
import { narrowed, widened } from "../../kernels/reduction.js";

/** `a - b`, up to its sign. Integers are subtracted before they are rounded to float32. */
function difference(first: Value, second: Value): Value {
  const [a, b] = unify(widened(first), widened(second));
  if (isInexact(a.dtype)) return a.sub(b);
  if (itemSize(a.dtype) < 4) return a.astype("float32").sub(b);
  return a
    .max(b)
    .sub(a.min(b))
    .astype(itemSize(a.dtype) === 8 ? "uint64" : "uint32")
    .astype("float32");
}

function squaredMagnitude(x: Value): Value {
  if (!isComplex(x.dtype)) return x.mul(x);
  const [re, im] = split(x);
  return re.mul(re).add(im.mul(im));
}

const sumOf = (
  term: (a: Value, b: Value) => Value,
  finish = (total: Value): Value => total,
): Fold => ({
  map: ([a, b]) => [term(a, b)],
  identity: () => [0],
  combine: ([a], [b]) => [a.add(b)],
  finish: ([total], { dtypes }) => [narrowed(finish(total), dtypes)],
});

export const METRICS = {
  manhattan: sumOf((a, b) => difference(a, b).abs()),
  euclidean: sumOf((a, b) => squaredMagnitude(difference(a, b)), sqrt),
  sqeuclidean: sumOf((a, b) => squaredMagnitude(difference(a, b))),
} as const;

/** The name of a built-in metric. */
export type MetricName = keyof typeof METRICS;
