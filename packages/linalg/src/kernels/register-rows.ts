// Elimination with whole rows in each thread's registers. A step then shares just one vector, the
// search for a pivot loads nothing, and a swap moves nothing.
import type { KernelVariable, Value } from "@gpuarray/core";
import { range } from "../matrices.js";
import type { Matrix, Team } from "./team.js";

interface Row {
  /** Where it was loaded from. One past the last row repeats that, and must not be stored. */
  readonly index: Value;
  /** The columns that are left. Only constants index registers, so the next is always the first. */
  readonly cells: readonly KernelVariable[];
}

export class RegisterRows {
  readonly own: readonly Row[];

  constructor(
    private readonly team: Team,
    private readonly a: Matrix,
    [count, width]: readonly [count: number, width: number],
  ) {
    const { k } = team;
    this.own = range(count).map((n) => ({
      index: k.thread.add(n * k.groupSize),
      cells: range(width).map(() => k.variable(0, a.dtype)),
    }));
    for (const row of this.own) this.load(row);
  }

  load({ index, cells }: Row): void {
    const { a } = this;
    const [i, last] = [index.min(a.rows.sub(1)), a.columns.sub(1)];
    cells.forEach((cell, c) => cell.set(a.get(i, last.min(c))));
  }

  /** Takes each row's factor times `weight` from it, and drops the first column. */
  advance(factors: readonly Value[], weight: (column: number) => Value): void {
    const negated = factors.map((factor) => factor.neg());
    for (let c = 1; c < this.own[0].cells.length; c++) {
      const x = weight(c);
      this.own.forEach(({ cells }, n) =>
        cells[c - 1].set(this.team.k.mulAdd(negated[n], x, cells[c].get())),
      );
    }
  }
}
