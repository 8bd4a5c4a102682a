// Every dtype's order, as the order of unsigned integers. Comparing bits also keeps NaN and
// subnormals in their places on devices whose float comparisons would not.
import { isComplex, isFloat, isInexact, itemSize, kindOf, type DType } from "../dtype/dtypes.js";
import { realOf } from "../dtype/promotion.js";
import { choose } from "../ir/group.js";
import { constant, join, split } from "../ir/machine.js";
import { bitsOfFloat, floatOfBits, isNan, signBit } from "../ir/maths/bits.js";
import type { Value } from "../ir/value.js";

export type Direction = "ascending" | "descending";

/** Whether one record goes strictly before another. None may go after one of all ones. */
export type Precedes = (a: readonly Value[], b: readonly Value[]) => Value;

/** A code as a key, so that codes which tie are equal. All ones stay as they are. */
export type KeyOf = (code: Value) => Value;

/** One order, for sorts that compare and for those that take digits. */
export interface KeyOrder {
  readonly precedes: Precedes;
  readonly keyOf: KeyOf;
}

/** The dtypes of the fields of `sortKey`. */
export function keyDTypes(dtype: DType): DType[] {
  const count = isComplex(dtype) ? 2 : 1;
  return Array<DType>(count).fill(itemSize(dtype) / count > 4 ? "uint64" : "uint32");
}

/** How many low bits of each field of `sortKey` can be set. */
export const keyBits = (dtype: DType): number =>
  8 * itemSize(isInexact(dtype) ? keyDTypes(dtype)[0] : dtype);

/** The key of 0, in ascending order. */
const keyOfZero = (dtype: DType): bigint =>
  isFloat(dtype) || kindOf(dtype) === "signed" ? 1n << BigInt(keyBits(dtype) - 1) : 0n;

/** Turns an ascending key into one for a direction, and back. */
const facing = (direction: Direction, key: Value, dtype: DType): Value =>
  direction === "ascending" ? key : key.xor((1n << BigInt(keyBits(dtype))) - 1n);

/** The key of anything real but NaN. Both zeros have one key. */
function realKey(x: Value, direction: Direction): Value {
  const zero = keyOfZero(x.dtype);
  const key = isFloat(x.dtype)
    ? signBit(x).select(bitsOfFloat(x).neg(), bitsOfFloat(x).or(zero))
    : x.astype(keyDTypes(x.dtype)[0]).add(zero);
  return facing(direction, key, x.dtype);
}

/** A real element with this `sortKey`. A float16 is given as a float32. */
export function fromSortKey(given: Value, dtype: DType, direction: Direction = "ascending"): Value {
  const [zero, key] = [keyOfZero(dtype), facing(direction, given, dtype)];
  if (!isFloat(dtype)) return key.sub(zero).astype(dtype);
  // NaN has one key in both directions.
  const own = direction === "ascending" ? key : key.eq(0).select(given, key);
  return floatOfBits(own.ge(zero).select(own.xor(zero), own.neg()));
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

/** As `fromSortKey`, from the two fields of a complex number's key. */
export function fromComplexKey(key: readonly Value[], dtype: DType, direction: Direction): Value {
  const last = constant(0, key[0].dtype).not();
  const parts = choose(key[0].eq(last.sub(1)), [key[1], last], key.slice(0, 2));
  return join(
    dtype,
    parts.map((part) => fromSortKey(part, realOf(dtype), direction)),
  );
}

/** Whether `a` is less than `b` in the first field where they differ. */
export function precedes([a, ...restA]: readonly Value[], [b, ...restB]: readonly Value[]): Value {
  return restA.length === 0 ? a.lt(b) : a.lt(b).or(a.eq(b).and(precedes(restA, restB)));
}

/** Whether two elements of one dtype are equal, even if they are subnormal. NaN equals nothing. */
export function areEqual(a: Value, b: Value): Value {
  const [keyA, keyB] = [a, b].map((x) => sortKey(x, "ascending"));
  return keyA.reduce((all, field, i) => all.and(field.eq(keyB[i])), isNan(a).not());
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
  if (!isFloat(dtype)) return fromSortKey(code, dtype, direction);
  const { sign, fraction } = marksOf(code.dtype);
  const key = code.add(fraction);
  const bits = key
    .ge(sign)
    .select(key.xor(sign), key.not())
    .xor(direction === "ascending" ? 0 : sign);
  return floatOfBits(bits);
}

export const PLAIN_ORDER: KeyOrder = { precedes, keyOf: (code) => code };

/** The codes of the later of the two zeros, and of the last float before the NaNs. */
function landmarksOf(code: Value): [zero: bigint, infinity: bigint] {
  const { sign, fraction } = marksOf(code.dtype);
  return [sign - fraction, 2n * (sign - fraction) - 1n];
}

/** The two zeros tie, and so do all NaNs. */
const FLOAT_ORDER: KeyOrder = {
  precedes([a], [b]) {
    const [zero, infinity] = landmarksOf(a);
    return a.lt(b.eq(zero).select(zero - 1n, b)).and(a.le(infinity));
  },
  keyOf(code) {
    const [zero, infinity] = landmarksOf(code);
    const key = code.eq(zero).select(zero - 1n, code);
    return code.gt(infinity).select(constant(0, code.dtype).not(), key);
  },
};

/** The order of the codes of a dtype. */
export const codeOrder = (dtype: DType): KeyOrder => (isFloat(dtype) ? FLOAT_ORDER : PLAIN_ORDER);
