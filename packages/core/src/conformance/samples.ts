// Inputs that reach the edges of a dtype as well as its middle.
import type { DType } from "../index.js";
import { HostArray, range } from "./host-array.js";
import {
  bitsOf,
  epsilonOf,
  isComplex,
  isInexact,
  leastNormalOf,
  rangeOf,
  roundTo,
  stored,
  type Element,
} from "./numbers.js";
import type { Trial } from "./trial.js";

/** Zeros, ones, the ends of the range, and for floats NaN and the infinities. */
export function edgesOf(dtype: DType): Element[] {
  if (dtype === "bool") return [false, true];
  if (isComplex(dtype)) return [0, 1, -2].flatMap((re) => [0, 1, -0.5].map((im) => ({ re, im })));
  if (!isInexact(dtype)) {
    const [min, max] = rangeOf(dtype);
    const widths = [bitsOf(dtype) - 1, bitsOf(dtype), 31, 32, 33].map(BigInt);
    return [0n, 1n, -1n, 2n, 3n, -7n, min, min + 1n, max, max - 1n, ...widths].map((x) =>
      stored(x, dtype),
    );
  }
  const largest = (2 / leastNormalOf(dtype)) * (2 - epsilonOf(dtype));
  const positive = [0, 0.5, 1, 2, 2.5, 3, leastNormalOf(dtype), largest, Infinity];
  return [NaN, ...positive, ...positive.map((x) => -x)];
}

/** A float of either sign whose exponent is spread evenly between two powers of two. */
export const scattered = (
  { random }: Trial,
  dtype: DType,
  lowest: number,
  highest: number,
): number => roundTo(random.pick([-1, 1]) * 2 ** random.uniform(lowest, highest), dtype);

/** The edges, and then random elements. */
export const samplesOf = (t: Trial, dtype: DType, count = 200): HostArray =>
  HostArray.vector(dtype, [...edgesOf(dtype), ...range(count).map(() => t.random.element(dtype))]);

/** Every pair of edges, and then random pairs. */
export function pairsOf(t: Trial, dtype: DType, count = 500): [HostArray, HostArray] {
  const edges = edgesOf(dtype);
  const side = (first: Element[]): HostArray =>
    HostArray.vector(dtype, [...first, ...range(count).map(() => t.random.element(dtype))]);
  return [side(edges.flatMap((a) => edges.map(() => a))), side(edges.flatMap(() => edges))];
}
