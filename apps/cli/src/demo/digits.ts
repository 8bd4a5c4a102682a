// 10,000 handwritten digits from the MNIST database (LeCun, Cortes and Burges), by way of Juan
// Cazala's `mnist` package. The build packs them into one file beside the bundle.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export const SIDE = 28;
export const PIXELS = SIDE * SIDE;

export interface Digits {
  /** One row of `PIXELS` for each digit, from 0 for paper to 1 for ink. */
  readonly pixels: Float32Array;
  readonly labels: Uint8Array;
}

export function loadDigits(): Digits {
  const bytes = gunzipSync(readFileSync(new URL("digits.bin.gz", import.meta.url)));
  const count = bytes.length / (PIXELS + 1);
  const pixels = new Float32Array(bytes.subarray(0, count * PIXELS)).map((byte) => byte / 255);
  return { pixels, labels: bytes.subarray(count * PIXELS) };
}

export const rowOf = ({ pixels }: Digits, index: number): Float32Array =>
  pixels.subarray(index * PIXELS, (index + 1) * PIXELS);

export function selectDigits(
  digits: Digits,
  keep: (index: number, label: number) => boolean,
): Digits {
  const indices = [...digits.labels.keys()].filter((index) => keep(index, digits.labels[index]));
  const pixels = new Float32Array(indices.length * PIXELS);
  indices.forEach((index, row) => pixels.set(rowOf(digits, index), row * PIXELS));
  return { pixels, labels: Uint8Array.from(indices, (index) => digits.labels[index]) };
}
