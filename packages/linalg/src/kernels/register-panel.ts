import type { KernelVariable, Value } from "@gpuarray/core";
import { range } from "../matrices.js";
import { PanelInPlace, type Panel } from "./panel.js";
import { conjugate } from "./scalars.js";
import type { Index, Matrix, Span, Team, Vector, Visit } from "./team.js";
import { ThreadGroup } from "./thread-group.js";

/** A column in shared memory, in one stretch for each row of threads. */
interface SharedColumn {
  readonly get: Vector;
  readonly set: (i: Value, x: Value) => void;
  /** By place in the thread's own stretch. */
  readonly getOwn: (n: number) => Value;
  readonly setOwn: (n: number, x: Value) => void;
}

/** Stretches this much apart start in different banks, and can still be loaded as vectors. */
export const PADDING = 4;

/**
 * Each thread keeps a stretch of one column in registers, which suits a reflector's sums down the
 * columns. A step shares only one column, so its loads are broadcasts.
 */
class RegisterPanel implements Panel {
  readonly #cells: KernelVariable[];
  readonly #firstRow: Value;
  readonly #column: Value;
  readonly #opened: SharedColumn;
  /** The v of an update, with zeros outside its rows. */
  readonly #staged: SharedColumn;
  /** Its own column's, once that is finished. */
  readonly #diagonal: KernelVariable;
  #finishes = false;

  constructor(
    private readonly team: ThreadGroup,
    private readonly matrix: Matrix,
    private readonly rowsEach: number,
  ) {
    const { k, place } = team;
    const blank = (): KernelVariable => k.variable(0, matrix.dtype);
    this.#cells = range(rowsEach).map(blank);
    this.#diagonal = blank();
    [this.#firstRow, this.#column] = [place.row.mul(rowsEach), place.column];
    [this.#opened, this.#staged] = [this.#sharedColumn(), this.#sharedColumn()];
    // Rows past the last repeat it, which is cheaper than a test for each.
    const last = matrix.rows.sub(1);
    this.#inBlock(0, [0, matrix.columns], () =>
      this.#cells.forEach((cell, n) =>
        cell.set(matrix.get(this.#firstRow.add(n).min(last), this.#column)),
      ),
    );
  }

  open(j: Value): Vector {
    this.team.k.when(this.#column.eq(j), () =>
      this.#cells.forEach((cell, n) => this.#opened.setOwn(n, cell.get())),
    );
    this.team.sync();
    return this.#opened.get;
  }

  finish(j: Value, diagonal: Value, divisor: Value): Vector {
    const { team } = this;
    this.#finishes = true;
    team.k.when(this.#column.eq(j), () => this.#diagonal.set(diagonal));
    this.#eachRow((i) =>
      team.k.when(i.gt(j).and(i.lt(this.matrix.rows)), () =>
        this.#opened.set(i, this.#opened.get(i).div(divisor)),
      ),
    );
    return this.#opened.get;
  }

  reflect(firstRow: Value, columns: Span, v: Vector, tau: Value): void {
    const { team } = this;
    const own = team.k.variable(0, this.matrix.dtype);
    this.#stage(firstRow, v);
    this.#inBlock(firstRow, columns, () => {
      // Two chains hide the latency of each other's steps.
      const sums = [own.get(), own.get()];
      this.#cells.forEach((cell, n) => {
        sums[n % 2] = team.k.mulAdd(conjugate(this.#staged.getOwn(n)), cell.get(), sums[n % 2]);
      });
      own.set(sums[0].add(sums[1]));
    });
    const [sum] = team.sumDown([own.get()]);
    this.#inBlock(firstRow, columns, () => {
      const factor = tau.mul(sum).neg();
      this.#cells.forEach((cell, n) =>
        cell.set(team.k.mulAdd(this.#staged.getOwn(n), factor, cell.get())),
      );
    });
    this.#close(columns);
  }

  store(to: Matrix): void {
    const c = this.#column;
    this.#inBlock(0, [0, this.matrix.columns], () =>
      this.#cells.forEach((cell, n) => {
        const i = this.#firstRow.add(n);
        const x = this.#finishes ? i.eq(c).select(this.#diagonal.get(), cell.get()) : cell.get();
        this.team.k.when(i.lt(this.matrix.rows), () => to.set(i, c, x));
      }),
    );
    this.team.sync();
  }

  held(): Matrix {
    const { dtype, rows, columns } = this.matrix;
    const a = this.team.matrix(dtype, rows, columns);
    this.store(a);
    return a;
  }

  #sharedColumn(): SharedColumn {
    const { team, rowsEach } = this;
    const cells = team.k.shared(this.matrix.dtype, [team.crew.down, rowsEach + PADDING]);
    const at = (i: Value): [Value, Value] => [i.shr(Math.log2(rowsEach)), i.and(rowsEach - 1)];
    return {
      get: (i) => cells.get(at(i)),
      set: (i, x) => cells.set(at(i), x),
      getOwn: (n) => cells.get([team.place.row, n]),
      setOwn: (n, x) => cells.set([team.place.row, n], x),
    };
  }

  /** Takes back the finished column, which is the one before those just changed. */
  #close([start]: Span): void {
    if (this.#finishes) {
      this.team.k.when(this.#column.add(1).eq(start), () =>
        this.#cells.forEach((cell, n) => cell.set(this.#opened.getOwn(n))),
      );
    }
    this.team.sync();
  }

  /** Each row of a whole stretch always goes to the same thread. */
  #eachRow(visit: Visit): void {
    const { team, matrix, rowsEach } = this;
    team.each([0, matrix.rows.add(rowsEach - 1).and(-rowsEach)], visit);
  }

  /** Runs `body` in the threads that hold any of a block. */
  #inBlock(firstRow: Index, [start, stop]: Span, body: () => void): void {
    const [own, c] = [this.#firstRow, this.#column];
    const hasRows = own.lt(this.matrix.rows).and(own.add(this.rowsEach).gt(firstRow));
    this.team.k.when(hasRows.and(c.ge(start)).and(c.lt(stop)), body);
  }

  #stage(firstRow: Value, v: Vector): void {
    const { team, matrix } = this;
    this.#eachRow((i) => {
      const x = team.k.variable(0, matrix.dtype);
      team.k.when(i.ge(firstRow).and(i.lt(matrix.rows)), () => x.set(v(i)));
      this.#staged.set(i, x.get());
    });
    team.sync();
  }
}

export const panelOf = (team: Team, matrix: Matrix): Panel =>
  team instanceof ThreadGroup && team.crew.rowsEach
    ? new RegisterPanel(team, matrix, team.crew.rowsEach)
    : new PanelInPlace(team, team.hold(matrix));
