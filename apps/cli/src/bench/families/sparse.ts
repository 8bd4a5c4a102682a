// bench/runners/sparse.py builds the same matrices.
import { fromCoo } from "@gpuarray/sparse";
import { bytesOf, input, scramble } from "../inputs.js";
import { TOLERANCE } from "../probes.js";
import { calling, type Workload } from "../workload.js";

/** Where the entries of a square matrix lie. Their values are the workload's first input. */
export interface Pattern {
  readonly name: string;
  /** What a peer builds it from. */
  readonly options: Workload["options"];
  readonly side: number;
  readonly entries: number;
  readonly forEach: (visit: (entry: number, row: number, column: number) => void) => void;
}

/** The five-point Laplacian's: each point of a grid, and its four neighbours. */
export const laplacian = (width: number): Pattern => ({
  name: `Laplacian of ${width}×${width}`,
  options: { pattern: "laplacian", width },
  side: width ** 2,
  entries: 5 * width ** 2 - 4 * width,
  forEach(visit) {
    for (let [row, entry] = [0, 0]; row < width ** 2; row++) {
      if (row >= width) visit(entry++, row, row - width);
      if (row % width > 0) visit(entry++, row, row - 1);
      visit(entry++, row, row);
      if (row % width < width - 1) visit(entry++, row, row + 1);
      if (row + width < width ** 2) visit(entry++, row, row + width);
    }
  },
});

/** Each entry is in row ⌊u⁴·side⌋ for a uniform u, and in a uniform column. */
export const skewed = (side: number, entries: number): Pattern => ({
  name: `${entries} entries in ${side} skewed rows`,
  options: { pattern: "skewed" },
  side,
  entries,
  forEach(visit) {
    for (let entry = 0; entry < entries; entry++) {
      const u = scramble(2 * entry + 1) / 2 ** 32;
      visit(entry, Math.floor(u * u * (u * u) * side), scramble(2 * entry + 2) % side);
    }
  },
});

/** One pass over the entries serves all the probes. */
const PROBES = 16;

/** A sparse matrix times a vector, or times so many columns. */
export function sparseProduct(pattern: Pattern, columns?: number): Workload {
  const { side, entries } = pattern;
  const inputs = [input([entries]), input(columns ? [side, columns] : [side])];
  return {
    name: `CSR, ${pattern.name}, times ${columns ? `${columns} columns` : "a vector"}`,
    operation: "csrProduct",
    options: pattern.options,
    inputs,
    work: { bytes: 2 * bytesOf(...inputs) + 4 * side },
    oracle([valueOf, x]) {
      // `scramble(0)` is 0, and that row is the longest.
      const rows = [side - 1, ...Array.from({ length: PROBES - 1 }, (_, i) => scramble(i) % side)];
      const columnFor = (row: number): number[] => (columns ? [row % columns] : []);
      const [sums, isProbed] = [new Float64Array(side), new Uint8Array(side)];
      for (const row of rows) isProbed[row] = 1;
      pattern.forEach((entry, row, column) => {
        if (isProbed[row]) sums[row] += valueOf(entry) * x(column, ...columnFor(row));
      });
      const tolerance = TOLERANCE.float32;
      return rows.map((row) => ({
        output: 0,
        index: [row, ...columnFor(row)],
        value: sums[row],
        tolerance,
      }));
    },
    async start([values, x], setting) {
      const [rows, indices] = [new Int32Array(entries), new Int32Array(entries)];
      pattern.forEach((entry, row, column) => {
        rows[entry] = row;
        indices[entry] = column;
      });
      using i = setting.device.array(rows);
      using j = setting.device.array(indices);
      const a = setting.own(await fromCoo(i, j, values, { shape: [side, side] }));
      return calling(() => a.matmul(x))([], setting);
    },
  };
}
