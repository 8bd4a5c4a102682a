// Square matrices of which one triangle is stored, as the tile kernel reads them. Cells without a
// meaning never reach a product.
import type { Traced } from "../../api/launch.js";
import { realPart } from "../../ir/complex-parts.js";
import { choose } from "../../ir/group.js";
import type { Value } from "../../ir/value.js";
import { openStrided } from "../../kernels/pairwise.js";
import { clampedAt, RUN, type Panel, type Stored } from "../../kernels/panel.js";
import { range } from "../../layout/shape.js";
import { conjugateIf, type Matrix } from "../formats.js";

/** All that describes a matrix but its data. */
export type Traits = Omit<Matrix, "data">;

/** An element outside the stored triangle is the one across the diagonal. */
export function openMirrored(stored: Stored, { structure, above }: Traced<Traits>): Panel {
  const elementAt = (i: Value, j: Value): Value => {
    const isMirrored = above.eq(0).select(i.lt(j), i.gt(j));
    const [row, column] = choose(isMirrored, [j, i], [i, j]);
    const cell = clampedAt(stored.tensor, stored.base, row, column);
    if (structure !== "hermitian") return cell;
    return i.eq(j).select(realPart(cell), conjugateIf(isMirrored, cell));
  };
  return {
    dtype: stored.tensor.dtype,
    adjacent: stored.access.adjacent,
    run: (row, depth) => range(RUN).map((i) => elementAt(row.add(i), depth)),
  };
}

export function openTriangular(stored: Stored, traits: Traced<Traits>): Panel {
  const { below, above, isConjugated, isUnit } = traits;
  const plain = openStrided(stored);
  return {
    dtype: plain.dtype,
    adjacent: plain.adjacent,
    run: (row, depth) =>
      plain.run(row, depth).map((cell, i) => {
        const isOne = isUnit.ne(0).and(row.add(i).eq(depth));
        return isOne.select(1, conjugateIf(isConjugated, cell));
      }),
    span: (row) => ({ start: row.sub(below), stop: row.add(above).add(1) }),
  };
}
