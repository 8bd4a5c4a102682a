// Checks on the seed, and on the parameters of distributions.
import {
  checkDType,
  integerRange,
  isFloat,
  isInteger,
  type FloatDType,
  type IntegerDType,
} from "../../dtype/dtypes.js";
import { ROUNDING } from "../../dtype/rounding.js";
import { ArgumentError, DTypeError, show } from "../../errors.js";

export function checkFloatDType(operation: string, dtype: unknown = "float32"): FloatDType {
  checkDType(operation, dtype);
  if (isFloat(dtype)) return dtype;
  throw new DTypeError(
    `${operation}: ${dtype} is no float dtype. Use float16, float32 or float64.`,
  );
}

/** A dtype that holds all the results from `least` to `most`. */
export function checkIntegerDType(
  operation: string,
  least: bigint,
  most: bigint,
  dtype: unknown = "int32",
): IntegerDType {
  checkDType(operation, dtype);
  if (!isInteger(dtype))
    throw new DTypeError(
      `${operation}: ${show(dtype)} is no integer dtype. Use astype afterwards.`,
    );
  const [min, max] = integerRange(dtype);
  if (least >= min && most <= max) return dtype;
  throw new DTypeError(
    `${operation}: ${least} to ${most} do not all fit in ${dtype}. Choose another dtype.`,
  );
}

/** `value` rounded to `dtype`. */
export function checkFinite(
  operation: string,
  name: string,
  value: unknown,
  dtype: FloatDType,
): number {
  const rounded = typeof value === "number" ? ROUNDING[dtype](value) : NaN;
  if (Number.isFinite(rounded)) return rounded;
  throw new ArgumentError(
    `${operation}: ${name} must be a number that is finite in ${dtype}, not ${show(value)}.`,
  );
}

/** A finite parameter that cannot be negative. */
export function checkSize(
  operation: string,
  name: string,
  value: unknown,
  dtype: FloatDType,
  bound: "at least" | "above" = "at least",
): number {
  checkFinite(operation, name, value, dtype);
  const size = value as number;
  // -0 becomes 0.
  if (bound === "above" ? size > 0 : size >= 0) return size + 0;
  throw new ArgumentError(`${operation}: ${name} must be ${bound} 0, not ${size}.`);
}

export function checkUpTo(operation: string, name: string, value: unknown, most: number): number {
  if (typeof value === "number" && value >= 0 && value <= most) return value;
  throw new ArgumentError(`${operation}: ${name} must be from 0 to ${most}, not ${show(value)}.`);
}

export function checkWhole(operation: string, name: string, value: unknown): bigint {
  if (typeof value === "bigint" || Number.isInteger(value)) return BigInt(value as number | bigint);
  throw new ArgumentError(`${operation}: ${name} must be an integer, not ${show(value)}.`);
}

export function checkSeed(given: unknown): bigint {
  if (given === undefined) return crypto.getRandomValues(new BigUint64Array(1))[0];
  const seed = checkWhole("random", "seed", given);
  if (seed === BigInt.asUintN(64, seed)) return seed;
  throw new ArgumentError(`random: seed must be from 0 to 2^64 - 1, not ${show(given)}.`);
}
