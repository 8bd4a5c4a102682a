// Every dtype's order, as the order of unsigned integers. Comparing bits also keeps NaN and
// subnormals in their places on devices whose float comparisons would not.
import { isComplex, isFloat, itemSize, kindOf, type DType } from "../dtype/dtypes.js";
import { choose } from "../ir/group.js";
import { constant, split } from "../ir/machine.js";
import { bitsOfFloat, floatOfBits, isNan, signBit } from "../ir/maths/bits.js";
import type { Value } from "../ir/value.js";

export type Direction = "ascending" | "descending";

/** The dtypes of the fields of `sortKey`. */
export function keyDTypes(dtype: DType): DType[] {
  const count = isComplex(dtype) ? 2 : 1;
  return Array<DType>(count).fill(itemSize(dtype) / count > 4 ? "uint64" : "uint32");
}

/** The key of anything real but NaN. Both zeros have one key. */
function realKey(x: Value, direction: Direction): Value {
  const [dtype] = keyDTypes(x.dtype);
  const sign = constant(1n << BigInt(8 * itemSize(dtype) - 1), dtype);
  const key = isFloat(x.dtype)
    ? signBit(x).select(bitsOfFloat(x).neg(), bitsOfFloat(x).or(sign))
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

/** The order of records that are a `sortKey` and then an index. */
export const byLeadingFields = (a: readonly Value[], b: readonly Value[]): Value =>
  precedes(a.slice(0, -1), b);

/** The top bit of a code, and the bits of a float's fraction, which also count its negative NaNs. */
function marksOf(code: DType): { sign: bigint; fraction: bigint } {
  const [bits, digits] = code === "uint64" ? [64n, 52n] : [32n, 23n];
  return { sign: 1n << (bits - 1n), fraction: (1n << digits) - 1n };
}

/** Like the `sortKey` of a real element, but it loses nothing: zeros and NaNs keep their bits. */
export function sortCode(x: Value, direction: Direction): Value {
  if (!isFloat(x.dtype)) return realKey(x, direction);
  const { sign, fraction } = marksOf(keyDTypes(x.dtype)[0]);
  const bits = bitsOfFloat(x).xor(direction === "ascending" ? 0 : sign);
  // Negative NaNs would come first, and wrap round to the end.
  return bits.ge(sign).select(bits.not(), bits.or(sign)).sub(fraction);
}

export function fromSortCode(code: Value, dtype: DType, direction: Direction): Value {
  const { sign, fraction } = marksOf(code.dtype);
  if (!isFloat(dtype)) {
    const key = direction === "ascending" ? code : code.not();
    return key.xor(kindOf(dtype) === "signed" ? sign : 0).astype(dtype);
  }
  const key = code.add(fraction);
  const bits = key
    .ge(sign)
    .select(key.xor(sign), key.not())
    .xor(direction === "ascending" ? 0 : sign);
  return floatOfBits(bits);
}

/** The two zeros tie, and so do all NaNs. */
function byFloatCode([a]: readonly Value[], [b]: readonly Value[]): Value {
  const { sign, fraction } = marksOf(a.dtype);
  const [zero, infinity] = [sign - fraction, 2n * (sign - fraction) - 1n];
  return a.lt(b.eq(zero).select(zero - 1n, b)).and(a.le(infinity));
}

/** The order of the codes of a dtype. */
export const codeOrder = (dtype: DType): typeof precedes =>
  isFloat(dtype) ? byFloatCode : precedes;
