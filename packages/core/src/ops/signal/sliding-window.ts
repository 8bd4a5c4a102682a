// Slides a window of weights over each image of a batch, a tile of results and a block of weights at a time.
import type { GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import type { Template } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import { promote, workingOf } from "../../dtype/promotion.js";
import type { Builder } from "../../ir/builder.js";
import { computeIf, contracting } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import type { SharedArray } from "../../ir/shared.js";
import { unravel, type Tensor } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import { apartFrom } from "../../kernels/map.js";
import { inBatches } from "../../kernels/operands.js";
import { ceilDiv, range, sizeOf } from "../../layout/shape.js";

/** The side of a block of weights. Shared memory holds one block, so a window may be any size. */
const BLOCK = 8;

/** A thread's results lie one below the other, so that each pixel it loads serves all of them. */
const RESULTS_PER_THREAD = 4;

/** With these, a tile is at most 32 by 32, and its pixels fit 16 KiB in all dtypes but complex128. */
const [MOST_THREADS, MOST_ACROSS] = [256, 32];

type Point = readonly [row: Value, column: Value];

interface Args {
  readonly image: GpuArray;
  readonly weights: GpuArray;
  readonly out: GpuArray;
  readonly margins: readonly number[];
  /** The lengths of the batch axes, then the numbers of tiles down and across. */
  readonly grid: readonly number[];
}

interface Spec {
  readonly dtype: DType;
  /** The group's threads as a grid. */
  readonly down: number;
  readonly across: number;
}

/** A rectangle of a matrix in shared memory, with zeros where it hangs over the edge. */
class Patch {
  readonly #cells: SharedArray;

  constructor(
    private readonly k: Builder,
    private readonly spec: Spec,
    private readonly source: Tensor,
    private readonly batch: readonly Value[],
    private readonly capacity: readonly [rows: number, columns: number],
  ) {
    this.#cells = k.shared(workingOf(spec.dtype), capacity[0] * capacity[1], "patch");
  }

  /** The whole group loads `rows` by `columns` elements, from a corner that may lie outside. */
  stage([top, left]: Point, [rows, columns]: Point): void {
    const { k, source, batch, spec } = this;
    const [y, x] = placeOf(k, spec);
    const zero = constant(0, this.#cells.dtype);
    k.loop({ start: y, stop: rows, step: spec.down }, (i) => {
      k.loop({ start: x, stop: columns, step: spec.across }, (j) => {
        const at = [top.add(i), left.add(j)];
        const [isRow, isColumn] = at.map((own, axis) =>
          own.ge(0).and(own.lt(source.length(axis - 2))),
        );
        const element = computeIf(isRow.and(isColumn), zero, () =>
          source.at(...batch, ...at).astype(spec.dtype),
        );
        this.#cells.set(i.mul(this.capacity[1]).add(j), element);
      });
    });
  }

  at(row: Value, column: Value): Value {
    return this.#cells.get(row.mul(this.capacity[1]).add(column));
  }
}

const placeOf = ({ thread }: Builder, { across }: Spec): Point => [
  thread.shr(Math.log2(across)),
  thread.and(across - 1),
];

/** What one block of weights adds to a thread's results, the first of which is at `row, column`. */
function sumBlock(
  k: Builder,
  pixels: Patch,
  block: Patch,
  [row, column]: Point,
  [height, width]: Point,
  zero: Value,
): Value[] {
  const sums = range(RESULTS_PER_THREAD).map(() => k.variable(zero, "sum"));
  k.loop(width, (j) => {
    const pixel = (below: Value): Value => pixels.at(below, column.add(j));
    const held = range(RESULTS_PER_THREAD - 1).map((r) => k.variable(pixel(row.add(r)), "held"));
    k.loop(height, (i) => {
      const run = [...held.map((own) => own.get()), pixel(row.add(i).add(held.length))];
      const weight = block.at(i, j);
      sums.forEach((sum, r) => sum.set(contracting(() => sum.get().add(run[r].mul(weight)))));
      held.forEach((own, r) => own.set(run[r + 1]));
    });
  });
  return sums.map((sum) => sum.get());
}

const windowTemplate: Template<Args, Spec> = {
  name: "window",
  fills: true,
  body(k, { image, weights, out, margins, grid }, spec) {
    const place = unravel(k.group, grid);
    const [batch, [tileY, tileX]] = [place.slice(0, -2), place.slice(-2)];
    const [tileRows, tileColumns] = [spec.down * RESULTS_PER_THREAD, spec.across];
    const pixels = new Patch(k, spec, image, batch, [
      tileRows + BLOCK - 1,
      tileColumns + BLOCK - 1,
    ]);
    const block = new Patch(k, spec, weights, batch, [BLOCK, BLOCK]);
    const [top, left] = [tileY.mul(tileRows), tileX.mul(tileColumns)];
    const [y, column] = placeOf(k, spec);
    const row = y.mul(RESULTS_PER_THREAD);
    const zero = constant(0, workingOf(spec.dtype));
    const totals = range(RESULTS_PER_THREAD).map(() => k.variable(zero, "total"));

    k.loop({ stop: weights.length(-2), step: BLOCK }, (i) => {
      k.loop({ stop: weights.length(-1), step: BLOCK }, (j) => {
        const [height, width] = [i, j].map((start, axis) =>
          weights
            .length(axis - 2)
            .sub(start)
            .min(BLOCK)
            .astype("int32"),
        );
        pixels.stage(
          [top.sub(margins[0]).add(i), left.sub(margins[1]).add(j)],
          [height.add(tileRows - 1), width.add(tileColumns - 1)],
        );
        block.stage([i, j], [height, width]);
        k.barrier();
        const sums = sumBlock(k, pixels, block, [row, column], [height, width], zero);
        totals.forEach((total, r) => total.set(total.get().add(sums[r])));
        k.barrier();
      });
    });

    for (const [r, total] of totals.entries()) {
      const at = [top.add(row).add(r), left.add(column)];
      k.when(at[0].lt(out.length(-2)).and(at[1].lt(out.length(-1))), () =>
        out.set([...batch, ...at], total.get()),
      );
    }
  },
};

/**
 * `out[y, x] = Σ image[y + i - margins[0], x + j - margins[1]] · weights[i, j]`, with zeros around
 * the image. Batch axes broadcast to those of `out`. No array may be empty.
 */
export const slideWindowInto = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  [a, b, result]: readonly [image: GpuArray, weights: GpuArray, out: GpuArray],
  margins: readonly number[],
): void {
  const inputs = [a, b].map((x) => apartFrom(planner, x, [result]));
  const [image, weights, out] = inBatches(planner, [...inputs, result], 2);
  const groupSize = Math.min(planner.profile.tileThreads ** 2, MOST_THREADS);
  const across = Math.min(groupSize, MOST_ACROSS);
  const down = groupSize / across;
  const [rows, columns] = out.shape.slice(-2);
  const tiles = [ceilDiv(rows, down * RESULTS_PER_THREAD), ceilDiv(columns, across)];
  const grid = [...out.shape.slice(0, -2), ...tiles];
  planner.launch(windowTemplate, {
    args: { image, weights, out, margins, grid },
    spec: { dtype: promote(planner.operation, image.dtype, weights.dtype), down, across },
    groups: sizeOf(grid),
    groupSize,
  });
});
