// A stable merge sort: rows are sorted a tile at a time, and then runs are merged in pairs.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Template, Traced } from "../api/launch.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import { choose } from "../ir/group.js";
import { asIndex, unravel } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { ceilDiv, floorToPowerOfTwo, range } from "../layout/shape.js";
import { bisect } from "./bisect.js";
import { indexDTypeFor } from "./operands.js";
import { byLeadingFields, type Precedes } from "./sort-keys.js";
import { paddingFor, Tile, type Pass } from "./sort-tile.js";
import { coordinatesIn, sweep } from "./sweep.js";

interface Sorting {
  readonly precedes: Precedes;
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

function sortOwnSlots(tile: Tile, precedes: Precedes): void {
  const records = tile.getOwn();
  for (const round of range(tile.each)) {
    for (let i = round % 2; i + 1 < tile.each; i += 2) {
      const [a, b] = [records[i], records[i + 1]];
      const swaps = precedes(b, a);
      [records[i], records[i + 1]] = [choose(swaps, b, a), choose(swaps, a, b)];
    }
  }
  tile.setOwn(records);
}

/** Merges the runs that meet at `middle`, in place. Slots from `stop` on are spoiled. */
function merge(tile: Tile, precedes: Precedes, [start, middle, stop]: readonly Value[]): void {
  const run = (from: Value, to: Value): Run => ({
    length: to.sub(from),
    at: (i) => tile.get(from.add(i)),
  });
  const skipped = tile.ownSlot.min(stop).sub(start);
  const taken = takenFrom(precedes, run(start, middle), run(middle, stop), skipped);
  const lastSlot = stop.sub(1).max(0);
  let [i, j] = [start.add(taken), middle.add(skipped).sub(taken)];
  let [a, b] = [tile.get(i.min(lastSlot)), tile.get(j.min(lastSlot))];
  const records = range(tile.each).map(() => {
    const takesB = j.lt(stop).and(i.ge(middle).or(precedes(b, a)));
    const record = choose(takesB, b, a);
    [i, j] = choose(takesB, [i, j.add(1)], [i.add(1), j]);
    const next = tile.get(takesB.select(j, i).min(lastSlot));
    [a, b] = [choose(takesB, a, next), choose(takesB, next, b)];
    return record;
  });
  tile.k.barrier();
  tile.setOwn(records);
}

/** Sorts each row into `runs`. Each run takes 2^levels threads, so short rows share a tile. */
const sortTiles: Template<Pass & { readonly runs: number; readonly levels: number }, Sorting> = {
  name: "sortTiles",
  fills: true,
  body(k, { input, output, runs, levels: wideLevels }, { precedes, each }) {
    const tile = new Tile(k, output, each);
    const levels = asIndex(wideLevels, k.thread);
    const lengthAt = (level: Value): Value => asIndex(k.index(each).shl(level), level);
    const span = lengthAt(levels);
    const place = (slot: Value): { at: Value[]; isInside: Value } => {
      const flat = k.group.mul(k.index(tile.size).quot(span)).add(slot.quot(span));
      const [row, run] = unravel(flat, [runs, runs]);
      const column = run.mul(span).add(slot.rem(span));
      const isInside = row.lt(input[0].length(0)).and(column.lt(input[0].length(1)));
      return { at: [row, column], isInside };
    };

    tile.eachSlot(tile.size, (slot) => {
      const { at, isInside } = place(slot);
      const column = output.slice(input.length).map(({ dtype }) => at[1].astype(dtype));
      k.when(
        isInside,
        () => tile.set(slot, [...input.map((field) => field.at(...at)), ...column]),
        () => tile.set(slot, paddingFor(output)),
      );
    });
    k.barrier();

    sortOwnSlots(tile, precedes);
    k.loop(levels, (level) => {
      const half = lengthAt(level);
      const start = tile.ownSlot.sub(tile.ownSlot.rem(half.mul(2)));
      merge(tile, precedes, [start, start.add(half), start.add(half.mul(2))]);
    });

    tile.eachSlot(tile.size, (slot) => {
      const { at, isInside } = place(slot);
      k.when(isInside, () => tile.get(slot).forEach((field, i) => output[i].set(at, field)));
    });
  },
};

/** A pass that merges `pairs` of runs of `length` in each row, each in `tiles` parts. */
interface Merge extends Pass {
  readonly length: number;
  readonly pairs: number;
  readonly tiles: number;
  readonly tileSize: number;
  /** Of shape `[rows, pairs, tiles + 1]`: how much of its first run a pair has used by each tile. */
  readonly cuts: GpuArray;
}

/** The two runs of a pair, and how much of their merge comes before each tile. */
function pairAt(
  { input, length, tileSize }: Traced<Merge>,
  row: Value,
  pair: Value,
): { a: Run; b: Run; edge: (tile: Value) => Value } {
  const start = pair.mul(length).mul(2);
  const [a, b] = [start, start.add(length)].map((from): Run => ({
    length: input[0].length(1).sub(from).min(length).max(0),
    at: (i) => input.map((field) => field.at(row, from.add(i))),
  }));
  const merged = a.length.add(b.length);
  return { a, b, edge: (tile: Value) => tile.mul(tileSize).min(merged) };
}

/** A launch of its own, because in the merge a whole group would wait on each search. */
const findCuts = sweep<Merge, Precedes>({
  name: "findCuts",
  fills: true,
  visit(item, pass, precedes) {
    const [row, pair, tile] = coordinatesIn(pass.cuts, item);
    const { a, b, edge } = pairAt(pass, row, pair);
    pass.cuts.set([row, pair, tile], takenFrom(precedes, a, b, edge(tile)));
  },
});

/** Each group makes one tile. */
const mergeRuns: Template<Merge, Sorting> = {
  name: "mergeRuns",
  fills: true,
  body(k, pass, { precedes, each }) {
    const { output, pairs, length, tiles, cuts } = pass;
    const tile = new Tile(k, output, each);
    const [row, pair, part] = unravel(k.group, [pairs, pairs, tiles]);
    const { a, edge } = pairAt(pass, row, pair);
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
    merge(tile, precedes, [asIndex(k.index(0), k.thread), countA, count]);
    tile.eachSlot(count, (slot) => {
      const column = pair.mul(length).mul(2).add(edge(part)).add(slot);
      tile.get(slot).forEach((field, i) => output[i].set([row, column], field));
    });
  },
};

/** What every device has. */
const TILE_BYTES = 2 ** 14;

/** Each tile of a merge costs a search, so even a profile of single threads gets this many. */
const FEWEST_THREADS = 32;

function tileFor(
  { profile, info }: Planner,
  fields: readonly DType[],
): { each: number; groupSize: number } {
  const recordBytes = fields.reduce((sum, dtype) => sum + itemSize(dtype), 0);
  const each = recordBytes === 4 ? 15 : 7;
  const most = Math.min(TILE_BYTES / (recordBytes * each), info.limits.maxGroupSize);
  const wanted = Math.max(profile.groupSize, FEWEST_THREADS);
  return { each, groupSize: Math.min(wanted, floorToPowerOfTwo(most)) };
}

/** How many passes over its records it takes to merge the tiles of a row. */
export function mergePasses(planner: Planner, width: number, fields: readonly DType[]): number {
  const { each, groupSize } = tileFor(planner, fields);
  return Math.ceil(Math.log2(ceilDiv(width, each * groupSize)));
}

/** Sorted matrices of `fields`, of which `given` has the first. One more gets the columns. */
export function mergeSort(
  planner: Planner,
  given: readonly GpuArray[],
  fields: readonly DType[],
  precedes: Precedes,
): readonly GpuArray[] {
  const [rows, width] = given[0].shape;
  const { each, groupSize } = tileFor(planner, fields);
  const [tileSize, spec] = [groupSize * each, { precedes, each }];
  const blank = (): GpuArray[] => fields.map((dtype) => planner.allocate([rows, width], dtype));

  const levels = Math.ceil(Math.log2(Math.min(ceilDiv(width, each), groupSize)));
  const runs = ceilDiv(width, tileSize);
  let sorted = blank();
  planner.launch(sortTiles, {
    args: { input: given, output: sorted, runs, levels },
    spec,
    groups: ceilDiv(rows * runs * 2 ** levels, groupSize),
    groupSize,
  });
  for (let length = tileSize; length < width; length *= 2) {
    const pairs = ceilDiv(width, 2 * length);
    const tiles = ceilDiv(Math.min(2 * length, width), tileSize);
    const cuts = planner.allocate([rows, pairs, tiles + 1], indexDTypeFor(planner, width));
    const args = { input: sorted, output: blank(), length, pairs, tiles, tileSize, cuts };
    findCuts(planner, cuts.size, args, precedes);
    planner.launch(mergeRuns, { args, spec, groups: rows * pairs * tiles, groupSize });
    sorted = args.output;
  }
  return sorted;
}

/**
 * The `argsort` of a vector of unsigned keys, for what `Device` itself reaches. Every bundle holds
 * that, and so is spared the radix sort and the keys of other dtypes.
 */
export function orderByMerging(planner: Planner, keys: GpuArray): GpuArray<"int32"> {
  if (keys.size === 0) return planner.allocate([0], "int32");
  const [, order] = mergeSort(planner, [keys.slice(null)], [keys.dtype, "int32"], byLeadingFields);
  return order.slice(0) as GpuArray<"int32">;
}
