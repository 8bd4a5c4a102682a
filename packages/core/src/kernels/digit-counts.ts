// Counting by digit in a group, on which both the radix sort and selection rest.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import type { Builder } from "../ir/builder.js";
import { groupScan } from "../ir/group.js";
import { constant } from "../ir/machine.js";
import type { SharedArray } from "../ir/shared.js";
import { asIndex, type Tensor } from "../ir/tensor.js";
import { trace } from "../ir/trace.js";
import type { Value } from "../ir/value.js";
import { accessAlong } from "../layout/access.js";
import { ceilToPowerOfTwo, range } from "../layout/shape.js";

/** The elements that a thread must have in flight to keep memory busy. */
export const IN_FLIGHT = 8;

/** How many neighbours in a row of a matrix one load can take. */
export function loadWidth({ profile }: Planner, rows: GpuArray): number {
  const width = Math.min(profile.vectorWidth, IN_FLIGHT);
  return rows.shape[1] % width === 0 && accessAlong(rows, 1, width) === "vector" ? width : 1;
}

/** Part of a row. Its ends are multiples of the `loadWidth`. */
export interface Stretch {
  readonly row: Value;
  readonly start: Value;
  readonly stop: Value;
}

/** The `part`th stretch of `span` elements. */
export function stretchOf(
  rows: Tensor,
  row: Value,
  part: Value,
  span: Value,
  length = rows.length(1),
): Stretch {
  const start = part.mul(span);
  return { row, start, stop: start.add(span.min(length.sub(start))) };
}

/** Has a group visit each element of a stretch, in no particular order. */
export function eachElement(
  k: Builder,
  rows: Tensor,
  { row, start, stop }: Stretch,
  width: number,
  visit: (element: Value, column: Value) => void,
): void {
  const gap = k.groupSize * width;
  const loads = k.groupSize > 1 ? IN_FLIGHT / width : 1;
  k.loop({ start: start.add(k.thread.mul(width)), stop, step: gap * loads }, (first) => {
    const columns = range(loads).map((i) => first.add(i * gap));
    const runs = columns.map((column) => {
      const position = rows.locate([row, column.min(stop.sub(width))]);
      return rows.loadRun(position, width, 1, width > 1 ? "vector" : "strided");
    });
    for (const [i, column] of columns.entries())
      k.when(column.lt(stop), () => runs[i].forEach((x, j) => visit(x, column.add(j))));
  });
}

/** Counters that a group shares. A barrier must part `add` from `get`. */
export class Bins {
  readonly #counts: SharedArray;

  constructor(
    private readonly k: Builder,
    length: number,
  ) {
    this.#counts = k.shared("uint32", length, "bins");
    k.loop({ start: k.thread, stop: length, step: k.groupSize }, (bin) => this.#counts.set(bin, 0));
    k.barrier();
  }

  add(bin: Value): void {
    if (this.k.groupSize > 1) this.#counts.update("add", bin, 1);
    else this.#counts.set(bin, this.#counts.get(bin).add(1));
  }

  get(bin: Value): Value {
    return this.#counts.get(bin);
  }
}

/**
 * The sums of an integer over the earlier threads of a group, and over all. Integers add in any
 * order, so this gets by with two barriers, where `groupScan` takes two for each level of its tree.
 */
export function groupOffsets(k: Builder, count: Value): { before: Value; total: Value } {
  if (k.groupSize === 1) return { before: constant(0, count.dtype), total: count };
  const { subgroupSize } = trace().emitter.target;
  const team = ceilToPowerOfTwo(Math.sqrt(k.groupSize));
  const shuffles = subgroupSize >= team && subgroupSize <= k.groupSize;
  const size = shuffles ? subgroupSize : team;
  const teams = k.groupSize / size;
  const totals = k.shared(count.dtype, teams, "totals");
  const own = k.thread.quot(size);

  let before: Value;
  if (shuffles) {
    const scanned = groupScan(k, [count], ([a], [b]) => [a.add(b)], [0], size);
    [before] = scanned.before;
    k.barrier();
    k.when(k.thread.rem(size).eq(0), () => totals.set(own, scanned.total[0]));
    k.barrier();
  } else {
    // A spare cell after each team's keeps the threads that add them up on different banks.
    const cells = k.shared(count.dtype, teams * (size + 1), "offsets");
    cells.set(k.thread.add(own), count);
    k.barrier();
    k.when(k.thread.lt(teams), () => {
      const places = range(size).map((i) => k.thread.mul(size + 1).add(i));
      const counts = places.map((place) => cells.get(place));
      let sum: Value = constant(0, count.dtype);
      for (const [i, place] of places.entries()) {
        cells.set(place, sum);
        sum = sum.add(counts[i]);
      }
      totals.set(k.thread, sum);
    });
    k.barrier();
    before = cells.get(k.thread.add(own));
  }
  const sums = totals.getRun(0, teams);
  return {
    before: sums.reduce((sum, next, i) => sum.add(own.gt(i).select(next, 0)), before),
    total: sums.reduce((sum, next) => sum.add(next)),
  };
}

/** `width` bits of an unsigned key, from bit `shift` up. */
export const bitsAt = (key: Value, shift: Value, width: number): Value =>
  asIndex(shiftedDown(key, shift).and(2 ** width - 1), constant(0, "int32"));

/** Compilers drop the guards of a shift whose count they can see to be in range. */
export const shiftedDown = (key: Value, shift: Value): Value =>
  key.shr(shift.astype(key.dtype).and(key.dtype === "uint64" ? 63 : 31));
