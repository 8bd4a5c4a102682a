// The kernels of the screen. Each multiplies a tile of queries by a tile of points, and turns the
// products into bounds on the scores, which it never stores.
import type { GpuArray } from "../../../api/array.js";
import type { Template, Traced } from "../../../api/launch.js";
import type { Builder } from "../../../ir/builder.js";
import { contracting } from "../../../ir/control.js";
import { constant } from "../../../ir/machine.js";
import { topWord } from "../../../ir/maths/bits.js";
import { asIndex, unravel, type Tensor } from "../../../ir/tensor.js";
import type { Value } from "../../../ir/value.js";
import { extentOf, foldAnyTile, type AnyTiling } from "../../../kernels/any-tile.js";
import { openStrided } from "../../../kernels/pairwise.js";
import { productFold } from "../../../kernels/product.js";
import { sortKey } from "../../../kernels/sort-keys.js";
import { range } from "../../../layout/shape.js";
import type { Candidates } from "./candidates.js";
import { FAR, PIECE, type Estimates } from "./estimates.js";

export interface Operands {
  readonly queries: Estimates;
  readonly points: Estimates;
  /** The tiles along the longer operand, and along the shorter, which stays in the cache. */
  readonly grid: readonly number[];
}

export interface Screening {
  readonly tiling: AnyTiling;
  readonly longer: "queries" | "points";
}

/** A thread's part of a tile: `bounds[i][j]` is for `rows[i]` and `columns[j]`. */
interface Bounds {
  readonly rows: readonly Value[];
  readonly columns: readonly Value[];
  readonly bounds: readonly Value[][];
}

const clamped = (x: Tensor, row: Value): Value => x.locate([row.min(x.length(0).sub(1))]);

function boundTile(
  k: Builder,
  { queries, points, grid }: Traced<Operands>,
  { tiling, longer }: Screening,
  side: "lower" | "upper",
): Bounds {
  const place = unravel(k.group, grid);
  const [top, left] = (longer === "queries" ? place : place.toReversed()).map((at, axis) =>
    at.mul(extentOf(tiling).sides[axis]),
  );
  const access = { adjacent: "depth", isVector: true } as const;
  const operands = [queries, points].map(({ rows }) => ({
    tensor: rows,
    base: rows.locate([]),
    access,
  }));
  const depth = queries.rows.length(0).mul(queries.rows.length(2));
  const { rows, columns, totalAt } = foldAnyTile(k, tiling, {
    fold: productFold,
    accumulator: ["float32"],
    operands,
    panels: [openStrided(operands[0]), openStrided(operands[1])],
    corner: [top, left],
    start: k.index(0),
    stop: depth,
    depth,
    stageAt: (side, from) =>
      operands[side].tensor
        .stride(0)
        .mul(from.shr(Math.log2(PIECE)))
        .add(from.and(PIECE - 1)),
  });
  const lengths = rows.map((row) => queries.terms.load(clamped(queries.terms, row)).neg());
  const byColumn = columns.map((column, j) => {
    const position = clamped(points.terms, column);
    const [scale, margin, low, high] = points.terms.loadRun(position, 4, 1, "vector");
    const [spare, own] = side === "lower" ? [margin, low] : [margin.neg(), high];
    const bias = column.lt(points.terms.length(0)).select(own, 64 * FAR);
    return contracting(() =>
      lengths.map((length, i) => totalAt(i, j)[0].mul(scale).add(spare).mul(length).add(bias)),
    );
  });
  return { rows, columns, bounds: rows.map((_, i) => byColumn.map((column) => column[i])) };
}

/** At most this many points of a sample meet before they are dealt to a lane. */
export const DEALT_TOGETHER = 16;

/** Deals the points to a query's lanes, and keeps the least key of an upper bound in each. */
export const sampleTemplate: Template<Operands & { readonly lanes: GpuArray }, Screening> = {
  name: "screenSample",
  body(k, args, spec) {
    const { lanes } = args;
    const { rows, columns, bounds } = boundTile(k, args, spec, "upper");
    for (let j = 0; j < columns.length; j += DEALT_TOGETHER) {
      const hash = columns[j].astype("uint32").mul(0x9e3779b1).shr(16);
      const lane = asIndex(hash.mul(lanes.length(1).astype("uint32")).shr(16), columns[j]);
      for (const [i, row] of rows.entries()) {
        const some = bounds[i].slice(j, j + DEALT_TOGETHER);
        const [key] = sortKey(
          some.reduce((a, b) => b.lt(a).select(b, a)),
          "ascending",
        );
        k.when(row.lt(lanes.length(0)), () =>
          lanes.storage.update("min", lanes.locate([row, lane]), key),
        );
      }
    }
  },
};

interface Sifting extends Operands, Candidates {
  /** For each query, a score that none of its best exceeds. */
  readonly bars: GpuArray;
  /** The index of the first point. */
  readonly first: number;
}

const pick = (values: readonly Value[], at: Value): Value =>
  values.reduce((picked, value, i) => at.eq(i).select(value, picked));

/** Lists the points whose lower bounds are within the bar. A list that overflows counts on past its end. */
export const siftTemplate: Template<Sifting, Screening> = {
  name: "screenPoints",
  body(k, args, spec) {
    const { bars, first, labels, lengths } = args;
    const none: Value = constant(0, "uint32");
    const { rows, columns, bounds } = boundTile(k, args, spec, "lower");
    for (let j = 0; j < columns.length; j += 32) {
      const masks = rows.map((row, i) => {
        const bar = row.lt(bars.length(0)).select(bars.load(clamped(bars, row)), -64 * FAR);
        const passes = bounds[i].slice(j, j + 32).map((bound) => bound.le(bar));
        const mask = passes.reduce<Value>(
          (bits, own, bit) => own.select(bits.or(2 ** bit), bits),
          none,
        );
        return k.variable(mask, "mask");
      });
      // One loop for all rows, since each turn waits for an atomic, and few threads have two to take.
      k.repeat((exit) => {
        const held = masks.map((mask) => mask.get());
        k.when(held.reduce((a, b) => a.or(b)).eq(0), exit);
        const i = range(rows.length).reduce<Value>((at, r) => held[r].ne(0).select(r, at), none);
        const [row, mask] = [pick(rows, i), pick(held, i)];
        const lowest = mask.and(mask.neg());
        const bit = topWord(lowest.astype("float32")).shr(23).sub(127);
        const slot = asIndex(lengths.storage.update("add", lengths.locate([row]), 1), row);
        const hasRoom = slot.lt(labels.length(1));
        k.when(hasRoom, () =>
          labels.set([row, slot], first.add(pick(columns.slice(j, j + 32), bit))),
        );
        const rest = hasRoom.select(mask.xor(lowest), 0);
        masks.forEach((own, r) => own.set(i.eq(r).select(rest, held[r])));
      });
    }
  },
};
