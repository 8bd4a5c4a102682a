// A group stages a tile, and splits it evenly among teams. A team's threads lie across the columns
// of x, so that they load neighbours, and walk their part of the merge path together.
import { kernel } from "@gpuarray/core";
import type { DType, KernelArray, KernelBuilder, Value } from "@gpuarray/core";
import { productParams, range, sumOver, Tile, TILE } from "./tiles.js";
import { variants } from "./variants.js";

/** How many elements of x a thread has in flight. */
const LOADS = 16;
const LONGEST_BATCH = 8;

/** A tile in shared memory. */
interface Staged {
  readonly values: KernelArray;
  readonly columnOf: (entry: Value) => Value;
  readonly startOf: (row: Value) => Value;
}

function stage(k: KernelBuilder, tile: Tile, dtype: DType): Staged {
  // Entries and rows together fill a tile, so the columns and the rows' bounds can share an array.
  const [integers, values] = [k.shared("int32", TILE + 2), k.shared(dtype, TILE)];
  tile.load((block) => {
    for (const { place, column, value } of block) {
      values.set(place, value.astype(dtype));
      k.when(place.lt(tile.entries), () => integers.set(place, column));
    }
  });
  k.loop({ start: k.thread.astype("int32"), stop: tile.rows.add(2), step: k.groupSize }, (row) =>
    integers.set(tile.entries.add(row), tile.startOf(row)),
  );
  k.barrier();
  return {
    columnOf: (entry) => integers.get(entry),
    values,
    startOf: (row) => integers.get(tile.entries.add(row)),
  };
}

/** The row and the entry that come next after so many steps along a tile's path. */
function placeAfter(
  k: KernelBuilder,
  tile: Tile,
  { startOf }: Staged,
  steps: Value,
): Record<"row" | "entry", Value> {
  const [low, high] = [k.variable(0, "int32"), k.variable(tile.rows)];
  k.repeat((exit) => {
    k.when(low.get().ge(high.get()), exit);
    const row = low.get().add(high.get()).shr(1);
    const hasEnded = startOf(row.add(1)).add(row).lt(steps);
    low.set(hasEnded.select(row.add(1), low.get()));
    high.set(hasEnded.select(high.get(), row));
  });
  return { row: low.get(), entry: steps.sub(low.get()).min(tile.entries) };
}

/** A team has `lanes` threads, and each of them takes `depth` columns. */
export const timesMatrix = variants(
  (ofData: DType, ofX: DType, dtype: DType, groupSize: number, lanes: number, depth: number) =>
    kernel({
      name: "matmul",
      params: productParams(ofData, ofX, dtype),
      groupSize,
      checked: false,
      body(k, { x, out, carries, ...matrix }) {
        const tile = new Tile(k, matrix);
        const staged = stage(k, tile, dtype);
        const teams = groupSize / lanes;
        const batch = Math.min(Math.floor(LOADS / depth), LONGEST_BATCH);
        const share = TILE / teams;
        const [team, lane] = [k.thread.quot(lanes).astype("int32"), k.thread.rem(lanes)];
        const [from, to] = [team, team.add(1)].map((own) =>
          placeAfter(k, tile, staged, own.mul(share)),
        );
        const columns = range(depth).map((i) => k.y.group.mul(depth).add(i).mul(lanes).add(lane));
        const eachColumn = (visit: (column: Value, i: number) => void): void =>
          columns.forEach((column, i) => k.when(column.lt(x.shape[1]), () => visit(column, i)));

        const sums = columns.map(() => k.variable(0, dtype));
        const [row, rowStop] = [k.variable(from.row), k.variable(staged.startOf(from.row.add(1)))];
        const endRowsWhile = (isDue: () => Value): void =>
          k.repeat((exit) => {
            k.when(isDue().not(), exit);
            eachColumn((column, i) =>
              out.set([tile.firstRow.add(row.get()), column], sums[i].get()),
            );
            for (const sum of sums) sum.set(0);
            row.set(row.get().add(1));
            rowStop.set(staged.startOf(row.get().add(1)));
          });
        k.loop({ start: from.entry, stop: to.entry, step: batch }, (first) => {
          // With no branch between them, all of a batch's loads are in flight at once.
          const entries = range(batch).map((i) => first.add(i));
          const factors = entries.map((entry) => {
            const index = staged.columnOf(entry.min(to.entry.sub(1)));
            return columns.map((column) =>
              x.get([index, column.min(x.shape[1].sub(1))]).astype(dtype),
            );
          });
          entries.forEach((entry, at) =>
            k.when(entry.lt(to.entry), () => {
              endRowsWhile(() => rowStop.get().le(entry));
              const value = staged.values.get(entry);
              sums.forEach((sum, i) => sum.set(k.mulAdd(value, factors[at][i], sum.get())));
            }),
          );
        });
        endRowsWhile(() => row.get().lt(to.row));

        // What a team has summed of the row that it left open goes to the team that ends that row.
        // These tails take the place of the values.
        const tailOf = (own: Value, i: number): Value =>
          own
            .add(i * teams)
            .mul(lanes)
            .add(lane);
        k.barrier();
        sums.forEach((sum, i) => staged.values.set(tailOf(team, i), sum.get()));
        k.barrier();
        const addTails = (sum: Value, i: number, own: Value): Value => {
          const earlier = { start: staged.startOf(own).add(own).quot(share), stop: team };
          return sumOver(k, sum, earlier, (other) => staged.values.get(tailOf(other, i)));
        };
        eachColumn((column, i) => {
          k.when(from.row.lt(to.row), () => {
            const at = [tile.firstRow.add(from.row), column] as const;
            out.set(at, addTails(out.get(at), i, from.row));
          });
          k.when(team.eq(teams - 1), () =>
            carries.set([column, k.x.group], addTails(sums[i].get(), i, tile.rows)),
          );
        });
      },
    }),
);
