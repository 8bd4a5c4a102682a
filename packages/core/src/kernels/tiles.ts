// The heart of matmul and cdist: a group folds every pair of rows from two panels, by way of
// shared memory, with each thread holding a block of results in registers.
import type { DType } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import type { Value, ValueLike } from "../ir/value.js";
import { range } from "../layout/shape.js";
import { Accumulator, type Fold } from "./fold.js";
import { RUN, type Panel, type Span } from "./panel.js";
import { Stages } from "./stages.js";
import type { Tiling } from "./tiling.js";

/** One thread's results: `totals[i][j]` is for `rows[i]` and `columns[j]`, in runs of `RUN`. */
export interface Tile {
  readonly rows: readonly Value[];
  readonly columns: readonly Value[];
  readonly totals: readonly (readonly Accumulator[])[];
}

export interface TileJob {
  readonly fold: Fold;
  readonly accumulator: readonly DType[];
  readonly panels: readonly [left: Panel, right: Panel];
  /** The fold's further inputs, which are the same for every pair. */
  readonly scalars?: readonly Value[];
  /** The tile's first row in each panel. */
  readonly corner: readonly [row: Value, column: Value];
  /** The stretch of the inner axis to fold. It starts at a multiple of `RUN`. */
  readonly start: Value;
  readonly stop: Value;
}

/**
 * Where a thread's runs of rows and of columns start. They lie apart, so that neighbouring threads
 * touch neighbouring memory. Each pair of threads shares its columns, and each second pair its
 * rows: NVIDIA's GPUs then load a vector from shared memory in half the cycles. Lanes share their rows.
 */
function runStartsOf(thread: Value, { side, results, laneColumns }: Tiling): Value[][] {
  const [down, across] = results.map((count) => side / count);
  const pair = laneColumns ? 1 : Math.min(2, down);
  const rest = thread.shr(Math.log2(pair));
  const place = [
    rest
      .shr(Math.log2(across))
      .mul(pair)
      .add(thread.and(pair - 1)),
    rest.and(across - 1),
  ];
  return [down, across].map((threads, axis) =>
    range(results[axis] / RUN).map((run) => place[axis].add(run * threads).mul(RUN)),
  );
}

/** Folds one tile. The whole group, of `threadsOf(tiling)` threads, must call it together. */
export function foldTile(k: Builder, tiling: Tiling, job: TileJob): Tile {
  const { side, depth, stages, unroll, laneColumns = Infinity } = tiling;
  const { panels, scalars = [], corner } = job;
  k.leaveRoomFor(tiling.residentGroups);
  const staged = panels.map((panel, axis) => new Stages(k, tiling, panel, corner[axis]));
  const runStarts = runStartsOf(k.thread, tiling);
  const [rows, columns] = runStarts.map((starts, axis) =>
    starts.flatMap((at) => range(RUN).map((i) => corner[axis].add(at).add(i))),
  );
  const totals = rows.map(() => columns.map(() => new Accumulator(job.fold, job.accumulator)));

  const { span } = panels[0];
  const edges = span && { top: span(corner[0]), bottom: span(corner[0].add(side - 1)) };
  const start = edges ? job.start.max(edges.top.start.and(-RUN)) : job.start;
  const stop = edges ? job.stop.min(edges.bottom.stop).max(start) : job.stop;

  const foldLevel = (some: number[], level: Value, at: Value, spans?: readonly Span[]): void => {
    const [left, right] = runStarts.map((starts, axis) =>
      starts.flatMap((row) => staged[axis].get(row, level)),
    );
    for (const [i, row] of totals.entries()) {
      // Going to and fro, each step shares an operand with the last, which spares a register read.
      const order = i % 2 === 0 ? some : some.toReversed();
      k.when(!spans || at.ge(spans[i].start).and(at.lt(spans[i].stop)), () =>
        order.forEach((j) => row[j].add([left[i], right[j], ...scalars])),
      );
    }
  };
  const all = range(columns.length);
  const foldWhole = (from: Value, firstLevel: ValueLike): void => {
    for (let j = 0; j < all.length; j += laneColumns) {
      const some = all.slice(j, j + laneColumns);
      k.loop({ stop: depth, unroll }, (i) => foldLevel(some, i.add(firstLevel), from.add(i)));
    }
  };
  // Stopping short needs no padding value, which a general fold would not have.
  const foldPart = (from: Value, firstLevel: ValueLike): void => {
    const spans = span && rows.map(span);
    const levels = stop.sub(from).min(depth).astype("int32");
    k.loop(levels, (i) => foldLevel(all, i.add(firstLevel), from.add(i), spans));
  };
  const foldAny = (from: Value, firstLevel: ValueLike): void => {
    const isWhole = from.add(depth).le(edges ? stop.min(edges.top.stop) : stop);
    k.when(
      edges ? isWhole.and(from.ge(edges.bottom.start)) : isWhole,
      () => foldWhole(from, firstLevel),
      () => foldPart(from, firstLevel),
    );
  };

  if (stages === 1) {
    k.loop({ start, stop, step: depth }, (from) => {
      staged.forEach((panel) => panel.copy(from));
      k.barrier();
      foldAny(from, 0);
      k.barrier();
    });
    return { rows, columns, totals };
  }

  const isWoven = tiling.isWoven && !edges;
  const end = isWoven ? stop.sub(start).and(-depth).add(start) : stop;
  const firstLevelOf = (from: Value): Value => from.sub(start).and(depth).astype("int32");
  k.when(start.lt(stop), () => staged.forEach((panel) => panel.copy(start)));
  k.barrier();
  k.loop({ start, stop: end, step: depth }, (from) => {
    const stores = staged.map((panel) => panel.fetch(from.add(depth)));
    (isWoven ? foldWhole : foldAny)(from, firstLevelOf(from));
    stores.forEach((store) => store(firstLevelOf(from).xor(depth)));
    k.barrier();
  });
  if (isWoven) foldPart(end, firstLevelOf(end));
  return { rows, columns, totals };
}
