// A group stages a tile, and splits it evenly among teams. A team's threads lie across the columns
// of x, so that they load neighbours, and walk their part of the merge path together.
import { kernel } from "@gpuarray/core";
import type { DType, KernelArray, KernelBuilder, KernelInput, Value } from "@gpuarray/core";
import { Path, type Place } from "./path.js";
import { productParams, range, sumOver, Tile, TILE } from "./tiles.js";
import { variants } from "./variants.js";

/** How many elements of x a thread has in flight, and from how many entries at most. */
const LOADS = 16;
const LONGEST_BATCH = 8;

/** What a thread takes on. */
interface Task {
  readonly team: Value;
  readonly lanes: number;
  /** Steps of the path for each team. */
  readonly share: number;
  readonly from: Place;
  readonly to: Place;
  /** Some may lie past the last. */
  readonly columns: readonly Value[];
  /** Visits those that do not. */
  readonly eachColumn: (visit: (column: Value, i: number) => void) => void;
}

function taskOf(k: KernelBuilder, path: Path, width: Value, lanes: number, depth: number): Task {
  const share = (TILE * lanes) / k.groupSize;
  const [team, lane] = [k.thread.quot(lanes).astype("int32"), k.thread.rem(lanes)];
  const [from, to] = [team, team.add(1)].map((own) => path.placeAfter(own.mul(share)));
  const columns = range(depth).map((i) => k.y.group.mul(depth).add(i).mul(lanes).add(lane));
  const eachColumn: Task["eachColumn"] = (visit) =>
    columns.forEach((column, i) => k.when(column.lt(width), () => visit(column, i)));
  return { team, lanes, share, from, to, columns, eachColumn };
}

/** Stores the rows that end on the way. Gives the tails: the sums so far of the row left open. */
function walk(k: KernelBuilder, path: Path, task: Task, x: KernelInput, out: KernelArray): Value[] {
  const { from, to, columns, eachColumn } = task;
  const sums = columns.map(() => k.variable(0, out.dtype));
  const [row, rowStop] = [k.variable(from.row), k.variable(path.startOf(from.row.add(1)))];
  const endRowsWhile = (isDue: () => Value): void =>
    k.repeat((exit) => {
      k.when(isDue().not(), exit);
      eachColumn((column, i) =>
        out.set([path.tile.firstRow.add(row.get()), column], sums[i].get()),
      );
      for (const sum of sums) sum.set(0);
      row.set(row.get().add(1));
      rowStop.set(path.startOf(row.get().add(1)));
    });

  const batch = Math.min(Math.floor(LOADS / columns.length), LONGEST_BATCH);
  k.loop({ start: from.entry, stop: to.entry, step: batch }, (first) => {
    // With no branch between them, all of a batch's loads are in flight at once.
    const entries = range(batch).map((i) => first.add(i));
    const factors = entries.map((entry) => {
      const index = path.columnOf(entry.min(to.entry.sub(1)));
      return columns.map((column) =>
        x.get([index, column.min(x.shape[1].sub(1))]).astype(out.dtype),
      );
    });
    entries.forEach((entry, at) =>
      k.when(entry.lt(to.entry), () => {
        endRowsWhile(() => rowStop.get().le(entry));
        const value = path.values.get(entry);
        sums.forEach((sum, i) => sum.set(k.mulAdd(value, factors[at][i], sum.get())));
      }),
    );
  });
  endRowsWhile(() => row.get().lt(to.row));
  return sums.map((sum) => sum.get());
}

/** Each tail goes to the team that ends its row. If none does, it goes into the tile's carry. */
function passTails(
  k: KernelBuilder,
  path: Path,
  { team, lanes, share, from, to, eachColumn }: Task,
  tails: readonly Value[],
  { out, carries }: Record<"out" | "carries", KernelArray>,
): void {
  // The values are spent, and shared memory is scarce, so the tails take their place.
  const { tile, values: slots } = path;
  const slotOf = (own: Value, i: number): Value =>
    k.thread
      .rem(lanes)
      .add(own.mul(lanes))
      .add(i * k.groupSize);
  k.barrier();
  tails.forEach((tail, i) => slots.set(slotOf(team, i), tail));
  k.barrier();

  const addEarlier = (sum: Value, i: number, row: Value): Value => {
    const teams = { start: path.startOf(row).add(row).quot(share), stop: team };
    return sumOver(k, sum, teams, (other) => slots.get(slotOf(other, i)));
  };
  eachColumn((column, i) => {
    k.when(from.row.lt(to.row), () => {
      const at = [tile.firstRow.add(from.row), column] as const;
      out.set(at, addEarlier(out.get(at), i, from.row));
    });
    k.when(team.eq(k.groupSize / lanes - 1), () =>
      carries.set([column, k.x.group], addEarlier(tails[i], i, tile.rows)),
    );
  });
}

/** A team has `lanes` threads, and each of them takes `depth` columns, up to a block's worth. */
export const timesMatrix = variants(
  (ofData: DType, ofX: DType, dtype: DType, groupSize: number, lanes: number, depth: number) =>
    kernel({
      name: "matmul",
      params: productParams(ofData, ofX, dtype),
      groupSize,
      checked: false,
      body(k, { x, out, carries, ...matrix }) {
        const path = new Path(k, new Tile(k, matrix), dtype);
        const task = taskOf(k, path, x.shape[1], lanes, depth);
        passTails(k, path, task, walk(k, path, task, x, out), { out, carries });
      },
    }),
);
