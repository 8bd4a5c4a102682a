// Stockham's transform of a tile: butterflies in registers, and exchanges through shared memory.
import type { KernelArray, KernelBuilder, KernelInput, Value } from "@gpuarray/core";
import { partOf } from "../dtypes.js";
import { range } from "../integers.js";
import { butterfly } from "./butterfly.js";
import { Complex } from "./complex.js";
import type { Line } from "./steps.js";
import { pitchesBetween, type Pitches, type Sharing, type Stage, type Tile } from "./tile.js";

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

type Part = "re" | "im";

/** Division that is cheaper for knowing that `n` is not negative. */
function divide(n: Value, divisor: number): [quotient: Value, remainder: Value] {
  const unsigned = n.astype("uint32");
  return [unsigned.quot(divisor).astype("int32"), unsigned.rem(divisor).astype("int32")];
}

/** A group at work on its tile. Every thread must make the same calls. */
export class Stockham {
  readonly #planes: readonly KernelArray[];
  readonly #thread: Value;
  readonly #last: Stage;
  /** Of the exchange that leaves each stage. */
  readonly #pitches = new Map<Stage, Pitches>();
  #isSharedInUse = false;

  constructor(
    private readonly k: KernelBuilder,
    private readonly tile: Tile,
    private readonly twiddles: KernelInput,
  ) {
    this.#thread = k.thread.astype("int32");
    this.#last = tile.rounds.flat().at(-1) as Stage;
    const exchanges = tile.rounds.flatMap((own) =>
      own.slice(1).map((to, s): [Stage, Sharing] => [own[s], to]),
    );
    if (tile.gathering) exchanges.push([this.#last, tile.gathering]);
    for (const [from, to] of exchanges) this.#pitches.set(from, pitchesBetween(tile, from, to));
    const sizes = [...this.#pitches].map(([{ radix }, { output }]) => radix * output);
    this.#planes = range(sizes.length && tile.planes).map(() =>
      k.shared(partOf(twiddles.dtype), Math.max(...sizes)),
    );
  }

  /** This thread's part, if each line is shared out as `step` tasks. */
  tasks({ step, isAcross }: Sharing): Task[] {
    const { lines, threads } = this.tile;
    const total = lines * step;
    return range(Math.ceil(total / threads)).map((turn) => {
      const [isFull, wanted] = [(turn + 1) * threads <= total, this.#thread.add(turn * threads)];
      const task = isFull ? wanted : wanted.min(total - 1);
      const [line, first] = isAcross ? divide(task, lines).reverse() : divide(task, step);
      return { line, first, step, isOwn: isFull || wanted.lt(total) };
    });
  }

  /** Runs a round's stages on the inputs of its first. */
  transform(round: number, inputs: Held[]): Held[] {
    const { k, tile, twiddles } = this;
    const [stages, offset] = [tile.rounds[round], round * tile.length];
    return stages.reduce((held, stage, s) => {
      const { span } = stage;
      return (s === 0 ? held : this.#exchange(held, stages[s - 1], stage)).map((task) => {
        const [, within] = divide(task.first, span);
        const twiddled = task.values.map((z, q) =>
          q === 0 || span === 1
            ? z
            : z.mul(Complex.of(k, twiddles.get(within.add(offset + q * span)))),
        );
        return { ...task, values: butterfly(twiddled) };
      });
    }, inputs);
  }

  /** Leaves the results in shared memory, and gives the means to read any line of them. */
  publish(results: readonly Held[]): (line: Value) => Line {
    this.#write(results, this.#last, ["re", "im"]);
    return (line) => (i) => {
      const at = this.#cellOf(this.#last, line, i);
      return new Complex(this.k, this.#planes[0].get(at), this.#planes[1].get(at));
    };
  }

  #exchange(held: readonly Held[], from: Stage, to: Stage): Held[] {
    const tasks = this.tasks(to);
    const read = (plane: KernelArray): Value[][] =>
      tasks.map(({ line, first, step }) => {
        const at = this.#cellOf(from, line, first);
        return range(to.radix).map((q) => plane.get(at.add((q * step) / from.radix)));
      });
    const turns: Part[][] = this.#planes.length === 2 ? [["re", "im"]] : [["re"], ["im"]];
    const [re, im] = turns.flatMap((parts) => {
      this.#write(held, from, parts);
      return this.#planes.map(read);
    });
    return tasks.map((task, t) => ({
      ...task,
      values: re[t].map((part, q) => new Complex(this.k, part, im[t][q])),
    }));
  }

  #write(held: readonly Held[], stage: Stage, parts: readonly Part[]): void {
    const { k } = this;
    const pitches = this.#pitches.get(stage) as Pitches;
    if (this.#isSharedInUse) k.barrier();
    for (const { line, first, isOwn, values } of held) {
      const at = line.mul(pitches.line).add(first);
      k.when(isOwn, () => {
        for (const [p, part] of parts.entries())
          values.forEach((z, q) => this.#planes[p].set(at.add(q * pitches.output), z[part]));
      });
    }
    k.barrier();
    this.#isSharedInUse = true;
  }

  /** Where a stage has left the element that is now at `index` of its line. */
  #cellOf(stage: Stage, line: Value, index: Value): Value {
    const pitches = this.#pitches.get(stage) as Pitches;
    const [block, within] = divide(index, stage.span);
    const isLast = stage.span * stage.radix === this.tile.length;
    const [outer, q] = isLast ? [undefined, block] : divide(block, stage.radix);
    const at = q.mul(pitches.output).add(line.mul(pitches.line)).add(within);
    return outer ? at.add(outer.mul(stage.span)) : at;
  }
}
