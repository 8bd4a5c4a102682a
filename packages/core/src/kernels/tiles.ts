// The heart of matmul and cdist: a group folds every pair of rows from two panels, by way of
// shared memory, with each thread holding a square of results in registers.
import type { Planner } from "../api/context.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import { constant } from "../ir/machine.js";
import type { SharedArray } from "../ir/shared.js";
import type { Value, ValueLike } from "../ir/value.js";
import { ceilDiv, range } from "../layout/shape.js";
import { Accumulator, type Fold } from "./fold.js";
import { RUN, type Panel, type Span } from "./panel.js";

export interface Tiling {
  /** Threads along each side of a tile. */
  readonly threads: number;
  /** Results for each thread along each side. */
  readonly results: number;
  readonly depth: number;
  /** With 2, the next stretch of the panels is fetched while this one is folded. */
  readonly stages: number;
}

export const sideOf = ({ threads, results }: Tiling): number => threads * results;

/** One run of padding spreads the depths of a row over the banks of shared memory. */
const pitchOf = (tiling: Tiling): number => sideOf(tiling) + RUN;

const cellsOf = (tiling: Tiling): number => pitchOf(tiling) * tiling.depth * tiling.stages;

/** The largest tiling that the registers and shared memory hold, and that the results can fill. */
export function tilingFor(
  { profile, info }: Planner,
  [batch, m, n]: readonly [number, number, number],
  inputs: readonly DType[],
  accumulator: readonly DType[],
): Tiling {
  const bytesOf = (dtypes: readonly DType[]): number =>
    dtypes.reduce((sum, dtype) => sum + Math.max(4, itemSize(dtype)), 0);
  const side = profile.tileThreads * profile.tileResults;
  const isLarge =
    bytesOf([...inputs, ...accumulator]) <= 12 &&
    Math.min(m, n) > side / 2 &&
    batch * ceilDiv(m, side) * ceilDiv(n, side) >= profile.fillingGroups / 8;
  let tiling = {
    threads: profile.tileThreads,
    results: isLarge ? profile.tileResults : RUN,
    depth: profile.tileDepth,
    stages: profile.tileStages,
  };
  while (tiling.depth > RUN && cellsOf(tiling) * bytesOf(inputs) > info.limits.maxSharedBytes) {
    tiling = { ...tiling, depth: tiling.depth / 2 };
  }
  return tiling;
}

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
  /** The tile's first row in each panel. */
  readonly corner: readonly [row: Value, column: Value];
  /** The stretch of the inner axis to fold. */
  readonly start: Value;
  readonly stop: Value;
}

/** The threads that keep a core of a GPU busy, if each has plenty of independent work. */
const BUSY_THREADS = 384;

/** Neighbouring threads load this many neighbouring depths, which fill one sector of memory. */
const SECTOR = 8;

/** One panel's stages in shared memory, each of `depth` levels, which are numbered straight on. */
class Stages {
  readonly #cells: SharedArray;
  /** The runs in one stage. */
  readonly #runs: number;

  constructor(
    private readonly k: Builder,
    private readonly tiling: Tiling,
    private readonly panel: Panel,
    private readonly firstRow: Value,
  ) {
    this.#cells = k.shared(panel.dtype, cellsOf(tiling), "tile");
    this.#runs = (sideOf(tiling) * tiling.depth) / RUN;
  }

  get(row: Value, level: Value): Value[] {
    return this.#cells.getRun(this.#locate(row, level), RUN);
  }

  /** Fills the first stage from a depth on. */
  copy(from: Value): void {
    const { k } = this;
    k.loop({ start: k.thread, stop: this.#runs, step: k.groupSize }, (run) => {
      const [row, level] = this.#place(run);
      this.#cells.setRun(this.#locate(row, level), this.#load(row, from.add(level)));
    });
  }

  /** Loads a stage into registers now, and gives the function that stores it from a level on. */
  fetch(from: Value): (firstLevel: Value) => void {
    const { k } = this;
    // A branch round the loads would make the compiler wait for them, so spare threads load too.
    const own = this.#place(k.thread.and(this.#runs - 1));
    const fetched = range(ceilDiv(this.#runs, k.groupSize)).map((round) => {
      const steps = this.#place(constant(round * k.groupSize, "int32"));
      const [row, level] = own.map((at, axis) => at.add(steps[axis]));
      return { row, level, run: this.#load(row, from.add(level)) };
    });
    return (firstLevel) =>
      k.when(this.#runs >= k.groupSize || k.thread.lt(this.#runs), () => {
        for (const { row, level, run } of fetched) {
          this.#cells.setRun(this.#locate(row, level.add(firstLevel)), run);
        }
      });
  }

