// Stockham's transform of a tile: butterflies in registers, and exchanges through shared memory.
import type { DType, KernelArray, KernelBuilder, Value } from "@gpuarray/core";
import { partOf } from "../dtypes.js";
import { range } from "../integers.js";
import { butterfly } from "./butterfly.js";
import { Complex } from "./complex.js";
import { layoutBetween, layoutInOrder, type Layout } from "./layouts.js";
import type { Lookup } from "./lookup.js";
import type { Sharing, Stage, Tile } from "./tile.js";

/** Some elements of a line that one thread takes. They lie at `first`, and then `step` apart. */
export interface Task {
  readonly line: Value;
  readonly first: Value;
  readonly step: number;
  /** A thread that has run out of tasks repeats the last, so that only stores need a guard. */
  readonly isOwn: Value | true;
}

export interface Held extends Task {
  readonly values: readonly Complex[];
}

/** Any result of any line of the tile. */
export type Results = (line: Value, index: Value) => Complex;

/** What of a number goes into a cell. */
type Portion = (z: Complex) => Value;

/** Division that is cheaper for knowing that `n` is not negative. */
function divide(n: Value, divisor: number): [quotient: Value, remainder: Value] {
  const unsigned = n.astype("uint32");
  return [unsigned.quot(divisor).astype("int32"), unsigned.rem(divisor).astype("int32")];
}

/** A group at work on its tile. Every thread must make the same calls. */
export class Stockham {
  readonly #last: Stage;
  /** Of the results that leave each stage. */
  readonly #layouts = new Map<Stage, Layout>();
  #cells?: KernelArray;

  constructor(
    private readonly k: KernelBuilder,
    private readonly tile: Tile,
    private readonly dtype: DType,
    private readonly twiddles: Lookup,
  ) {
    const { rounds, gathering } = tile;
    this.#last = rounds.flat().at(-1) as Stage;
    for (const stages of rounds) {
      for (const [s, to] of stages.slice(1).entries())
        this.#layouts.set(stages[s], layoutBetween(tile, stages[s], to));
    }
    if (gathering) this.#layouts.set(this.#last, layoutInOrder(tile, this.#last, gathering));
  }

  /** This thread's part, if each line is shared out as `step` tasks. */
  tasks({ step, isAcross }: Sharing): Task[] {
    const { lines, threads } = this.tile;
    const [thread, total] = [this.k.thread.astype("int32"), lines * step];
    const divisor = isAcross ? lines : step;
    return range(Math.ceil(total / threads)).map((turn) => {
      const [start, isFull] = [turn * threads, (turn + 1) * threads <= total];
      // Whole rows of tasks are skipped outside the division, so that turns can share it.
      const wanted = thread.add(start % divisor);
      const left = total - start + (start % divisor);
      const [rows, column] = divide(isFull ? wanted : wanted.min(left - 1), divisor);
      const row = rows.add(Math.floor(start / divisor));
      const [line, first] = isAcross ? [column, row] : [row, column];
      return { line, first, step, isOwn: isFull || wanted.lt(left) };
    });
  }

  /** Runs a round's stages on the inputs of its first. */
  transform(round: number, inputs: Held[]): Held[] {
    const [stages, offset] = [this.tile.rounds[round], round * this.tile.length];
    return stages.reduce((held, stage, s) => {
      const { span } = stage;
      return (s === 0 ? held : this.#exchange(held, stages[s - 1], stage)).map((task) => {
        const [, within] = divide(task.first, span);
        const twiddled = task.values.map((z, q) =>
          q === 0 || span === 1 ? z : z.mul(this.twiddles(within.add(offset + q * span))),
        );
        return { ...task, values: butterfly(twiddled) };
      });
    }, inputs);
  }

  /**
   * Gives the means to read any of the last stage's results. `rehearse` must make the reads that will
   * follow, in their order: where the two parts take turns in shared memory, the first is fetched ahead.
   */
  publish(held: readonly Held[], rehearse: (results: Results) => void): Results {
    const layout = this.#layouts.get(this.#last) as Layout;
    const cellOf = (line: Value, index: Value): Value => line.mul(layout.linePitch).add(index);
    if (this.tile.room.isComplex) {
      const cells = this.#write(held, layout, (z) => z.as(this.dtype));
      return (line, index) => Complex.of(this.k, cells.get(cellOf(line, index)));
    }
    const realParts: Value[] = [];
    const cells = this.#write(held, layout, (z) => z.re);
    rehearse((line, index) => {
      realParts.push(cells.get(cellOf(line, index)));
      return held[0].values[0];
    });
    this.#write(held, layout, (z) => z.im);
    return (line, index) =>
      new Complex(this.k, realParts.shift() as Value, cells.get(cellOf(line, index)));
  }

  #exchange(held: readonly Held[], from: Stage, to: Stage): Held[] {
    const [layout, tasks] = [this.#layouts.get(from) as Layout, this.tasks(to)];
    const firstCells = tasks.map(({ line, first }) => {
      const [block, within] = divide(first, from.span);
      const [outer, q] = divide(block, from.radix);
      const butterfly = outer.mul(from.span).add(within);
      return q.mul(layout.outputPitch).add(line.mul(layout.linePitch)).add(butterfly);
    });
    // The inputs of a task come from butterflies that are this far apart.
    const gap = to.step / from.radix;
    const inputs = this.#carry((portion) => {
      let cells: KernelArray;
      return range(to.radix).flatMap((q) => {
        const offset = (q * gap) % layout.butterflies;
        if (offset === 0) cells = this.#write(held, layout, portion, q * gap);
        return firstCells.map((at) => cells.get(at.add(offset)));
      });
    });
    return tasks.map((task, t) => ({
      ...task,
      values: range(to.radix).map((q) => inputs[q * tasks.length + t]),
    }));
  }

  /** The numbers that `move` takes through shared memory, whole or else a part at a time. */
  #carry(move: (portion: Portion) => Value[]): Complex[] {
    const { k, tile, dtype } = this;
    if (tile.room.isComplex) return move((z) => z.as(dtype)).map((z) => Complex.of(k, z));
    const [re, im] = [move((z) => z.re), move((z) => z.im)];
    return re.map((part, i) => new Complex(k, part, im[i]));
  }

  /** Stores the results of the butterflies from `start` on that there is room for, for all threads to see. */
  #write(held: readonly Held[], layout: Layout, portion: Portion, start = 0): KernelArray {
    const { k } = this;
    if (this.#cells) k.barrier();
    const cells = (this.#cells ??= k.shared(
      this.tile.room.isComplex ? this.dtype : partOf(this.dtype),
      Math.max(...[...this.#layouts.values()].map((own) => own.cells)),
    ));
    for (const { line, first, step, isOwn, values } of held) {
      const butterfly = first.sub(start);
      const at = line.mul(layout.linePitch).add(butterfly);
      const hasAll = layout.butterflies === step;
      k.when(hasAll ? isOwn : butterfly.astype("uint32").lt(layout.butterflies).and(isOwn), () =>
        values.forEach((z, q) => cells.set(at.add(q * layout.outputPitch), portion(z))),
      );
    }
    k.barrier();
    return cells;
  }
}
