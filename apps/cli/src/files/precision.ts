// The dtype that points are computed in. Numbers lose digits only when the user asks for that.
import type { Device, DType, GpuArray } from "@gpuarray/core";
import { UsageError } from "../errors.js";
import type { Block, Points } from "./points.js";

export const FLOATS = ["float32", "float64"] as const;

export type Float = (typeof FLOATS)[number];

export interface Precision {
  readonly dtype: Float;
  /** Whether the user chose it, and so allowed rounding. */
  readonly isChosen: boolean;
}

const WITHIN_FLOAT32: readonly (DType | undefined)[] = [
  "bool",
  "int8",
  "uint8",
  "int16",
  "uint16",
  "float16",
  "float32",
];

/** How far from 1 a row's numbers may be, for sums of their squares to stay in range. */
const REACH = { float32: 1e18, float64: 1e150 };

/** The narrowest dtype that holds whatever such files may contain. */
export const naturalDType = (files: readonly Points[]): Float =>
  files.every(({ dtype }) => WITHIN_FLOAT32.includes(dtype)) ? "float32" : "float64";

async function survivesFloat32(points: Points): Promise<boolean> {
  if (points.dtype === "float64") return false;
  const [narrow, values] = [
    { dtype: "float32", isChosen: false } as const,
    new Float32Array(points.width),
  ];
  for (let row = 0; row < points.count;) {
    const block = await points.read(row, points.count);
    for (let i = 0; i < block.rows; i++, row++)
      if (convertRow(block, i, narrow, values, 0)) return false;
  }
  return true;
}

/** float64 in software is slow, so there text and wide integers go in float32 if that holds each number exactly. */
export async function choosePrecision(
  { info }: Device,
  files: readonly Points[],
  chosen: Float | undefined,
): Promise<Precision> {
  if (chosen) return { dtype: chosen, isChosen: true };
  let isNarrow = info.features.softwareFloat64;
  for (const points of files) isNarrow &&= await survivesFloat32(points);
  return { dtype: isNarrow ? "float32" : naturalDType(files), isChosen: false };
}

const survives = (stored: number | bigint, held: number): boolean =>
  (typeof stored === "bigint" ? BigInt(held) : held) === stored;

/** Copies a row of a block to `values` from `at`, and says what is wrong with it, if anything. */
function convertRow(
  { elements, rowStep, columns }: Block,
  row: number,
  { dtype, isChosen }: Precision,
  values: Float32Array | Float64Array,
  at: number,
): string | undefined {
  const isNarrow = dtype === "float32";
  let peak = 0;
  for (let i = 0; i < columns.length; i++) {
    const stored = elements[row * rowStep + columns[i]];
    const value = Number(stored);
    if (!Number.isFinite(value)) return `${value} is no coordinate. Mend the row, or remove it`;
    values[at + i] = value;
    peak = Math.max(peak, Math.abs(value));
    if (!isChosen && !survives(stored, values[at + i]))
      return `${dtype} cannot hold ${stored}. Pass --dtype ${dtype} to round it`;
  }
  const reach = REACH[dtype];
  if (peak === 0 || (peak >= 1 / reach && peak <= reach / Math.sqrt(columns.length))) return;
  return `the square of ${peak.toExponential(1)} is out of range for ${dtype}. Rescale the data${isNarrow ? ", or pass --dtype float64" : ""}`;
}

/** Checks rows from `start` up to `stop`, and puts them on the device above rows of zeros. */
export async function upload(
  device: Device,
  points: Points,
  precision: Precision,
  [start, stop] = [0, points.count],
  height = stop - start,
): Promise<GpuArray<Float>> {
  const { width } = points;
  const values = new (precision.dtype === "float32" ? Float32Array : Float64Array)(height * width);
  for (let row = start; row < stop;) {
    const block = await points.read(row, stop);
    for (let i = 0; i < block.rows; i++, row++) {
      const fault = convertRow(block, i, precision, values, (row - start) * width);
      if (fault) throw new UsageError(`${points.name}: ${points.locate(row)}: ${fault}.`);
    }
  }
  return device.array(values, { shape: [height, width] });
}
