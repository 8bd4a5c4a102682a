// A panel's way through shared memory. The stages' levels are numbered straight on, from one stage
// into the next.
import type { Builder } from "../ir/builder.js";
import { constant } from "../ir/machine.js";
import type { SharedArray } from "../ir/shared.js";
import type { Value } from "../ir/value.js";
import { ceilDiv, range } from "../layout/shape.js";
import { RUN, type Panel } from "./panel.js";
import { pitchOf, type Tiling } from "./tiling.js";

/** So many neighbouring threads follow the depth, where that is adjacent, and fill a sector. */
const SECTOR = 8;

/** A thread loads a piece at a time: a run of rows at one or more depths. */
export class Stages {
  readonly #cells: SharedArray;
  /** The depths in a piece, and the pieces in a stage. */
  readonly #depths: number;
  readonly #pieces: number;

  constructor(
    private readonly k: Builder,
    private readonly tiling: Tiling,
    private readonly panel: Panel,
    private readonly firstRow: Value,
  ) {
    const runs = (tiling.side * tiling.depth) / RUN;
    this.#cells = k.shared(panel.dtype, pitchOf(tiling) * tiling.depth * tiling.stages, "tile");
    this.#depths = panel.runs ? Math.min(RUN, ceilDiv(runs, k.groupSize)) : 1;
    this.#pieces = runs / this.#depths;
  }

  get(row: Value, level: Value): Value[] {
    if (this.tiling.laneColumns) return this.#across(row, level).map((at) => this.#cells.get(at));
    return this.#cells.getRun(this.#locate(row, level), RUN);
  }

  /** Fills the first stage from a depth on. */
  copy(from: Value): void {
    const { k } = this;
    k.loop({ start: k.thread, stop: this.#pieces, step: k.groupSize }, (piece) => {
      const [row, level] = this.#place(piece);
      this.#store(row, level, this.#load(row, from.add(level)));
    });
  }

  /** Loads a stage into registers now, and gives the function that stores it from a level on. */
  fetch(from: Value): (firstLevel: Value) => void {
    const { k } = this;
    // A branch round the loads would make the compiler wait for them, so spare threads load too.
    const own = this.#place(k.thread.and(this.#pieces - 1));
    const fetched = range(ceilDiv(this.#pieces, k.groupSize)).map((round) => {
      const steps = this.#place(constant(round * k.groupSize, "int32"));
      const [row, level] = own.map((at, axis) => at.add(steps[axis]));
      return { row, level, runs: this.#load(row, from.add(level)) };
    });
    return (firstLevel) =>
      k.when(this.#pieces >= k.groupSize || k.thread.lt(this.#pieces), () => {
        for (const { row, level, runs } of fetched) this.#store(row, level.add(firstLevel), runs);
      });
  }

  /** The row and level of a piece, each from bits of its number that the other leaves alone. */
  #place(piece: Value): Value[] {
    const { side, depth, laneColumns } = this.tiling;
    const along =
      this.panel.adjacent === "row" || laneColumns ? 1 : Math.min(SECTOR, depth / this.#depths);
    const across = side / RUN;
    const rest = piece.shr(Math.log2(along));
    const level = rest
      .shr(Math.log2(across))
      .mul(along)
      .add(piece.and(along - 1));
    return [rest.and(across - 1).mul(RUN), level.mul(this.#depths)];
  }

  /** Counted in runs first, which a dialect whose arrays hold vectors can then see. */
  #locate(row: Value, level: Value): Value {
    return level
      .mul(pitchOf(this.tiling) / RUN)
      .add(row.shr(Math.log2(RUN)))
      .mul(RUN);
  }

  /** For lanes, the runs of neighbouring threads are interleaved, so that one instruction loads a row for each. */
  #across(row: Value, level: Value): Value[] {
    const lane = row.shr(Math.log2(RUN)).and(RUN - 1);
    const first = level.mul(pitchOf(this.tiling)).add(row.and(-RUN * RUN).add(lane));
    return range(RUN).map((i) => first.add(i * RUN));
  }

  #load(row: Value, depth: Value): Value[][] {
    const first = this.firstRow.add(row);
    return this.panel.runs?.(first, depth, this.#depths) ?? [this.panel.run(first, depth)];
  }

  #store(row: Value, level: Value, runs: readonly Value[][]): void {
    for (const [d, run] of runs.entries()) {
      if (this.tiling.laneColumns)
        this.#across(row, level.add(d)).forEach((at, i) => this.#cells.set(at, run[i]));
      else this.#cells.setRun(this.#locate(row, level.add(d)), run);
    }
  }
}
