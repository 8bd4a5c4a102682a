// Matrices as the bytes of an output file, a few rows at a time.
import type { Shape } from "@gpuarray/core";
import { header } from "@gpuarray/npy";
import { stringify } from "csv-stringify/sync";
import { extname } from "node:path";
import { UsageError } from "../errors.js";

const ARRAYS = { int32: Int32Array, float32: Float32Array, float64: Float64Array };

export interface Matrix {
  readonly dtype: keyof typeof ARRAYS | "int64";
  readonly shape: Shape;
}

/** Whole rows of a matrix, in row-major order. */
export type Rows = Float32Array | Float64Array;

export interface Format {
  start(matrix: Matrix): Uint8Array | string;
  encode(matrix: Matrix, rows: Rows): Uint8Array | string;
}

/** The shortest decimal that a float32 is nearest to. */
function shortestFloat32(value: number): number {
  for (let digits = 6; digits < 9; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (Math.fround(decimal) === value) return decimal;
  }
  return Number(value.toPrecision(9));
}

/** Rows as lists of numbers that print with no more digits than their dtype has. */
export function toLists({ dtype, shape: [, width] }: Matrix, rows: Rows): number[][] {
  return Array.from({ length: rows.length / width }, (_, row) => {
    const list = Array.from(rows.subarray(row * width, (row + 1) * width));
    return dtype === "float32" ? list.map(shortestFloat32) : list;
  });
}

const NPY: Format = {
  start: ({ dtype, shape }) => header(dtype, shape),
  encode: ({ dtype }, rows) =>
    new Uint8Array(
      (dtype === "int64" ? BigInt64Array.from(rows, BigInt) : new ARRAYS[dtype](rows)).buffer,
    ),
};

export const textFormat = (delimiter: string): Format => ({
  start: () => "",
  encode: (matrix, rows) => stringify(toLists(matrix, rows), { delimiter }),
});

const FORMATS: Readonly<Partial<Record<string, Format>>> = {
  ".npy": NPY,
  ".csv": textFormat(","),
  ".tsv": textFormat("\t"),
  ".txt": textFormat(" "),
  "": textFormat(","),
};

export function formatOf(path: string): Format {
  const format = FORMATS[extname(path).toLowerCase()];
  if (format) return format;
  throw new UsageError("the name must end in .npy, .csv, .tsv or .txt.");
}
