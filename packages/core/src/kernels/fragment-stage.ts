// How an operand reaches tensor cores: from memory through registers to shared memory, a stage at a time.
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { itemSize } from "../dtype/dtypes.js";
import type { Builder } from "../ir/builder.js";
import { moveFragment, type Lines } from "../ir/fragments.js";
import { constant, raw } from "../ir/machine.js";
import type { Fragment, SharedMemory } from "../ir/nodes.js";
import { storeCells, VECTOR_BYTES } from "../ir/storage.js";
import type { Value } from "../ir/value.js";
import { accessAlong } from "../layout/access.js";
import { ceilDiv, range } from "../layout/shape.js";
import { cellOf, stageCells, stageStride, type FragmentTiling } from "./fragment-tiling.js";
import { mapInto, passThrough } from "./map.js";
import { panelAccess, type Stored } from "./panel.js";

/** A batch of rows, or a copy of it, that loads in whole vectors of which none runs past the depth. */
export function alignedForFragments(planner: Planner, array: GpuArray): GpuArray {
  const { shape, strides, ndim, dtype } = array;
  const [width, [rows, depth]] = [VECTOR_BYTES / itemSize(dtype), shape.slice(-2)];
  const isByDepth = panelAccess(array).adjacent === "depth" && depth % width === 0;
  if (accessAlong(array, ndim - (isByDepth ? 1 : 2), width) === "vector") return array;
  const distinct = array.slice(
    ...range(ndim - 2).map((axis) => ({ stop: strides[axis] ? shape[axis] : 1 })),
  );
  const copy = isByDepth
    ? planner.allocate(distinct.shape, dtype)
    : planner
        .allocate([...distinct.shape.slice(0, -2), depth, ceilDiv(rows, width) * width], dtype)
        .slice("...", { stop: rows })
        .transpose([...range(ndim - 2), ndim - 1, ndim - 2]);
  mapInto(planner, passThrough, [distinct], [copy]);
  return copy.broadcastTo(shape);
}

export interface FragmentJob {
  /** As `alignedForFragments` gives them. */
  readonly operands: readonly Stored[];
  /** The whole length of the inner axis, which is at least a stage's. */
  readonly depth: Value;
  /** For operands that are stored in whole stages, padded with zeros: the distance from their first stage to that at a depth. */
  readonly stageAt?: (operand: number, from: Value) => Value;
  /** The tile's first row in each. */
  readonly corner: readonly Value[];
  /** The stretch of the inner axis to sum over. It starts at a multiple of a stage's depth. */
  readonly start: Value;
  readonly stop: Value;
}

/** One operand's stage. */
export class Stage {
  readonly #lines: Lines;
  /** The row and depth of the first vector that this thread carries, and how far on each lies. */
  readonly #first: readonly Value[];
  readonly #steps: readonly (readonly number[])[];
  readonly #width: number;

  constructor(
    k: Builder,
    private readonly tiling: FragmentTiling,
    private readonly job: FragmentJob,
    private readonly axis: number,
    shared: SharedMemory,
  ) {
    const { tensor, access } = job.operands[axis];
    const isTransposed = access.adjacent === "row";
    const lengths = [tiling.sides[axis], tiling.depth];
    const [lines, length] = isTransposed ? lengths.reverse() : lengths;
    this.#width = VECTOR_BYTES / itemSize(tensor.dtype);
    this.#lines = { shared, stride: stageStride(tiling.shape, length, isTransposed), isTransposed };
    const along = length / this.#width;
    // Spare threads repeat the work of others.
    const vector = k.thread.and(lines * along - 1);
    const next = vector.shr(Math.log2(along));
    // The two short lines that are stored at once then lie four apart, and so in different banks.
    const line = along === 4 ? next.and(~7).or(next.and(1).shl(2)).or(next.shr(1).and(3)) : next;
    this.#first = this.#ordered([line, vector.and(along - 1).mul(this.#width)]);
    this.#steps = range(ceilDiv(lines * along, k.groupSize)).map((i) =>
      this.#ordered([(i * k.groupSize) / along, 0]),
    );
  }

  /** This thread's vectors of the stage at a depth, with zeros past the end if it may be ragged. */
  fetch(from: Value, isRagged = false): Value[][] {
    const { operands, corner, stop, stageAt } = this.job;
    const { tensor, base } = operands[this.axis];
    const load = tensor.dtype === "float16" ? "loadPairs" : "load";
    const cellsAt = (position: Value): Value[] =>
      tensor.storage[load](position, this.#width).map((x) =>
        x.dtype === "float32" ? raw("bitcast", "uint32", x) : x,
      );
    const [firstRow, firstLevel] = this.#first;
    return this.#steps.map(([down, along]) => {
      const row = base.add(this.#clamped(0, corner[this.axis].add(firstRow).add(down)));
      if (stageAt || !isRagged) {
        const stage = stageAt?.(this.axis, from) ?? this.#distance(1, from.add(along));
        return cellsAt(row.add(this.#distance(1, firstLevel)).add(stage));
      }
      const level = from.add(firstLevel).add(along);
      return cellsAt(row.add(this.#clamped(1, level))).map((x) => level.lt(stop).select(x, 0));
    });
  }

  store(vectors: readonly Value[][]): void {
    const index = this.#locate(this.#first);
    this.#steps.forEach((step, i) =>
      storeCells(this.#lines.shared, index.add(this.#offsetOf(step)), vectors[i]),
    );
  }

  load(fragment: Fragment, firstRow: Value, step: readonly number[]): void {
    moveFragment(
      fragment,
      this.#lines,
      this.#locate([firstRow, constant(0, "int32")]),
      this.#offsetOf(step),
    );
  }

  /** In memory, of so many rows (0) or levels (1). */
  #distance(direction: number, count: Value): Value {
    const { tensor } = this.job.operands[this.axis];
    return this.#isAdjacent(direction) ? count : count.mul(tensor.stride(direction - 2));
  }

  /** The same, but past the operand's end its edge repeats. */
  #clamped(direction: number, count: Value): Value {
    const last = this.job.operands[this.axis].tensor.length(direction - 2).sub(1);
    return this.#distance(
      direction,
      count.min(this.#isAdjacent(direction) ? last.and(-this.#width) : last),
    );
  }

  #isAdjacent(direction: number): boolean {
    return direction === (this.#lines.isTransposed ? 0 : 1);
  }

  #locate(place: readonly Value[]): Value {
    const [line, along] = this.#ordered(place);
    return line
      .mul(this.#lines.stride)
      .add(along.shr(Math.log2(cellOf(this.tiling.shape).packing)));
  }

  #offsetOf(step: readonly number[]): number {
    const [line, along] = this.#ordered(step);
    const start = this.axis * stageCells(this.tiling, 0);
    return start + line * this.#lines.stride + along / cellOf(this.tiling.shape).packing;
  }

  /** Turns a row and a depth into a line and a place along it, or back. */
  #ordered<T>(place: readonly T[]): readonly T[] {
    return this.#lines.isTransposed ? place.toReversed() : place;
  }
}
