// Exact sums, and how far a device's may be from them.
import type { DType, Shape } from "../index.js";
import type { Tolerance } from "./comparison.js";
import { HostArray } from "./host-array.js";
import { epsilonOf, isInexact, magnitude, plus, type Element } from "./numbers.js";

export interface Bounded extends Tolerance {
  readonly exact: HostArray;
}

/**
 * The sums of some terms. In any order, n terms that each took a few roundings are out by less than
 * (n + 4) · ε times the sum of their magnitudes. float16 accumulates in float32, then rounds once.
 */
export function sumsOf(
  dtype: DType,
  shape: Shape,
  terms: (...coordinates: number[]) => Element[],
): Bounded {
  const zero = isInexact(dtype) ? 0 : 0n;
  const bounds: number[] = [];
  const exact = HostArray.from(dtype, shape, (...at) => {
    const own = terms(...at);
    bounds.push((own.length + 4) * own.reduce<number>((sum, term) => sum + magnitude(term), 0));
    return own.reduce(plus, zero);
  });
  if (!isInexact(dtype)) return { exact };
  const epsilon = epsilonOf(dtype === "float16" ? "float32" : dtype);
  return {
    exact,
    ulps: 0.5,
    absolute: new HostArray(
      dtype,
      shape,
      bounds.map((bound) => bound * epsilon),
    ),
  };
}

/** An element that `plus` and `times` treat exactly. */
export const exactly = (x: Element, dtype: DType): Element =>
  isInexact(dtype) ? x : BigInt(x as number | bigint | boolean);
