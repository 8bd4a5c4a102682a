// The folds that find the least or greatest element, and where it is.
import { integerRange, isComplex, isInteger, type DType } from "../dtype/dtypes.js";
import type { Scalar } from "../dtype/scalars.js";
import type { IndexDType } from "../ir/builder.js";
import { isNan } from "../ir/maths/bits.js";
import type { Value } from "../ir/value.js";
import type { Fold } from "./fold.js";
import { variants } from "./variants.js";

export type Extreme = "min" | "max";

/** The value that every other one beats. */
export function worst(extreme: Extreme, dtype: DType): Scalar {
  if (dtype === "bool") return extreme === "min";
  if (isInteger(dtype)) return integerRange(dtype)[extreme === "min" ? 1 : 0];
  const infinity = extreme === "min" ? Infinity : -Infinity;
  return isComplex(dtype) ? { re: infinity, im: infinity } : infinity;
}

export const valueFold = variants((extreme: Extreme): Fold => ({
  map: (values) => values,
  identity: ([dtype]) => [worst(extreme, dtype)],
  combine: ([a], [b]) => [a[extreme](b)],
  finish: (values) => values,
}));

/** Whether element `a` at index `i` wins against `b` at `j`: NaN wins, and the first among equals. */
function wins(extreme: Extreme, [a, i]: Value[], [b, j]: Value[]): Value {
  const isFirst = i.lt(j);
  const byValue = (extreme === "min" ? a.lt(b) : a.gt(b)).or(a.eq(b).and(isFirst));
  return byValue.or(isNan(a).and(isNan(b).not().or(isFirst)));
}

/** Folds elements and their indices into the extreme one and its index. */
export const indexedFold = variants((extreme: Extreme) =>
  variants((dtype: IndexDType): Omit<Fold, "finish"> => ({
    map: ([x, index]) => [x, index.astype(dtype)],
    identity: ([own]) => [worst(extreme, own), worst("min", dtype)],
    combine(a, b) {
      const keepsA = wins(extreme, a, b);
      return a.map((part, i) => keepsA.select(part, b[i]));
    },
  })),
);

/**
 * `Fold.append` for `indexedFold`, where no tie goes to the later element. So an element equal to
 * the identity never gets its index in, and `firstIfNone` must put that right.
 */
export const appendIndexed = variants((extreme: Extreme): Fold["combine"] => (a, b) => {
  const keepsA = (extreme === "min" ? a[0].le(b[0]) : a[0].ge(b[0])).or(isNan(a[0]));
  return a.map((part, i) => keepsA.select(part, b[i]));
});

/** No index got in only if all the elements are equal. */
export const firstIfNone = (index: Value): Value =>
  index.eq(worst("min", index.dtype)).select(0, index);
