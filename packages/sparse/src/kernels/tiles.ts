// The merge path lists a matrix's entries in order, with one more step at the end of each row. A tile
// is a fixed stretch of it, so each has the same work, whether rows are huge or empty.
import type { DType, KernelBuilder, KernelInput, Value } from "@gpuarray/core";

/** The most threads in a group. */
export const THREADS = 256;
/** Steps for each. It is odd, so threads that each read so many neighbours meet in no bank of shared memory. */
export const BLOCK = 5;
/** A tile of complex64 fits the least shared memory that WebGPU allows. */
export const TILE = THREADS * BLOCK;

export const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

/** Those of a product. `carries` has a row for each column of `out`, and a column for each tile. */
export const productParams = (ofData: DType, ofX: DType, dtype: DType) =>
  ({
    data: { dtype: ofData },
    indices: { dtype: "int32" },
    indptr: { dtype: "int32" },
    tileRows: { dtype: "int32" },
    x: { dtype: ofX, rank: 2 },
    out: { dtype, rank: 2, access: "readwrite" },
    carries: { dtype, rank: 2, access: "readwrite" },
  }) as const;

/** An entry, and its place in its tile. */
interface Entry {
  readonly place: Value;
  readonly column: Value;
  readonly value: Value;
}

/** A group's part of the path. Its rows and entries are counted from its first ones. */
export class Tile {
  readonly firstRow: Value;
  /** How many rows end here. One more is left open, and its sum so far is the tile's carry. */
  readonly rows: Value;
  readonly entries: Value;
  readonly #firstEntry: Value;

  constructor(
    private readonly k: KernelBuilder,
    private readonly matrix: Record<"data" | "indices" | "indptr" | "tileRows", KernelInput>,
  ) {
    const tile = k.x.group.astype("int32");
    this.firstRow = matrix.tileRows.get(tile);
    this.rows = matrix.tileRows.get(tile.add(1)).sub(this.firstRow);
    this.#firstEntry = tile.mul(TILE).sub(this.firstRow);
    const left = matrix.indices.size.astype("int32").sub(this.#firstEntry);
    this.entries = this.rows.neg().add(TILE).min(left);
  }

  /** Where a row's entries start, within the tile's own. Any later row gives their end. */
  startOf(row: Value): Value {
    const { indptr } = this.matrix;
    const entry = indptr.get(this.firstRow.add(row).min(indptr.size.sub(1)));
    return entry.sub(this.#firstEntry).max(0).min(this.entries);
  }

  /**
   * Hands each thread its entries, a block at a time. Places past the end repeat the last entry, so
   * that no branch keeps a block's loads from being in flight at once.
   */
  load(visit: (block: Entry[]) => void): void {
    const { k, matrix, entries } = this;
    k.loop(
      { start: k.thread.astype("int32"), stop: entries, step: BLOCK * k.groupSize },
      (first) => {
        const entryAt = (place: Value): Entry => {
          const entry = this.#firstEntry.add(place.min(entries.sub(1)));
          return { place, column: matrix.indices.get(entry), value: matrix.data.get(entry) };
        };
        visit(range(BLOCK).map((i) => entryAt(first.add(i * k.groupSize))));
      },
    );
  }
}

/** Adds `term(i)` for each `i` in a range to `initial`, in order. */
export function sumOver(
  k: KernelBuilder,
  initial: Value,
  bounds: { start?: Value; stop: Value; step?: number },
  term: (i: Value) => Value,
): Value {
  const sum = k.variable(initial);
  k.loop({ ...bounds, unroll: 4 }, (i) => sum.set(sum.get().add(term(i))));
  return sum.get();
}
