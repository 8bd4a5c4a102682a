// The two kernels of the merge sort. A record is the fields of a key and then the element's index,
// so no two in a row are equal, and any correct sort of them is stable.
import type { GpuArray } from "../api/array.js";
import type { Template } from "../api/launch.js";
import { integerRange, type IntegerDType } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import { choose } from "../ir/group.js";
import type { SharedArray } from "../ir/shared.js";
import { asIndex, unravel, type Tensor } from "../ir/tensor.js";
import type { Value, ValueLike } from "../ir/value.js";
import { range } from "../layout/shape.js";
import { bisect } from "./bisect.js";
import { precedes } from "./sort-keys.js";

/** The records that each thread holds. An odd number spreads threads over the banks of memory. */
export const RECORDS_PER_THREAD = 7;

/** A sorted sequence of records. */
interface Run {
  readonly length: Value;
  readonly at: (index: Value) => Value[];
}

/** How many of the first `count` records of the merge of two runs come from `a`. */
const takenFrom = (a: Run, b: Run, count: Value): Value =>
  bisect(count.sub(b.length).max(0), count.min(a.length), (i) =>
    precedes(a.at(i), b.at(count.sub(i).sub(1))),
  );

/** A group's records, in shared memory. */
class Tile {
  readonly size: number;
  readonly #fields: readonly SharedArray[];

  constructor(
    private readonly k: Builder,
    like: readonly Tensor[],
  ) {
    this.size = k.groupSize * RECORDS_PER_THREAD;
    this.#fields = like.map(({ dtype }) => k.shared(dtype, this.size, "tile"));
  }

  get(slot: Value): Value[] {
    return this.#fields.map((field) => field.get(slot));
  }

  set(slot: Value, record: readonly ValueLike[]): void {
    this.#fields.forEach((field, i) => field.set(slot, record[i]));
  }

  /** Visits the slots below `stop`, with neighbouring threads on neighbouring slots. */
  eachSlot(stop: ValueLike, visit: (slot: Value) => void): void {
    this.k.loop({ start: this.k.thread, stop, step: this.k.groupSize }, visit);
  }

  /** The first of the slots that this thread sorts or merges into. */
  get ownSlot(): Value {
    return this.k.thread.mul(RECORDS_PER_THREAD);
  }

  sortOwnSlots(): void {
    const records = range(RECORDS_PER_THREAD).map((i) => this.get(this.ownSlot.add(i)));
    for (const round of range(RECORDS_PER_THREAD)) {
      for (let i = round % 2; i + 1 < RECORDS_PER_THREAD; i += 2) {
        const [a, b] = [records[i], records[i + 1]];
        const swaps = precedes(b, a);
        [records[i], records[i + 1]] = [choose(swaps, b, a), choose(swaps, a, b)];
      }
    }
    this.#fillOwnSlots(records);
  }

  /** Merges the runs that meet at `middle`, in place. Slots from `stop` on are spoiled. */
  merge(start: Value, middle: Value, stop: Value): void {
    const run = (from: Value, to: Value): Run => ({
      length: to.sub(from),
      at: (i) => this.get(from.add(i)),
    });
    const skipped = this.ownSlot.min(stop).sub(start);
    const taken = takenFrom(run(start, middle), run(middle, stop), skipped);
    const lastSlot = stop.sub(1).max(0);
    let [i, j] = [start.add(taken), middle.add(skipped).sub(taken)];
    let [a, b] = [this.get(i.min(lastSlot)), this.get(j.min(lastSlot))];
    const records = range(RECORDS_PER_THREAD).map(() => {
      const takesB = j.lt(stop).and(i.ge(middle).or(precedes(b, a)));
      const record = choose(takesB, b, a);
      [i, j] = choose(takesB, [i, j.add(1)], [i.add(1), j]);
      const next = this.get(takesB.select(j, i).min(lastSlot));
      [a, b] = [choose(takesB, a, next), choose(takesB, next, b)];
      return record;
    });
    this.k.barrier();
    this.#fillOwnSlots(records);
  }

  #fillOwnSlots(records: readonly Value[][]): void {
    records.forEach((record, i) => this.set(this.ownSlot.add(i), record));
    this.k.barrier();
  }
}

