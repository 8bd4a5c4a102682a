// The factorisations finish a column, and then change the later ones by a matrix of rank one.
import type { Value } from "@gpuarray/core";
import { conjugate } from "./scalars.js";
import type { Matrix, Span, Team, Vector } from "./team.js";

/** A matrix in the course of those steps. The whole team takes each of them. */
export interface Panel {
  /** Opens column `j`, which every thread may then read until it is finished. */
  open(j: Value): Vector;
  /** Sets the open column's diagonal element, and divides those below it. Gives those. */
  finish(j: Value, diagonal: Value, divisor: Value): Vector;
  /** Multiplies a block that reaches to the last row by I − τ·v·vᴴ. */
  reflect(firstRow: Value, columns: Span, v: Vector, tau: Value): void;
  store(to: Matrix): void;
  /** The result where the team holds matrices, for all its threads to read. */
  held(): Matrix;
}

/** Works on a matrix that the team already holds, and so at any size. */
export class PanelInPlace implements Panel {
  constructor(
    private readonly team: Team,
    private readonly a: Matrix,
  ) {}

  open(j: Value): Vector {
    return (i) => this.a.get(i, j);
  }

  finish(j: Value, diagonal: Value, divisor: Value): Vector {
    const { team, a } = this;
    team.sync();
    team.each([j, a.rows], (i) => a.set(i, j, i.eq(j).select(diagonal, a.get(i, j).div(divisor))));
    team.sync();
    return this.open(j);
  }

  /** Takes v[i]·weight[c] from each element of a block that reaches to the last row. */
  subtract(firstRow: Value, columns: Span, v: Vector, weight: Vector): void {
    this.team.columns(columns, (c) => this.#takeFrom(c, firstRow, v, weight(c)));
    this.team.sync();
  }

  reflect(firstRow: Value, columns: Span, v: Vector, tau: Value): void {
    const { team, a } = this;
    team.sumColumns(
      { rows: [firstRow, a.rows], columns },
      [a.dtype],
      (c) => (i) => [conjugate(v(i)).mul(a.get(i, c))],
      (c, [sum]) => this.#takeFrom(c, firstRow, v, tau.mul(sum)),
    );
    team.sync();
  }

  store(to: Matrix): void {
    this.team.copy(this.a, to);
  }

  held(): Matrix {
    return this.a;
  }

  #takeFrom(column: Value, firstRow: Value, v: Vector, weight: Value): void {
    const [{ team, a }, factor] = [this, weight.neg()];
    team.rewrite(a, [firstRow, a.rows], column, (i) =>
      team.k.mulAdd(v(i), factor, a.get(i, column)),
    );
  }
}
