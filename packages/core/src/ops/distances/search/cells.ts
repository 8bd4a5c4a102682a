// The method for any metric on many rows. A cell is some consecutive points, and the tile kernel
// stores only the best key in each. A query's best `k` points lie in its best `k` cells: any other
// point comes after the best of each of those.
import type { GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import type { ScalarArgument, Template } from "../../../api/launch.js";
import { itemSize } from "../../../dtype/dtypes.js";
import { loop, when } from "../../../ir/control.js";
import { asIndex, unravel, type Tensor } from "../../../ir/tensor.js";
import type { Value } from "../../../ir/value.js";
import {
  clampedAt,
  panelAccess,
  RUN,
  type Panel,
  type PanelAccess,
} from "../../../kernels/panel.js";
import { mapInto, passThrough } from "../../../kernels/map.js";
import { selectLeading } from "../../../kernels/select.js";
import { keyDTypes } from "../../../kernels/sort-keys.js";
import { sweep } from "../../../kernels/sweep.js";
import { foldTile } from "../../../kernels/tiles.js";
import { threadsOf, tilingFor, type Tiling } from "../../../kernels/tiling.js";
import { ceilDiv, floorToPowerOfTwo, range, sizeOf } from "../../../layout/shape.js";
import { bestOf, noCandidates, type Candidates } from "./candidates.js";
import {
  blockBytes,
  blocksOf,
  leastKey,
  matrixAt,
  rankingOf,
  rowsOf,
  type Method,
  type Ranking,
  type Records,
  type Search,
  type Sizes,
} from "./method.js";

/** Some of one matrix's queries, which the device has picked. */
export interface Picked {
  /** Their rows, and then zeros. */
  readonly rows: GpuArray;
  /** For each of them the number of cells, and then zeros. */
  readonly lengths: GpuArray;
}

/** A matrix's rows in another order. Past its end, the edge repeats. */
function reordered(
  x: Tensor,
  base: Value,
  access: PanelAccess,
  rowAt: (row: Value) => Value,
): Panel {
  const rowsFrom = (first: Value): Value[] => range(RUN).map((i) => rowAt(first.add(i)));
  const runs: Panel["runs"] = (first, depth, count) => {
    const from = base.add(depth.min(x.length(-1).sub(1).and(-count)));
    const lines = rowsFrom(first).map((row) =>
      x.loadRun(from.add(row.min(x.length(-2).sub(1)).mul(x.stride(-2))), count, -1, "vector"),
    );
    return range(count).map((d) => lines.map((line) => line[d]));
  };
  return {
    dtype: x.dtype,
    adjacent: access.adjacent,
    run: (first, depth) => rowsFrom(first).map((row) => clampedAt(x, base, row, depth)),
    runs: access.isVector && access.adjacent === "depth" ? runs : undefined,
  };
}

interface Args {
  readonly queries: GpuArray;
  readonly data: GpuArray;
  readonly settings: readonly ScalarArgument[];
  readonly picked?: Picked;
  /** The queries of each matrix, and the points in a cell. */
  readonly m: number;
  readonly size: number;
  /** The groups across the cells, and down the queries. */
  readonly grid: readonly [across: number, down: number];
  readonly keys: GpuArray;
}

interface Spec {
  readonly ranking: Ranking;
  readonly tiling: Tiling;
  readonly access: readonly PanelAccess[];
}

/** Each run of a tile's columns belongs to one cell, and moves along it from one tile to the next. */
const cellsTemplate: Template<Args, Spec> = {
  name: "measureCells",
  body(k, { queries, data, settings, picked, m, size, grid, keys }, { ranking, tiling, access }) {
    const [matrix, ...place] = unravel(k.group, [m, ...grid]);
    const [left, top] = place.map((at) => at.mul(tiling.side));
    const depth = queries.length(-1);
    const cellOf = (column: Value): Value => column.shr(Math.log2(RUN));
    const queryAt = (row: Value): Value =>
      picked ? asIndex(picked.rows.at(row.min(m.sub(1))), row) : row;

    const measureTile = (offset: Value): void => {
      const pointAt = (column: Value): Value =>
        cellOf(column)
          .mul(size)
          .add(offset)
          .add(column.and(RUN - 1));
      const { rows, columns, totals } = foldTile(k, tiling, {
        fold: ranking.fold,
        accumulator: ranking.dtypes.accumulator,
        panels: [
          reordered(queries, matrixAt(queries, matrix), access[0], queryAt),
          reordered(data, matrixAt(data, matrix), access[1], pointAt),
        ],
        scalars: settings.map((setting) => setting.at()),
        corner: [top, left],
        start: k.index(0),
        stop: depth,
      });
      for (const [i, row] of rows.entries()) {
        for (let j = 0; j < columns.length; j += RUN) {
          const cell = cellOf(columns[j]);
          const pairs = totals[i].slice(j, j + RUN).map((total) => total.get());
          const key = k.variable(leastKey(ranking, pairs, depth), "key");
          k.when(row.lt(m).and(cell.lt(keys.length(1))), () => {
            const position = keys.locate([matrix.mul(m).add(row), cell]);
            k.when(offset.gt(0), () => key.set(key.get().min(keys.load(position))));
            keys.store(position, key.get());
          });
        }
      }
      k.barrier();
    };
    k.when(!picked || picked.lengths.at(top).gt(0), () =>
      k.loop({ stop: size, step: RUN }, measureTile),
    );
  },
};

/** Makes the points of each query's best cells its candidates. */
const listPoints = sweep<Candidates & { best: GpuArray; size: number; picked?: Picked }>({
  name: "listPoints",
  visit(item, { best, size, picked, labels, lengths }) {
    const [row, i] = unravel(item, [size, size]);
    when(!picked || picked.lengths.at(row).gt(0), () => {
      const query = picked ? asIndex(picked.rows.at(row), row) : row;
      loop(best.length(1), (rank) =>
        labels.set(
          [query, rank.mul(size).add(i)],
          asIndex(best.at(row, rank), row).mul(size).add(i),
        ),
      );
      when(i.eq(0), () => lengths.set([query], best.length(1).mul(size)));
    });
  },
});

/** The best `k` points of each query's best cells, of which `best` has a row for each. */
export function bestInCells(
  planner: Planner,
  search: Search,
  [queries, data]: readonly GpuArray[],
  best: GpuArray,
  size: number,
): Records {
  const [{ k }, [rows], m] = [search, best.shape, queries.shape[queries.ndim - 2]];
  const records = [keyDTypes(search.dtype)[0], best.dtype].map((dtype) =>
    planner.allocate(best.shape, dtype),
  );
  for (const block of blocksOf(m, (keysInBlock(planner, search) * m) / (2 * rows * k * size))) {
    const [cells, ...targets] = [best, ...records].map((x) => rowsOf(x.reshape([-1, m, k]), block));
    const count = cells.size / k;
    const candidates = noCandidates(planner, count, k * size);
    listPoints(
      planner,
      count * size,
      { ...candidates, best: cells.reshape([count, k]), size },
      undefined,
    );
    const found = bestOf(planner, search, [rowsOf(queries, block), data], candidates, k * size);
    mapInto(
      planner,
      passThrough,
      found.map((field) => field.reshape(cells.shape)),
      targets,
    );
  }
  return records;
}

/** The best `k` cells for each query, or for each that is picked. */
function bestCells(
  planner: Planner,
  search: Search,
  [queries, data]: readonly GpuArray[],
  size: number,
  picked?: Picked,
): GpuArray {
  const batch = sizeOf(queries.shape.slice(0, -2));
  const m = picked?.rows.size ?? queries.shape[queries.ndim - 2];
  const [n, depth] = data.shape.slice(-2);
  const cells = ceilDiv(n, size);
  const ranking = rankingOf(planner, search, [queries, data]);
  const tiling = tilingFor(planner, [batch, m, cells * RUN, depth], ranking.dtypes);
  const grid = [ceilDiv(cells * RUN, tiling.side), ceilDiv(m, tiling.side)] as const;
  const keys = planner.allocate([batch * m, cells], keyDTypes(search.dtype)[0]);
  planner.launch(cellsTemplate, {
    args: { queries, data, settings: search.settings, picked, m, size, grid, keys },
    spec: { ranking, tiling, access: [queries, data].map(panelAccess) },
    groups: batch * sizeOf(grid),
    groupSize: threadsOf(tiling),
  });
  return selectLeading(planner, { rows: keys, lengths: picked?.lengths }, search.k)[1];
}

/** Gives the picked queries `k · size` candidates each, in place of those that they had. */
export function listBestCells(
  planner: Planner,
  search: Search,
  operands: readonly GpuArray[],
  job: Candidates & { size: number; picked: Picked },
): void {
  const best = bestCells(planner, search, operands, job.size, job.picked);
  listPoints(planner, best.shape[0] * job.size, { ...job, best }, undefined);
}

/** Longer rows are summed in parts, before rounding piles up. The screen's proof needs this bound too. */
export const LONGEST_ROW = 2 ** 14;

/** How many keys a temporary holds. */
export const keysInBlock = (planner: Planner, { dtype }: Search): number =>
  blockBytes(planner) / itemSize(keyDTypes(dtype)[0]);

/** The most points for which a whole tile's queries have room for their cells. */
export function widthFor(planner: Planner, search: Search, size: number, batch = 1): number {
  const { tileThreads, tileResults } = planner.profile;
  const cells = keysInBlock(planner, search) / (batch * tileThreads * tileResults);
  return Math.min(2 ** 30, size * Math.max(cells, 4 * search.k));
}

/** Selecting among the cells should cost about as much as measuring the best of them again. */
export const cellSizeFor = ({ k }: Search, { n, depth }: Sizes, most: number): number =>
  floorToPowerOfTwo(Math.min(most, 2 * Math.sqrt(n / (k * (depth + 8)))));

export function byCells(planner: Planner, search: Search, sizes: Sizes): Method | undefined {
  const { batch, m, n, depth } = sizes;
  const { k } = search;
  const size = cellSizeFor(search, sizes, 64);
  if (size < RUN || m <= RUN || depth === 0 || depth > LONGEST_ROW) return undefined;
  const width = Math.min(n, widthFor(planner, search, size, batch));
  return {
    height: keysInBlock(planner, search) / (batch * Math.max(width / size, 4 * k)),
    width,
    find(queries, data, block) {
      const operands = [queries, rowsOf(data, block)];
      return bestInCells(
        planner,
        search,
        operands,
        bestCells(planner, search, operands, size),
        size,
      );
    },
  };
}
