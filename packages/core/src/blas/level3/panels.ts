// Square matrices of which one triangle is stored, as the tile kernel reads them. Whole blocks are
// loaded, as vectors where the layout allows, and cells without a meaning never reach a product.
import type { Traced } from "../../api/launch.js";
import { realPart } from "../../ir/complex-parts.js";
import type { Value } from "../../ir/value.js";
import { openStrided, type Stored } from "../../kernels/pairwise.js";
import type { Panel } from "../../kernels/tiles.js";
import { conjugateIf, type Matrix } from "../formats.js";

/** All that describes a matrix but its data. */
export type Traits = Omit<Matrix, "data">;

/** A block outside the stored triangle is the block across the diagonal, transposed. */
export function openMirrored(stored: Stored, { structure, above }: Traced<Traits>): Panel {
  const plain = openStrided(stored);
  const isStored = (i: Value, j: Value): Value => above.eq(0).select(i.ge(j), i.le(j));
  return {
    ...plain,
    block(row, depth) {
      const isOwn = isStored(row, depth);
      const cells = plain.block(isOwn.select(row, depth), isOwn.select(depth, row));
      return cells.map((line, d) =>
        line.map((own, r) => {
          const isMirrored = isStored(row.add(r), depth.add(d)).not();
          const cell = r === d ? own : isMirrored.select(cells[r][d], own);
          if (structure !== "hermitian") return cell;
          const element = conjugateIf(isMirrored, cell);
          return r === d ? row.eq(depth).select(realPart(element), element) : element;
        }),
      );
    },
  };
}

export function openTriangular(stored: Stored, traits: Traced<Traits>): Panel {
  const { below, above, isConjugated, isUnit } = traits;
  const plain = openStrided(stored);
  return {
    ...plain,
    block: (row, depth) =>
      plain.block(row, depth).map((line, d) =>
        line.map((cell, r) => {
          const element = conjugateIf(isConjugated, cell);
          return r === d ? isUnit.ne(0).and(row.eq(depth)).select(1, element) : element;
        }),
      ),
    span: (row) => ({ start: row.sub(below), stop: row.add(above).add(1) }),
  };
}
