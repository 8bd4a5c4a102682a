// Polynomials are derived here, on the host, so that no formula rests on a table of magic numbers.
import { range } from "../../layout/shape.js";

export const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/**
 * The coefficients, lowest first, of the polynomial that meets `f` at `count` Chebyshev points of
 * an interval. It is within a bit or two of the best polynomial of its degree.
 */
export function interpolant(
  f: (x: number) => number,
  [low, high]: readonly [number, number],
  count: number,
): number[] {
  const nodes = range(count).map(
    (i) => (low + high + (high - low) * Math.cos((Math.PI * (i + 0.5)) / count)) / 2,
  );
  const differences = nodes.map(f);
  for (let order = 1; order < count; order++) {
    for (let i = count - 1; i >= order; i--) {
      differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
  // Multiplies out Newton's form.
  return differences.reduceRight<number[]>(
    (sum, difference, i) => [difference, ...sum].map((c, k) => c - nodes[i] * (sum.at(k) ?? 0)),
    [],
  );
}
