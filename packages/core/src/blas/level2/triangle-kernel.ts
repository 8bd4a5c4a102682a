// The kernel that adds outer products to the stored triangle of a symmetric or Hermitian matrix.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Template } from "../../api/launch.js";
import { toDType } from "../../ir/coerce.js";
import { conjugate, realPart } from "../../ir/complex-parts.js";
import { unravel } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import { apartFrom } from "../../kernels/map.js";
import type { Factor } from "../../kernels/product.js";
import { widened } from "../../kernels/reduction.js";
import { workingOf } from "../../dtype/promotion.js";
import { ceilDiv, sizeOf } from "../../layout/shape.js";
import {
  batchShape,
  coreRank,
  isRowMajor,
  MatrixAccessor,
  type Flag,
  type Matrix,
} from "../formats.js";
import { overBatch } from "./batch-axes.js";

interface Args {
  readonly matrix: Matrix;
  /** `x` for an update of rank 1, and `x` and `y` for one of rank 2. */
  readonly vectors: readonly GpuArray[];
  readonly alpha: Factor;
  /** Whether the lines that are adjacent in memory end on the diagonal, rather than start there. */
  readonly endsOnDiagonal: Flag;
  /** The batch axes and the sides of the folded triangle, and their product. */
  readonly shape: readonly number[];
  readonly size: number;
}

/**
 * A triangle's lines have 1 to n cells. Laying the shortest beside the longest, and so on, folds it
 * into a rectangle n + 1 wide. This undoes that. For odd n, the middle line meets itself.
 */
function unfold(
  pair: Value,
  cell: Value,
  n: Value,
): { line: Value; along: Value; isRepeat: Value } {
  const isSecond = cell.gt(pair);
  const partner = n.sub(1).sub(pair);
  return {
    line: isSecond.select(partner, pair),
    along: isSecond.select(cell.sub(pair).sub(1), cell),
    isRepeat: isSecond.and(partner.eq(pair)),
  };
}

const triangleTemplate: Template<Args, { readonly cellsPerThread: number }> = {
  name: "triangleUpdate",
  body(k, { matrix, vectors, alpha, endsOnDiagonal, shape, size }, { cellsPerThread }) {
    const { data, rows: n } = matrix;
    const isHermitian = matrix.structure === "hermitian";
    const mirror = (value: Value): Value => (isHermitian ? conjugate(value) : value);
    const factor = toDType(alpha.at(), workingOf(data.dtype));

    const update = (batch: Value[], i: Value, j: Value): void => {
      const [x, y = x] = vectors.map((vector) => (at: Value) => widened(vector.at(...batch, at)));
      const terms = [factor.mul(x(i)).mul(mirror(y(j)))];
      if (vectors.length > 1)
        terms.push(
          mirror(factor)
            .mul(y(i))
            .mul(mirror(x(j))),
        );
      const position = new MatrixAccessor(matrix, batch).locate(i, j);
      const sum = terms.reduce((total, term) => total.add(term), widened(data.load(position)));
      data.store(position, isHermitian ? i.eq(j).select(realPart(sum), sum) : sum);
    };

    const span = k.groupSize * cellsPerThread;
    const first = k.group.mul(span);
    const stop = factor.eq(0).select(0, first.add(span).min(size));
    k.loop({ start: first.add(k.thread), stop, step: k.groupSize }, (flat) => {
      const place = unravel(flat, shape);
      const [pair, cell] = place.slice(-2);
      const { line, along, isRepeat } = unfold(pair, cell, n);
      const far = endsOnDiagonal.select(line, n.sub(1).sub(along));
      const near = endsOnDiagonal.select(along, n.sub(1).sub(line));
      const [i, j] = [matrix.above.select(near, far), matrix.above.select(far, near)];
      k.when(isRepeat.not(), () => update(place.slice(0, -2), i, j));
    });
  },
};

/** Adds `alpha · x · x*`, or `alpha · x · y*` and its mirror image, to a matrix's stored triangle. */
export function updateTriangle(
  planner: Planner,
  matrix: Matrix,
  given: readonly GpuArray[],
  alpha: Factor,
): void {
  const { format, rows: n } = matrix;
  const outputs = [matrix.data];
  const [data, ...vectors] = overBatch(planner, batchShape(matrix), [
    [matrix.data, coreRank(format)],
    ...given.map((vector) => [apartFrom(planner, vector, outputs), 1] as const),
  ]);
  const shape = [...data.shape.slice(0, -coreRank(format)), ceilDiv(n, 2), n + 1];
  const size = sizeOf(shape);
  const { groupSize, vectorsPerThread, vectorWidth } = planner.profile;
  const cellsPerThread = vectorsPerThread * vectorWidth;
  planner.launch(triangleTemplate, {
    args: {
      matrix: { ...matrix, data },
      vectors,
      alpha: apartFrom(planner, alpha, outputs),
      endsOnDiagonal: Number(isRowMajor(matrix) === matrix.below > 0),
      shape,
      size,
    },
    spec: { cellsPerThread },
    groups: ceilDiv(size, groupSize * cellsPerThread),
  });
}
