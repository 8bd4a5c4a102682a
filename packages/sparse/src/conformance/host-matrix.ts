// Sparse matrices on the host, in complex float64, to hold the device's against.
import type { Complex } from "@gpuarray/core";

export interface Entry extends Complex {
  readonly row: number;
  readonly column: number;
}

export interface HostMatrix {
  readonly shape: readonly [rows: number, columns: number];
  /** In the order of their rows. */
  readonly entries: readonly Entry[];
}

/** With no entries, and with or without rows and columns. */
export const EMPTY: readonly HostMatrix[] = [0, 3].flatMap((rows) =>
  [0, 4].map((columns) => ({ shape: [rows, columns], entries: [] })),
);

export const listOf = <T>(length: number, item: (i: number) => T): T[] =>
  Array.from({ length }, (_, i) => item(i));

/** The sum of the terms at each of so many positions. */
export function sumsAt(length: number, terms: Iterable<[position: number, Complex]>): Complex[] {
  const sums = listOf(length, () => ({ re: 0, im: 0 }));
  for (const [position, { re, im }] of terms) {
    sums[position].re += re;
    sums[position].im += im;
  }
  return sums;
}

export const denseOf = ({ shape: [rows, columns], entries }: HostMatrix): Complex[] =>
  sumsAt(
    rows * columns,
    entries.map((entry) => [entry.row * columns + entry.column, entry]),
  );

/** `x` and the result are row-major, with `width` columns. */
export function productOf(
  { shape, entries }: HostMatrix,
  x: readonly Complex[],
  width = 1,
): Complex[] {
  function* terms(): Generator<[number, Complex]> {
    for (const { row, column, re, im } of entries) {
      for (let j = 0; j < width; j++) {
        const b = x[column * width + j];
        yield [row * width + j, { re: re * b.re - im * b.im, im: re * b.im + im * b.re }];
      }
    }
  }
  return sumsAt(shape[0] * width, terms());
}

export function indptrOf({ shape: [rows], entries }: HostMatrix): number[] {
  const indptr = listOf(rows + 1, () => 0);
  for (const { row } of entries) indptr[row + 1]++;
  for (let row = 0; row < rows; row++) indptr[row + 1] += indptr[row];
  return indptr;
}

/** The same entries by row and then by column, with repeats in their first order. */
export const sortedOf = (shape: HostMatrix["shape"], entries: readonly Entry[]): HostMatrix => ({
  shape,
  entries: entries.toSorted((a, b) => a.row - b.row || a.column - b.column),
});