  /** The row and level of a run, each taken from bits of its number that the other leaves alone. */
  #place(run: Value): Value[] {
    const along = this.panel.adjacent === "row" ? 1 : Math.min(SECTOR, this.tiling.depth);
    const across = sideOf(this.tiling) / RUN;
    const rest = run.shr(Math.log2(along));
    const level = rest
      .shr(Math.log2(across))
      .mul(along)
      .add(run.and(along - 1));
    return [rest.and(across - 1).mul(RUN), level];
  }

  /** Counted in runs first, which a dialect whose arrays hold vectors can then see. */
  #locate(row: Value, level: Value): Value {
    return level
      .mul(pitchOf(this.tiling) / RUN)
      .add(row.shr(Math.log2(RUN)))
      .mul(RUN);
  }

  #load(row: Value, depth: Value): Value[] {
    return this.panel.run(this.firstRow.add(row), depth);
  }
}

/**
 * A thread's row and column in the square of threads. Each pair of threads shares a column, and each
 * second pair a row: NVIDIA's GPUs then load a vector from shared memory in half the cycles.
 */
function placeOf(thread: Value, { threads }: Tiling): Value[] {
  const bits = Math.log2(threads);
  return [thread.shr(bits).and(-2).add(thread.and(1)), thread.shr(1).and(threads - 1)];
}

/** Folds one tile. The whole group, of `threads`² threads, must call it together. */
export function foldTile(k: Builder, tiling: Tiling, job: TileJob): Tile {
  const { threads, results, depth, stages } = tiling;
  const { panels, corner } = job;
  // A lone group would leave its core idle at every barrier.
  k.leaveRoomFor(ceilDiv(BUSY_THREADS, k.groupSize));
  const staged = panels.map((panel, side) => new Stages(k, tiling, panel, corner[side]));

  // A thread's runs lie apart, so that neighbouring threads touch neighbouring memory.
  const runStarts = placeOf(k.thread, tiling).map((place) =>
    range(results / RUN).map((run) => place.add(run * threads).mul(RUN)),
  );
  const [rows, columns] = runStarts.map((starts, side) =>
    starts.flatMap((at) => range(RUN).map((i) => corner[side].add(at).add(i))),
  );
  const totals = rows.map(() => columns.map(() => new Accumulator(job.fold, job.accumulator)));

  const { span } = panels[0];
  const edges = span && { top: span(corner[0]), bottom: span(corner[0].add(sideOf(tiling) - 1)) };
  const start = edges ? job.start.max(edges.top.start) : job.start;
  const stop = edges ? job.stop.min(edges.bottom.stop) : job.stop;

  const foldStaged = (from: Value, firstLevel: ValueLike): void => {
    const foldLevel = (level: Value, spans?: readonly Span[]): void => {
      const [left, right] = runStarts.map((starts, side) =>
        starts.flatMap((row) => staged[side].get(row, level.add(firstLevel))),
      );
      const at = from.add(level);
      totals.forEach((row, i) =>
        k.when(!spans || at.ge(spans[i].start).and(at.lt(spans[i].stop)), () =>
          row.forEach((total, j) => total.add([left[i], right[j]])),
        ),
      );
    };
    const isWhole = from.add(depth).le(edges ? stop.min(edges.top.stop) : stop);
    k.when(
      edges ? isWhole.and(from.ge(edges.bottom.start)) : isWhole,
      () => k.loop({ stop: depth, unroll: Math.min(depth, 16) }, (level) => foldLevel(level)),
      () => {
        // Stopping short needs no padding value, which a general fold would not have.
        const spans = span && rows.map(span);
        k.loop(stop.sub(from).min(depth).astype("int32"), (level) => foldLevel(level, spans));
      },
    );
  };

  if (stages === 1) {
    k.loop({ start, stop, step: depth }, (from) => {
      staged.forEach((side) => side.copy(from));
      k.barrier();
      foldStaged(from, 0);
      k.barrier();
    });
  } else {
    k.when(start.lt(stop), () => staged.forEach((side) => side.copy(start)));
    k.barrier();
    k.loop({ start, stop, step: depth }, (from) => {
      const firstLevel = from.sub(start).and(depth).astype("int32");
      const stores = staged.map((side) => side.fetch(from.add(depth)));
      foldStaged(from, firstLevel);
      stores.forEach((store) => store(firstLevel.xor(depth)));
      k.barrier();
    });
  }
  return { rows, columns, totals };
}
