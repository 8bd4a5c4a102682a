import { DTypeError, show } from "../errors.js";
import { integerRange, isComplex, isInteger, type DType } from "./dtypes.js";
import { complexOf } from "./promotion.js";

/** A complex number on the host. */
export interface Complex {
  readonly re: number;
  readonly im: number;
}

/** A JavaScript value that can stand for an element. It takes the dtype of the array beside it. */
export type Scalar = number | bigint | boolean | Complex;

export function isScalar(value: unknown): value is Scalar {
  if (typeof value !== "object") {
    return typeof value === "number" || typeof value === "boolean" || typeof value === "bigint";
  }
  const parts = value as Partial<Complex> | null;
  return typeof parts?.re === "number" && typeof parts.im === "number";
}

/** The dtype of a scalar that has no array to take one from. */
export function defaultDType(value: Scalar): DType {
  if (typeof value === "object") return "complex64";
  return typeof value === "boolean" ? "bool" : typeof value === "bigint" ? "int64" : "float32";
}

/** The dtype of a scalar beside an array: the array's, unless that is of too low a kind. */
export function dtypeBeside(value: Scalar, dtype: DType): DType {
  if (typeof value === "object") return complexOf(dtype);
  return dtype === "bool" ? defaultDType(value) : dtype;
}

/** Whether `value` converts to `dtype` with nothing worse than rounding. */
export function fits(value: Scalar, dtype: DType): boolean {
  if (typeof value === "object") return isComplex(dtype);
  if (typeof value === "boolean") return true;
  if (dtype === "bool") return Number(value) === 0 || Number(value) === 1;
  if (!isInteger(dtype)) return true;
  const [min, max] = integerRange(dtype);
  return (typeof value === "bigint" || Number.isInteger(value)) && value >= min && value <= max;
}

export function checkFits(operation: string, value: Scalar, dtype: DType): void {
  if (!fits(value, dtype)) {
    throw new DTypeError(
      `${operation}: ${show(value)} does not fit in ${dtype}. ` +
        `Choose another dtype, or convert the array with astype.`,
    );
  }
}

/** Whether a scalar is the real number `target`. */
export const equals = (value: Scalar, target: number): boolean =>
  typeof value === "object" ? value.re === target && value.im === 0 : Number(value) === target;

/** Where the range of some integer dtype starts or ends, with 0 and 1 set apart. */
const BOUNDS = [
  ...[63, 31, 15, 7].map((bits) => -(2 ** bits)),
  ...[0, 1, 2],
  ...[7, 8, 15, 16, 31, 32, 63, 64].map((bits) => 2 ** bits),
];

/**
 * A number that two scalars share only if they have one type, fit the same dtypes, and agree on
 * being zero and on being one. Launch plans are keyed by it, and so may depend on nothing else.
 */
export function scalarClass(value: Scalar): number {
  if (typeof value === "object") return equals(value, 0) ? -1 : equals(value, 1) ? -2 : -3;
  if (typeof value === "boolean") return value ? -4 : -5;
  if (typeof value === "number" && !Number.isInteger(value)) return -6;
  let bracket = 0;
  while (bracket < BOUNDS.length && value >= BOUNDS[bracket]) bracket++;
  return 2 * bracket + (typeof value === "bigint" ? 1 : 0);
}

/** The nearest number, or for a bigint one that also rounds correctly to narrower floats. */
export function toNumber(value: number | bigint | boolean, dtype: DType): number {
  if (typeof value !== "bigint" || dtype === "float64" || dtype === "complex128") {
    return Number(value);
  }
  const magnitude = value < 0n ? -value : value;
  const dropped = BigInt(Math.max(0, magnitude.toString(2).length - 53));
  const kept = magnitude >> dropped;
  // Rounding to odd keeps the information that a second rounding needs.
  const odd = kept << dropped === magnitude ? kept : kept | 1n;
  return Number(odd << dropped) * (value < 0n ? -1 : 1);
}
