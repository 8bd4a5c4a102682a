// The demo's answers once more, in plain float64 loops that share nothing with the library.
import { PIXELS, rowOf, SIDE, type Digits } from "./digits.js";

/** Where each line of a picture starts. The middle ones come first, since they differ most. */
const LINES = Int32Array.from({ length: SIDE }, (_, line) => line * SIDE).sort(
  (a, b) => Math.abs(a - PIXELS / 2) - Math.abs(b - PIXELS / 2),
);

/** The squared distance between two rows, or something above `limit` once it is sure to pass that. */
function squaredDistance(a: Float32Array, b: Float32Array, limit = Infinity): number {
  let sum = 0;
  for (let line = 0; line < SIDE && sum <= limit; line++) {
    for (let p = LINES[line], stop = p + SIDE; p < stop; p++) {
      const gap = a[p] - b[p];
      sum += gap * gap;
    }
  }
  return sum;
}

const rowsOf = (digits: Digits): Float32Array[] =>
  Array.from(digits.labels, (_, i) => rowOf(digits, i));

export function nearestNeighbours(queries: Digits, known: Digits): number[] {
  const rows = rowsOf(queries);
  const [best, least] = [rows.map(() => 0), new Float64Array(rows.length).fill(Infinity)];
  // The queries stay in the cache, so they are the inner loop.
  for (const [i, row] of rowsOf(known).entries()) {
    for (let q = 0; q < rows.length; q++) {
      const distance = squaredDistance(rows[q], row, least[q]);
      if (distance < least[q]) [best[q], least[q]] = [i, distance];
    }
  }
  return best;
}

export function transportCost(
  source: Digits,
  target: Digits,
  epsilon: number,
  steps: number,
): number {
  const targets = rowsOf(target);
  const cost = rowsOf(source).map((row) =>
    Float64Array.from(targets, (other) => squaredDistance(row, other)),
  );
  const kernel = cost.map((row) => row.map((value) => Math.exp(-value / epsilon)));
  const [m, n] = [cost.length, targets.length];
  const [u, v] = [new Float64Array(m), new Float64Array(n).fill(1)];
  for (let step = 0; step < steps; step++) {
    const columnSums = new Float64Array(n);
    for (const [i, row] of kernel.entries()) {
      let rowSum = 0;
      for (let j = 0; j < n; j++) rowSum += row[j] * v[j];
      u[i] = 1 / m / rowSum;
      for (let j = 0; j < n; j++) columnSums[j] += row[j] * u[i];
    }
    for (let j = 0; j < n; j++) v[j] = 1 / n / columnSums[j];
  }
  return cost.reduce(
    (total, row, i) =>
      total + row.reduce((sum, value, j) => sum + u[i] * kernel[i][j] * v[j] * value, 0),
    0,
  );
}

/** Solves a symmetric positive definite band system by elimination, which needs no pivoting. */
export function solveBanded(band: Float32Array, width: number, b: Float32Array): Float64Array {
  const n = b.length;
  const [ab, x] = [Float64Array.from(band), Float64Array.from(b)];
  const at = (i: number, j: number): number => (width + i - j) * n + j;
  for (let k = 0; k < n; k++) {
    const last = Math.min(n - 1, k + width);
    for (let i = k + 1; i <= last; i++) {
      const factor = ab[at(i, k)] / ab[at(k, k)];
      for (let j = k + 1; j <= last; j++) ab[at(i, j)] -= factor * ab[at(k, j)];
      x[i] -= factor * x[k];
    }
  }
  for (let i = n - 1; i >= 0; i--) {
    for (let j = i + 1; j <= Math.min(n - 1, i + width); j++) x[i] -= ab[at(i, j)] * x[j];
    x[i] /= ab[at(i, i)];
  }
  return x;
}
