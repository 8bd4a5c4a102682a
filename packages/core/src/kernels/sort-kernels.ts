// The kernels of the merge sort, which is stable. A record is the fields of a key, and then perhaps
// the element's index.
import type { GpuArray } from "../api/array.js";
import type { Template, Traced } from "../api/launch.js";
import { integerRange, type IntegerDType } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import { choose } from "../ir/group.js";
import type { SharedArray } from "../ir/shared.js";
import { asIndex, unravel, type Tensor } from "../ir/tensor.js";
import type { Value, ValueLike } from "../ir/value.js";
import { range } from "../layout/shape.js";
import { bisect } from "./bisect.js";
import { coordinatesIn, sweep } from "./sweep.js";

/** Whether one record goes strictly before another. None may go after one of all ones. */
export type Precedes = (a: readonly Value[], b: readonly Value[]) => Value;

export interface Sorting {
  readonly precedes: Precedes;
  /** The records that each thread holds. An odd number spreads threads over the banks of memory. */
  readonly each: number;
}

/** A sorted sequence of records. */
interface Run {
  readonly length: Value;
  readonly at: (index: Value) => Value[];
}

/** How many of the first `count` records of the merge of two runs come from `a`. */
const takenFrom = (precedes: Precedes, a: Run, b: Run, count: Value): Value =>
  bisect(count.sub(b.length).max(0), count.min(a.length), (i) =>
    precedes(b.at(count.sub(i).sub(1)), a.at(i)).not(),
  );

/** A group's records, in shared memory. */
class Tile {
  readonly size: number;
  readonly #fields: readonly SharedArray[];

  constructor(
    private readonly k: Builder,
    like: readonly Tensor[],
    private readonly sorting: Sorting,
  ) {
    this.size = k.groupSize * sorting.each;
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

  /** Sets every slot, with all of a thread's loads in flight together. */
  fill(load: (slot: Value) => Value[]): void {
    const slots = range(this.sorting.each).map((i) => this.k.thread.add(i * this.k.groupSize));
    slots.map(load).forEach((record, i) => this.set(slots[i], record));
  }

  /** The first of the slots that this thread sorts or merges into. */
  get ownSlot(): Value {
    return this.k.thread.mul(this.sorting.each);
  }

  sortOwnSlots(): void {
    const { precedes, each } = this.sorting;
    const records = range(each).map((i) => this.get(this.ownSlot.add(i)));
    for (const round of range(each)) {
      for (let i = round % 2; i + 1 < each; i += 2) {
        const [a, b] = [records[i], records[i + 1]];
        const swaps = precedes(b, a);
        [records[i], records[i + 1]] = [choose(swaps, b, a), choose(swaps, a, b)];
      }
    }
    this.#fillOwnSlots(records);
  }

  /** Merges the runs that meet at `middle`, in place. Slots from `stop` on are spoiled. */
  merge(start: Value, middle: Value, stop: Value): void {
    const { precedes, each } = this.sorting;
    const run = (from: Value, to: Value): Run => ({
      length: to.sub(from),
      at: (i) => this.get(from.add(i)),
    });
    const skipped = this.ownSlot.min(stop).sub(start);
    const taken = takenFrom(precedes, run(start, middle), run(middle, stop), skipped);
    const lastSlot = stop.sub(1).max(0);
    let [i, j] = [start.add(taken), middle.add(skipped).sub(taken)];
    let [a, b] = [this.get(i.min(lastSlot)), this.get(j.min(lastSlot))];
    const records = range(each).map(() => {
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
export const sortTiles: Template<Pass & { readonly levels: number }, Sorting> = {
  name: "sortTiles",
  fills: true,
  body(k, { input, output, runs, kept, levels: wideLevels }, sorting) {
    const tile = new Tile(k, output, sorting);
    const levels = asIndex(wideLevels, k.thread);
    const lengthAt = (level: Value): Value => asIndex(k.index(sorting.each).shl(level), level);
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
      const index = output.slice(input.length).map(({ dtype }) => column.astype(dtype));
      k.when(
        holds(input[0], row, column),
        () => tile.set(slot, [...input.map((field) => field.at(row, column)), ...index]),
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

/** A pass that merges pairs of runs of `length`, with each merged run made in `tiles` parts. */
export interface Merge extends Pass {
  readonly length: number;
  readonly tiles: number;
  readonly tileSize: number;
  /** Of shape `[rows, runs, tiles + 1]`: how much of its first run a pair has used by each tile. */
  readonly cuts: GpuArray;
}

/** The two runs of a pair, and how much of their merge comes before each tile. */
function pairAt(
  { input, length, kept, tileSize }: Traced<Merge>,
  row: Value,
  pair: Value,
): { a: Run; b: Run; edge: (tile: Value) => Value } {
  const start = pair.mul(length).mul(2);
  const [a, b] = [start, start.add(length)].map((from): Run => ({
    length: input[0].length(1).sub(from).min(length).max(0),
    at: (i) => input.map((field) => field.at(row, from.add(i))),
  }));
  const merged = a.length.add(b.length).min(kept);
  return { a, b, edge: (tile: Value) => tile.mul(tileSize).min(merged) };
}

/** A launch of its own, because in the merge a whole group would wait on each search. */
export const findCuts = sweep<Merge, Precedes>({
  name: "findCuts",
  fills: true,
  visit(item, merge, precedes) {
    const [row, pair, tile] = coordinatesIn(merge.cuts, item);
    const { a, b, edge } = pairAt(merge, row, pair);
    merge.cuts.set([row, pair, tile], takenFrom(precedes, a, b, edge(tile)));
  },
});

/** Each group makes one tile. */
export const mergeRuns: Template<Merge, Sorting> = {
  name: "mergeRuns",
  fills: true,
  body(k, merge, sorting) {
    const { output, runs, kept, length, tiles, cuts } = merge;
    const tile = new Tile(k, output, sorting);
    const [row, pair, part] = unravel(k.group, [runs, runs, tiles]);
    const { a, edge } = pairAt(merge, row, pair);
    const [firstA, stopA] = [0, 1].map((side) => asIndex(cuts.at(row, pair, part.add(side)), pair));
    const firstB = edge(part).sub(firstA);
    const [countA, count] = [stopA.sub(firstA), edge(part.add(1)).sub(edge(part))].map((n) =>
      asIndex(n, k.thread),
    );

    k.when(count.gt(0), () =>
      tile.fill((wanted) => {
        const slot = wanted.min(count.sub(1));
        const inB = length.add(firstB).add(slot.sub(countA));
        return a.at(slot.lt(countA).select(firstA.add(slot), inB));
      }),
    );
    k.barrier();
    tile.merge(asIndex(k.index(0), k.thread), countA, count);
    tile.eachSlot(count, (slot) => {
      const column = pair.mul(kept).add(edge(part)).add(slot);
      tile.get(slot).forEach((field, i) => output[i].set([row, column], field));
    });
  },
};
