// A tile's stretch of the merge path in shared memory, where threads can start to walk it anywhere.
import type { DType, KernelArray, KernelBuilder, Value } from "@gpuarray/core";
import { TILE, type Tile } from "./tiles.js";

/** The row and the entry that come next. */
export type Place = Record<"row" | "entry", Value>;

export class Path {
  /** The value of each entry. */
  readonly values: KernelArray;
  /** The columns, and then the rows' bounds. Entries and rows together fill a tile, so they fit. */
  readonly #integers: KernelArray;

  /** Stages the tile, and waits for the group. */
  constructor(
    private readonly k: KernelBuilder,
    readonly tile: Tile,
    dtype: DType,
  ) {
    this.#integers = k.shared("int32", TILE + 2);
    this.values = k.shared(dtype, TILE);
    tile.load((block) => {
      for (const { place, column, value } of block) {
        this.values.set(place, value.astype(dtype));
        k.when(place.lt(tile.entries), () => this.#integers.set(place, column));
      }
    });
    k.loop({ start: k.thread.astype("int32"), stop: tile.rows.add(2), step: k.groupSize }, (row) =>
      this.#integers.set(tile.entries.add(row), tile.startOf(row)),
    );
    k.barrier();
  }

  columnOf(entry: Value): Value {
    return this.#integers.get(entry);
  }

  /** A row's first entry. */
  startOf(row: Value): Value {
    return this.#integers.get(this.tile.entries.add(row));
  }

  placeAfter(steps: Value): Place {
    const { k, tile } = this;
    const [low, high] = [k.variable(0, "int32"), k.variable(tile.rows)];
    k.repeat((exit) => {
      k.when(low.get().ge(high.get()), exit);
      const row = low.get().add(high.get()).shr(1);
      const hasEnded = this.startOf(row.add(1)).add(row).lt(steps);
      low.set(hasEnded.select(row.add(1), low.get()));
      high.set(hasEnded.select(high.get(), row));
    });
    return { row: low.get(), entry: steps.sub(low.get()).min(tile.entries) };
  }
}