/** Each array is a matrix that holds one field. The output's rows are runs of `kept` records. */
export interface Pass {
  readonly input: readonly GpuArray[];
  readonly output: readonly GpuArray[];
  /** The runs in a row of the output. The last may be short. */
  readonly runs: number;
  readonly kept: number;
}

/** Sorts keys into runs of records. Each run takes 2^levels threads, so short rows share a tile. */
export const sortTiles: Template<Pass & { readonly levels: number }> = {
  name: "sortTiles",
  fills: true,
  body(k, { input, output, runs, kept, levels: wideLevels }) {
    const tile = new Tile(k, output);
    const levels = asIndex(wideLevels, k.thread);
    const lengthAt = (level: Value): Value =>
      asIndex(k.index(RECORDS_PER_THREAD).shl(level), level);
    const span = lengthAt(levels);
    const place = (slot: Value): [row: Value, run: Value, within: Value] => {
      const flat = k.group.mul(k.index(tile.size).quot(span)).add(slot.quot(span));
      const [row, run] = unravel(flat, [runs, runs]);
      return [row, run, slot.rem(span)];
    };
    const holds = (tensor: Tensor, row: Value, column: Value): Value =>
      row.lt(tensor.length(0)).and(column.lt(tensor.length(1)));

    const padding = output.map(({ dtype }) => integerRange(dtype as IntegerDType)[1]);
    tile.eachSlot(tile.size, (slot) => {
      const [row, run, within] = place(slot);
      const column = run.mul(span).add(within);
      const index = column.astype(output[input.length].dtype);
      k.when(
        holds(input[0], row, column),
        () => tile.set(slot, [...input.map((field) => field.at(row, column)), index]),
        () => tile.set(slot, padding),
      );
    });
    k.barrier();

    tile.sortOwnSlots();
    k.loop(levels, (level) => {
      const half = lengthAt(level);
      const start = tile.ownSlot.sub(tile.ownSlot.rem(half.mul(2)));
      tile.merge(start, start.add(half), start.add(half.mul(2)));
    });

    tile.eachSlot(tile.size, (slot) => {
      const [row, run, within] = place(slot);
      const column = run.mul(kept).add(within);
      k.when(within.lt(kept).and(holds(output[0], row, column)), () => {
        tile.get(slot).forEach((field, i) => output[i].set([row, column], field));
      });
    });
  },
};

/** Merges pairs of runs of `length`. Each group makes one of the `tiles` of a merged run. */
export const mergeRuns: Template<Pass & { readonly length: number; readonly tiles: number }> = {
  name: "mergeRuns",
  fills: true,
  body(k, { input, output, runs, kept, length, tiles }) {
    const tile = new Tile(k, output);
    const [row, pair, part] = unravel(k.group, [runs, runs, tiles]);
    const start = pair.mul(length).mul(2);
    const [a, b] = [start, start.add(length)].map((from): Run => ({
      length: input[0].length(1).sub(from).min(length).max(0),
      at: (i) => input.map((field) => field.at(row, from.add(i))),
    }));
    const merged = a.length.add(b.length).min(kept);
    const edge = (side: ValueLike): Value => part.add(side).mul(tile.size).min(merged);

    const cuts = k.shared(start.dtype, 2, "cuts");
    tile.eachSlot(2, (side) => cuts.set(side, takenFrom(a, b, edge(side))));
    k.barrier();
    const [firstA, stopA] = range(2).map((side) => asIndex(cuts.get(side), start));
    const firstB = edge(0).sub(firstA);
    const [countA, count] = [stopA.sub(firstA), edge(1).sub(edge(0))].map((n) =>
      asIndex(n, k.thread),
    );

    tile.eachSlot(count, (slot) => {
      const inB = length.add(firstB).add(slot.sub(countA));
      tile.set(slot, a.at(slot.lt(countA).select(firstA.add(slot), inB)));
    });
    k.barrier();
    tile.merge(asIndex(k.index(0), k.thread), countA, count);
    tile.eachSlot(count, (slot) => {
      const column = pair.mul(kept).add(edge(0)).add(slot);
      tile.get(slot).forEach((field, i) => output[i].set([row, column], field));
    });
  },
};
