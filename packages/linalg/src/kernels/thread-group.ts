import type { DType, Value } from "@gpuarray/core";
import { range } from "../matrices.js";
import { Team, type Index, type Matrix, type Span, type Visit } from "./team.js";

/** How many loads from device memory a thread has in flight. */
const IN_FLIGHT = 4;

/** The most terms that a thread gathers between two barriers. */
const LONGEST_GATHER = 8;

/** A team that is a group of threads, or several. */
export class ThreadGroup extends Team {
  steps([start, stop]: Span, visit: Visit): void {
    this.k.loop({ start, stop }, (i) => visit(i));
  }

  stepsBack([start, stop]: Span, visit: Visit): void {
    this.steps([start, stop], (i) => visit(this.index(stop).sub(1).sub(i.sub(start))));
  }

  each(span: Span, visit: Visit): void {
    this.#stride(span, ...this.#amongGroups(this.k.thread, this.k.groupSize), visit);
  }

  cells(rows: Index, columns: Index, visit: (i: Value, j: Value) => void): void {
    const { k, crew } = this;
    k.loop(
      { start: k.thread, stop: this.index(rows).mul(crew.capacity), step: k.groupSize },
      (at) => {
        const [i, j] = [at.shr(Math.log2(crew.capacity)), at.and(crew.capacity - 1)];
        k.when(j.lt(columns), () => visit(i, j));
      },
    );
  }

  rows(span: Span, visit: Visit): void {
    this.#stride(span, this.place.row, this.crew.down, visit);
  }

  columns(span: Span, visit: Visit): void {
    this.#stride(span, ...this.#amongGroups(this.place.column, this.crew.across), visit);
  }

  sync(): void {
    if (this.k.groupSize > 1) this.k.barrier();
  }

  protected merge(own: Value[], combine: (a: Value[], b: Value[]) => Value[]): Value[] {
    return this.k.groupReduce(own, (a, b) => combine([...a], [...b]));
  }

  sumColumns(...[{ rows, columns }, dtypes, terms, visit]: Parameters<Team["sumColumns"]>): void {
    const { k, crew } = this;
    const sumOf = (walk: (add: (values: Value[]) => void) => void): Value[] => {
      const sums = dtypes.map((dtype) => k.variable(0, dtype));
      walk((values) => sums.forEach((sum, at) => sum.set(sum.get().add(values[at]))));
      return sums.map((sum) => sum.get());
    };
    const ownShare = (j: Value): Value[] => {
      const term = terms(j);
      return sumOf((add) => this.rows(rows, (i) => add(term(i))));
    };
    if (crew.down === 1) return this.columns(columns, (j) => visit(j, ownShare(j)));

    const [first, step] = this.#amongGroups(this.index(0), crew.across);
    k.loop({ start: first.add(columns[0]), stop: columns[1], step }, (base) => {
      const j = base.add(this.place.column);
      const ifOwn = (body: () => void): void => k.when(j.lt(columns[1]), body);
      const sums = this.sumDown(sumOf((add) => ifOwn(() => add(ownShare(j)))));
      ifOwn(() => visit(j, sums));
      k.barrier();
    });
  }

  /** Adds up the tuples of the threads that share a column. A barrier must come before the next call. */
  sumDown(own: Value[]): Value[] {
    const { k, crew } = this;
    const { row, column } = this.place;
    let sums = own;
    for (let apart = 1; apart < crew.down; apart *= LONGEST_GATHER) {
      const count = Math.min(LONGEST_GATHER, crew.down / apart);
      const first = row.and(~((count - 1) * apart));
      const shares = sums.map(({ dtype }) => k.shared(dtype, [crew.down, crew.across | 1]));
      shares.forEach((share, at) => share.set([row, column], sums[at]));
      k.barrier();
      sums = shares.map((share) =>
        range(count)
          .map((n) => share.get([first.add(n * apart), column]))
          .reduce((sum, term) => sum.add(term)),
      );
    }
    return sums;
  }

  protected any(condition: Value): Value {
    return this.k.groupAny(condition);
  }

  matrix(dtype: DType, rows: Value, columns: Value | 1): Matrix {
    const { capacity, across } = this.crew;
    // The threads of a subgroup then meet different banks: on a row and a column, or on a few half rows.
    const padding = dtype === "float32" && across === capacity / 2 && across < 32 ? across : 1;
    const cells = this.k.shared(dtype, [capacity, columns === 1 ? 1 : capacity + padding]);
    return {
      dtype,
      rows,
      columns: this.index(columns),
      get: (i, j) => cells.get([i, j]),
      set: (i, j, value) => cells.set([i, j], value),
    };
  }

  /** A compiler moves no load past a store to the same array, so the loads are written first. */
  override rewrite(a: Matrix, span: Span, column: Value, value: (i: Value) => Value): void {
    const { capacity, down } = this.crew;
    if (capacity > 0 || this.k.groupSize === 1) return super.rewrite(a, span, column, value);
    this.#stride(span, this.place.row, IN_FLIGHT * down, (first) => {
      const rows = range(IN_FLIGHT).map((n) => first.add(n * down));
      const values = rows.map((i) => value(i.lt(span[1]).select(i, first)));
      rows.forEach((i, n) => this.k.when(i.lt(span[1]), () => a.set(i, column, values[n])));
    });
  }

  get place(): { row: Value; column: Value } {
    const { thread } = this.k;
    const { down, across, isByRows } = this.crew;
    const fast = isByRows ? across : down;
    const [near, far] = [thread.and(fast - 1), thread.shr(Math.log2(fast))];
    return isByRows ? { row: far, column: near } : { row: near, column: far };
  }

  /** A thread's first index and its step, when each group takes `count` indices at a time. */
  #amongGroups(own: Value, count: number): [first: Value, step: Index] {
    if (!this.crew.isSplit) return [own, count];
    const [group, groups] = [this.k.x.group, this.k.x.groups].map((x) => x.astype("int32"));
    return [group.mul(count).add(own), groups.mul(count)];
  }

  /** Where the threads outnumber what the crew can hold, one step is enough. */
  #stride([start, stop]: Span, first: Value, step: Index, visit: Visit): void {
    const { capacity, down, across, rowsEach } = this.crew;
    const longest = Math.max(capacity, rowsEach ? Math.max(rowsEach * down, across) : 0);
    const i = first.add(start);
    if (longest > 0 && typeof step === "number" && step >= longest)
      this.k.when(i.lt(stop), () => visit(i));
    else this.k.loop({ start: i, stop, step }, (own) => visit(own));
  }
}
