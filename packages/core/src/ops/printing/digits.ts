// The decimal digits of finite floats. Signs are left to the caller.
import type { FloatDType } from "../../dtype/dtypes.js";
import { ROUNDING } from "../../dtype/rounding.js";

/** The number d.ddd · 10^exponent. Only zero has digits that end in 0. */
export interface Decimal {
  readonly digits: string;
  readonly exponent: number;
}

/**
 * The decimals of `count` digits on either side of `x`, the nearer first. Ties go to the even one,
 * where JavaScript's own rounding would go up.
 */
function neighbours(x: number, count: number): Decimal[] {
  const [mantissa, power] = Math.abs(x).toExponential(100).split("e");
  const exact = mantissa.replace(".", "");
  const below = BigInt(exact.slice(0, count));
  const rest = exact.slice(count);
  const roundsUp = /^50*$/.test(rest) ? below % 2n === 1n : rest >= "5";
  return (roundsUp ? [below + 1n, below] : [below, below + 1n]).map(String).map((digits) => ({
    digits: digits.replace(/(?<=.)0+$/, ""),
    exponent: Number(power) + Math.max(0, digits.length - count),
  }));
}

/** `x` rounded to `count` significant digits. */
export const rounded = (x: number, count: number): Decimal => neighbours(x, count)[0];

/** The fewest digits that tell `x` from every other number of its dtype. */
export function shortest(x: number, dtype: FloatDType): Decimal {
  const isSame = ({ digits, exponent }: Decimal): boolean =>
    ROUNDING[dtype](Number(`0.${digits}e${exponent + 1}`)) === Math.abs(x);
  for (let count = 1; ; count++) {
    const found = neighbours(x, count).find(isSame);
    if (found) return found;
  }
}

/** The digits before and after the point, with no exponent. */
export function positional({ digits, exponent }: Decimal): [whole: string, fraction: string] {
  if (exponent < 0) return ["0", "0".repeat(-exponent - 1) + digits];
  return [digits.slice(0, exponent + 1).padEnd(exponent + 1, "0"), digits.slice(exponent + 1)];
}

/** "e+05" and the like, with at least `width` digits. */
export const exponentText = (exponent: number, width = 2): string =>
  `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(width, "0")}`;
