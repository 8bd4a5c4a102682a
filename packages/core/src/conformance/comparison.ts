import type { DType } from "../index.js";
import type { HostArray } from "./host-array.js";
import {
  bitsOf,
  isInexact,
  leastNormalOf,
  magnitude,
  roundTo,
  stored,
  toComplex,
  ulpOf,
  type Element,
} from "./numbers.js";

/** How far a float may be from the exact result. With none, it must be that result, rounded. */
export interface Tolerance {
  /** In units of the last place of the exact result, or of a complex one's magnitude. */
  readonly ulps?: number;
  /** A further allowance, for all elements or for each. */
  readonly absolute?: number | HostArray<number>;
  /** Whether 0 and -0 differ. */
  readonly signedZeros?: boolean;
}

export interface Allowance extends Omit<Tolerance, "absolute"> {
  readonly absolute: number;
  readonly flushesSubnormals: boolean;
}

function partMatches(
  actual: number,
  exact: number,
  scale: number,
  dtype: DType,
  allowance: Allowance,
): boolean {
  const rounded = roundTo(exact, dtype);
  if (Object.is(actual, rounded)) return true;
  if (actual === rounded) return !allowance.signedZeros;
  const { ulps = 0, absolute, flushesSubnormals } = allowance;
  if (
    flushesSubnormals &&
    bitsOf(dtype) === 32 &&
    actual === 0 &&
    Math.abs(exact) < leastNormalOf(dtype)
  )
    return true;
  if (!Number.isFinite(exact)) return false;
  const slack = ulps * ulpOf(Number.isFinite(scale) ? scale : exact, dtype) + absolute;
  if (Number.isFinite(actual)) return slack > 0 && Math.abs(actual - exact) <= slack;
  return actual === roundTo(exact + Math.sign(exact) * slack, dtype);
}

export function matches(
  actual: Element,
  exact: Element,
  dtype: DType,
  allowance: Allowance,
): boolean {
  if (!isInexact(dtype)) return actual === stored(exact, dtype);
  const [got, wanted] = [toComplex(actual), toComplex(exact)];
  return (["re", "im"] as const).every((part) =>
    partMatches(got[part], wanted[part], magnitude(exact), dtype, allowance),
  );
}
