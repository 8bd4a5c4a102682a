// Every dtype's order, as the order of unsigned integers. Comparing bits also keeps NaN and
// subnormals in their places on devices whose float comparisons would not.
import { isComplex, isFloat, itemSize, kindOf, type DType } from "../dtype/dtypes.js";
import { choose } from "../ir/group.js";
import { constant, raw, split } from "../ir/machine.js";
import { isNan, signBit, topWord } from "../ir/maths/bits.js";
import type { Value } from "../ir/value.js";

export type Direction = "ascending" | "descending";

/** The dtypes of the fields of `sortKey`. */
export function keyDTypes(dtype: DType): DType[] {
  const count = isComplex(dtype) ? 2 : 1;
  return Array<DType>(count).fill(itemSize(dtype) / count > 4 ? "uint64" : "uint32");
}

/** A float32 or float64 as an unsigned integer of its size. */
export function bitsOf(x: Value): Value {
  if (x.dtype !== "float64") return topWord(x);
  return topWord(x)
    .astype("uint64")
    .shl(32)
    .or(raw("lowWord", "uint32", x));
}

/** The key of anything real but NaN. Both zeros have one key. */
function realKey(x: Value, direction: Direction): Value {
  const [dtype] = keyDTypes(x.dtype);
  const sign = constant(1n << BigInt(8 * itemSize(dtype) - 1), dtype);
  const key = isFloat(x.dtype)
    ? signBit(x).select(bitsOf(x).neg(), bitsOf(x).or(sign))
    : x.astype(dtype).xor(kindOf(x.dtype) === "signed" ? sign : 0);
  return direction === "ascending" ? key : key.not();
}

/**
 * Fields that `precedes` orders as NumPy sorts the elements. NaN comes last in either direction;
 * complex numbers end with those whose imaginary part is NaN, then real part, then both.
 */
export function sortKey(x: Value, direction: Direction): Value[] {
  const last = constant(0, keyDTypes(x.dtype)[0]).not();
  if (!isComplex(x.dtype)) return [isNan(x).select(last, realKey(x, direction))];
  const [re, im] = split(x);
  const [[reKey], [imKey]] = [sortKey(re, direction), sortKey(im, direction)];
  const ifReIsNumber = choose(isNan(im), [last.sub(1), reKey], [reKey, imKey]);
  return choose(isNan(re), [last, imKey], ifReIsNumber);
}

/** Whether `a` is less than `b` in the first field where they differ. */
export function precedes([a, ...restA]: readonly Value[], [b, ...restB]: readonly Value[]): Value {
  return restA.length === 0 ? a.lt(b) : a.lt(b).or(a.eq(b).and(precedes(restA, restB)));
}
