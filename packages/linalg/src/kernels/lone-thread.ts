import type { DType, KernelArray, KernelVariable, Value } from "@gpuarray/core";
import { range } from "../matrices.js";
import { Team, type Index, type Matrix, type Span, type Visit } from "./team.js";

/**
 * A team of one, for tiny matrices. Its loops are unrolled, so nearly every index is a constant, the
 * branches on it fold away, and the matrix stays in registers.
 */
export class LoneThread extends Team {
  /** The loops' indices. Knowing them again spares tracing a branch for each cell. */
  readonly #indices = range(this.crew.capacity).map((i) => this.index(i));
  /** A kernel's results all have one dtype, and take turns in this. */
  #staged?: KernelArray;

  steps(span: Span, visit: Visit): void {
    this.#unrolled(this.#indices, span, visit);
  }

  stepsBack(span: Span, visit: Visit): void {
    this.#unrolled(this.#indices.toReversed(), span, visit);
  }

  readonly each = (span: Span, visit: Visit): void => this.steps(span, visit);
  readonly rows = this.each;
  readonly columns = this.each;

  cells(rows: Index, columns: Index, visit: (i: Value, j: Value) => void): void {
    this.steps([0, rows], (i) => this.steps([0, columns], (j) => visit(i, j)));
  }

  sync(): void {}

  protected merge(own: Value[]): Value[] {
    return own;
  }

  sumColumns(...[{ rows, columns }, dtypes, terms, visit]: Parameters<Team["sumColumns"]>): void {
    const zeros = dtypes.map((dtype) => this.k.constant(0, dtype));
    const add = (a: Value[], b: Value[]): Value[] => a.map((x, i) => x.add(b[i]));
    this.steps(columns, (j) => visit(j, this.fold(rows, zeros, terms(j), add)));
  }

  protected any(condition: Value): Value {
    return condition;
  }

  /** Each thread's own stores would lie apart, so the group stores its matrices together. */
  override copy(from: Matrix, to: Matrix): Matrix {
    const { k, crew } = this;
    const { rows, columns, ofThread } = to;
    if (!ofThread) return super.copy(from, to);
    if (this.#staged) k.barrier();
    const staged = (this.#staged ??= k.shared(to.dtype, [k.groupSize, crew.capacity ** 2 + 1]));
    this.cells(rows, columns, (i, j) =>
      staged.set([k.thread, i.mul(columns).add(j)], from.get(i, j)),
    );
    k.barrier();
    this.cells(rows, columns, (i, j) => {
      const at = i.mul(columns).add(j).mul(k.groupSize).add(k.thread);
      const [thread, cell] = [at.quot(rows.mul(columns)), at.rem(rows.mul(columns))];
      ofThread(thread).set(cell.quot(columns), cell.rem(columns), staged.get([thread, cell]));
    });
    return to;
  }

  matrix(dtype: DType, rows: Value, columns: Value | 1): Matrix {
    const { k, crew } = this;
    const cells = range(crew.capacity).map(() =>
      range(columns === 1 ? 1 : crew.capacity).map(() => k.variable(0, dtype)),
    );
    const pick = <T>(items: T[], at: Index, use: (item: T) => void): void => {
      const known = typeof at === "number" ? at : this.#indices.indexOf(at);
      return known >= 0 ? use(items[known]) : this.#pick(items, this.index(at), use);
    };
    const withCell = (i: Index, j: Index, use: (cell: KernelVariable) => void): void =>
      pick(cells, i, (row) => pick(row, j, use));
    return {
      dtype,
      rows,
      columns: this.index(columns),
      get(i, j) {
        const found = k.variable(0, dtype);
        withCell(i, j, (cell) => found.set(cell.get()));
        return found.get();
      },
      set: (i, j, value) => withCell(i, j, (cell) => cell.set(value)),
    };
  }

  /** Uses the item at an index that only the device knows. Branches keep the items in registers. */
  #pick<T>(items: readonly T[], at: Value, use: (item: T) => void): void {
    const among = (start: number, stop: number): void => {
      if (stop - start === 1) return use(items[start]);
      const middle = (start + stop) >> 1;
      this.k.when(
        at.lt(middle),
        () => among(start, middle),
        () => among(middle, stop),
      );
    };
    among(0, items.length);
  }

  #unrolled(indices: Value[], [start, stop]: Span, visit: Visit): void {
    for (const i of indices)
      this.k.when(i.ge(start), () => this.k.when(i.lt(stop), () => visit(i)));
  }
}
