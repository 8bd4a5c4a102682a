import type { DType, Value } from "@gpuarray/core";
import { range } from "../matrices.js";
import { Team, type Index, type Matrix, type Span, type Visit } from "./team.js";

/** How many loads from device memory a thread has in flight. */
const IN_FLIGHT = 4;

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
    const { capacity } = this.crew;
    this.each([0, this.index(rows).mul(capacity)], (at) => {
      const [i, j] = [at.shr(Math.log2(capacity)), at.and(capacity - 1)];
      this.k.when(j.lt(columns), () => visit(i, j));
    });
  }

  rows(span: Span, visit: Visit): void {
    this.#stride(span, this.#place.row, this.crew.down, visit);
  }

  columns(span: Span, visit: Visit): void {
    this.#stride(span, ...this.#amongGroups(this.#place.column, this.crew.across), visit);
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

    const { row, column } = this.#place;
    const shares = dtypes.map((dtype) => k.shared(dtype, [crew.down, crew.across + 1]));
    const [first, step] = this.#amongGroups(this.index(0), crew.across);
    k.loop({ start: first.add(columns[0]), stop: columns[1], step }, (base) => {
      const j = base.add(column);
      const isOwn = j.lt(columns[1]);
      k.when(isOwn, () => ownShare(j).forEach((share, at) => shares[at].set([row, column], share)));
      k.barrier();
      const gather = (add: (values: Value[]) => void): void =>
        k.loop(crew.down, (other) => add(shares.map((share) => share.get([other, column]))));
      k.when(isOwn, () => visit(j, sumOf(gather)));
      k.barrier();
    });
  }

  protected any(condition: Value): Value {
    return this.k.groupAny(condition);
  }

  matrix(dtype: DType, rows: Value, columns: Value | 1): Matrix {
    const { capacity, isTall } = this.crew;
    // An odd pitch puts both a row and a column in different banks.
    const cells = this.k.shared(dtype, [
      isTall ? 2 * capacity : capacity,
      columns === 1 ? 1 : capacity + 1,
    ]);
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
    this.#stride(span, this.#place.row, IN_FLIGHT * down, (first) => {
      const rows = range(IN_FLIGHT).map((n) => first.add(n * down));
      const values = rows.map((i) => value(i.lt(span[1]).select(i, first)));
      rows.forEach((i, n) => this.k.when(i.lt(span[1]), () => a.set(i, column, values[n])));
    });
  }

  get #place(): { row: Value; column: Value } {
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

  #stride([start, stop]: Span, first: Value, step: Index, visit: Visit): void {
    this.k.loop({ start: first.add(start), stop, step }, (i) => visit(i));
  }
}
