// Where the entries of a tally meet before they reach its table: in a thread, then in its group.
import type { GpuArray } from "../api/array.js";
import type { Traced } from "../api/launch.js";
import type { Builder } from "../ir/builder.js";
import { computeIf, variable, when, type Variable } from "../ir/control.js";
import { constant } from "../ir/machine.js";
import type { SharedArray } from "../ir/shared.js";
import { asIndex } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import { worst, type Extreme } from "./extremes.js";
import { coordinatesIn } from "./sweep.js";
import { ripple } from "./words.js";

export type Operator = "add" | Extreme;

export interface TableArgs {
  /** An array for each word of a total. */
  readonly table: readonly GpuArray[];
  readonly slots: number;
  /** The cells that each slot has, so that neighbouring threads use their own. A power of two. */
  readonly copies: number;
}

export interface TableSpec {
  readonly operator: Operator;
  /** How many totals a group keeps. A power of two. */
  readonly cells: number;
  /**
   * Whether there are more slots than cells. A cell then goes to the first slot that asks for it,
   * as a frequent one soon will, and the other slots' entries go straight to the table.
   */
  readonly isCache: boolean;
  /** Whether a thread holds back its entries for as long as they have one slot. */
  readonly holds: boolean;
}

const NO_SLOT = -1;

/** 2³² over the golden ratio. */
const FIBONACCI = 0x9e3779b9;

/** A total in a thread's registers. */
class Total {
  readonly #words: readonly Variable[];

  constructor(
    private readonly operator: Operator,
    private readonly blank: readonly Value[],
  ) {
    this.#words = blank.map((word) => variable(word, "total"));
  }

  get words(): Value[] {
    return this.#words.map((word) => word.get());
  }

  clear(): void {
    this.#words.forEach((word, i) => word.set(this.blank[i]));
  }

  fold(words: readonly Value[]): void {
    ripple(words, (i, operand) => {
      const old = this.#words[i].get();
      this.#words[i].set(old[this.operator](operand));
      return old;
    });
  }
}

/** A group's share of a tally. All its threads must make it, and flush it. */
export class GroupTable {
  readonly #blank: readonly Value[];
  readonly #cells: readonly SharedArray[];
  /** In a cache, the slot that has each cell. */
  readonly #owners: SharedArray | undefined;
  readonly #held: { readonly slot: Variable; readonly total: Total } | undefined;

  constructor(
    private readonly k: Builder,
    private readonly args: Traced<TableArgs>,
    private readonly spec: TableSpec,
  ) {
    const { operator, cells, isCache, holds } = spec;
    const { dtype } = args.table[0];
    const blank = constant(operator === "add" ? 0 : worst(operator, dtype), dtype);
    this.#blank = args.table.map(() => blank);
    if (holds) {
      const slot = variable(args.slots.astype("int32"), "slot");
      this.#held = { slot, total: new Total(operator, this.#blank) };
    }
    this.#cells = args.table.map(() => k.shared(dtype, cells, "totals"));
    this.#owners = isCache ? k.shared("int32", cells, "owners") : undefined;
    this.#forEach(isCache ? cells : args.slots.mul(args.copies), (cell) => {
      for (const word of this.#cells) word.set(cell, blank);
      this.#owners?.set(cell, NO_SLOT);
    });
    k.barrier();
  }

  enter(place: Value, value: readonly Value[]): void {
    const slot = place.astype("int32");
    const words = value.map((word) => word.astype(this.#blank[0].dtype));
    const held = this.#held;
    if (!held) return this.#toGroup(slot, words);
    when(slot.ne(held.slot.get()), () => {
      this.#toGroup(held.slot.get(), held.total.words);
      held.slot.set(slot);
      held.total.clear();
    });
    held.total.fold(words);
  }

  flush(): void {
    const { k, args, spec } = this;
    const wordsIn = (cell: Value): Value[] => this.#cells.map((word) => word.get(cell));
    if (this.#held) this.#toGroup(this.#held.slot.get(), this.#held.total.words);
    k.barrier();
    const owners = this.#owners;
    if (owners)
      return this.#forEach(spec.cells, (cell) => this.#toTable(owners.get(cell), wordsIn(cell)));
    this.#forEach(args.slots, (slot) => {
      const total = new Total(spec.operator, this.#blank);
      // Each thread starts at another copy, and so in another bank.
      k.loop(args.copies, (i) => total.fold(wordsIn(this.#copyOf(slot, slot.add(i)))));
      this.#toTable(slot, total.words);
    });
  }

  #toGroup(slot: Value, words: readonly Value[]): void {
    when(slot.lt(this.args.slots), () => {
      if (!this.#owners) return this.#toCell(this.#copyOf(slot, this.k.thread), words);
      const cell = this.#cacheCellOf(slot);
      const owner = this.#owners.update("compareExchange", cell, slot, constant(NO_SLOT, "int32"));
      when(
        owner.eq(NO_SLOT).or(owner.eq(slot)),
        () => this.#toCell(cell, words),
        () => this.#toTable(slot, words),
      );
    });
  }

  #forEach(count: Value | number, visit: (i: Value) => void): void {
    this.k.loop({ start: this.k.thread, stop: count, step: this.k.groupSize }, visit);
  }

  #copyOf(slot: Value, turn: Value): Value {
    const { copies } = this.args;
    return asIndex(slot, copies)
      .mul(copies)
      .add(turn.and(copies.sub(1)));
  }

  /** Neighbours stay neighbours, while slots a power of two apart do not collide. */
  #cacheCellOf(slot: Value): Value {
    const { cells } = this.spec;
    const bits = Math.log2(cells);
    const turn = slot
      .astype("uint32")
      .shr(bits)
      .mul(FIBONACCI)
      .shr(32 - bits);
    return slot.add(turn.astype("int32")).and(cells - 1);
  }

  #toCell(cell: Value, words: readonly Value[]): void {
    this.#update(words, (i, operand) => this.#cells[i].update(this.spec.operator, cell, operand));
  }

  #toTable(slot: Value, words: readonly Value[]): void {
    const { table, slots } = this.args;
    const at = coordinatesIn(table[0], asIndex(slot, slots));
    this.#update(words, (i, operand) =>
      table[i].storage.update(this.spec.operator, table[i].locate(at), operand),
    );
  }

  /** Spends no atomic on a word that would change nothing. */
  #update(words: readonly Value[], update: (i: number, operand: Value) => Value): void {
    const [blank] = this.#blank;
    ripple(words, (i, operand) => computeIf(operand.ne(blank), blank, () => update(i, operand)));
  }
}
