// The threads that work on one matrix. An algorithm is written once against this, and runs in one
// thread's registers, in a group's shared memory, or on device memory.
import type { DType, KernelBuilder, Value, ValueLike } from "@gpuarray/core";

export type Index = Value | number;

/** From `start` up to `stop`. */
export type Span = readonly [start: Index, stop: Index];

export interface Matrix {
  readonly dtype: DType;
  readonly rows: Value;
  readonly columns: Value;
  readonly get: (row: Index, column: Index) => Value;
  readonly set: (row: Index, column: Index, value: ValueLike) => void;
  /** For a lone thread's matrix in device memory: that of another thread in its group. */
  readonly ofThread?: (thread: Value) => Matrix;
}

/** Some elements of a row or a column. */
export type Vector = (i: Value) => Value;

/** How many rows each thread keeps in its registers, and how many columns those have. */
export type Registers = readonly [rows: number, columns: number];

/** How a team is made up. Each new one compiles a program. */
export interface Crew {
  /** The longest side that it holds near at hand, or 0 if it works on device memory. */
  readonly capacity: number;
  /** Whether each thread has a matrix of its own. */
  readonly isLone?: boolean;
  /** For reflections, how many rows of its one column each thread keeps in registers, if any. */
  readonly rowsEach?: number;
  /** For elimination, the whole rows that each thread keeps, if any. */
  readonly registers?: Registers;
  /** Its threads form a grid, and share out rows and columns. */
  readonly down: number;
  readonly across: number;
  /** Whether neighbouring threads take neighbouring columns, and not rows. */
  readonly isByRows?: boolean;
  /** Whether several groups share out the columns. They cannot wait for each other. */
  readonly isSplit?: boolean;
}

export type Visit = (i: Value) => void;

export abstract class Team {
  constructor(
    readonly k: KernelBuilder,
    readonly crew: Crew,
  ) {}

  /** Every thread takes each step, in order. */
  abstract steps(span: Span, visit: Visit): void;
  abstract stepsBack(span: Span, visit: Visit): void;
  /** Some one thread takes each index. */
  abstract each(span: Span, visit: Visit): void;
  abstract cells(rows: Index, columns: Index, visit: (i: Value, j: Value) => void): void;
  /** Nested, these two share out a block. */
  abstract rows(span: Span, visit: Visit): void;
  abstract columns(span: Span, visit: Visit): void;

  /** Each thread then sees what the others have stored. */
  abstract sync(): void;
  /** Gives every thread the combination of all their tuples. */
  protected abstract merge(own: Value[], combine: (a: Value[], b: Value[]) => Value[]): Value[];
  /** Visits each column as `columns` does, with the sums of its terms over some rows. */
  abstract sumColumns(
    spans: { readonly rows: Span; readonly columns: Span },
    dtypes: readonly DType[],
    terms: (j: Value) => (i: Value) => Value[],
    visit: (j: Value, sums: Value[]) => void,
  ): void;
  /** Whether a condition holds in any thread. */
  protected abstract any(condition: Value): Value;

  /** A matrix near at hand, with unknown contents. */
  abstract matrix(dtype: DType, rows: Value, columns: Value | 1): Matrix;

  index(i: Index): Value {
    return typeof i === "number" ? this.k.constant(i, "int32") : i;
  }

  /** A copy of `a` near at hand, or `a` itself if the team has no room. */
  hold(a: Matrix): Matrix {
    return this.crew.capacity > 0 ? this.copy(a, this.matrix(a.dtype, a.rows, a.columns)) : a;
  }

  /** Nothing is copied from a matrix to itself. */
  copy(from: Matrix, to: Matrix): Matrix {
    if (from !== to) this.cells(to.rows, to.columns, (i, j) => to.set(i, j, from.get(i, j)));
    this.sync();
    return to;
  }

  /** Gives every thread the combination of a term for each index. */
  fold(
    span: Span,
    identity: Value[],
    term: (i: Value) => Value[],
    combine: (a: Value[], b: Value[]) => Value[],
  ): Value[] {
    const totals = identity.map((x) => this.k.variable(x));
    const current = (): Value[] => totals.map((total) => total.get());
    this.each(span, (i) => combine(current(), term(i)).forEach((x, at) => totals[at].set(x)));
    return this.merge(current(), combine);
  }

  sum(span: Span, dtype: DType, term: (i: Value) => Value): Value {
    const zero = this.k.constant(0, dtype);
    return this.fold(
      span,
      [zero],
      (i) => [term(i)],
      ([a], [b]) => [a.add(b)],
    )[0];
  }

  /** Sweeps until no thread calls `goOn`. Gives whether the last of `most` sweeps still did. */
  iterate(most: number, sweep: (goOn: () => void) => void): Value {
    const { k } = this;
    const [isGoingOn, count] = [k.variable(true, "bool"), k.variable(0, "int32")];
    k.repeat((exit) => {
      const wantsMore = k.variable(false, "bool");
      sweep(() => wantsMore.set(true));
      isGoingOn.set(this.any(wantsMore.get()));
      count.set(count.get().add(1));
      k.when(isGoingOn.get().not().or(count.get().eq(most)), exit);
    });
    return isGoingOn.get();
  }

  /** `start` plus a sum of products, by this thread alone. */
  dot(span: Span, start: Value, factors: (i: Value) => [Value, Value]): Value {
    const total = this.k.variable(start);
    this.steps(span, (i) => total.set(this.k.mulAdd(...factors(i), total.get())));
    return total.get();
  }

  /** Replaces some rows of a column, as `rows` shares them out. */
  rewrite(a: Matrix, span: Span, column: Value, value: (i: Value) => Value): void {
    this.rows(span, (i) => a.set(i, column, value(i)));
  }
}
