// Adds the tiles' carries to the rows that they left open, in a fixed order. A thread takes a tile,
// in one column. A row may run through many tiles, and the last of them adds the whole run.
import { kernel, type DType, type Value } from "@gpuarray/core";
import { sumOver, TILE } from "./tiles.js";
import { variants } from "./variants.js";

export const addCarries = variants((dtype: DType, groupSize: number) =>
  kernel({
    name: "carries",
    params: {
      indptr: { dtype: "int32" },
      tileRows: { dtype: "int32" },
      carries: { dtype, rank: 2 },
      out: { dtype, rank: 2, access: "readwrite" },
    },
    groupSize,
    checked: false,
    body(k, { indptr, tileRows, carries, out }) {
      const [tile, column, tiles] = [k.x.globalThread, k.y.group, carries.shape[1]];
      const firstTile = k.x.group.mul(groupSize);
      const zero = k.constant(0, dtype);
      const carryOf = (own: Value): Value => carries.get([column, own.min(tiles.sub(1))]);
      const openRowOf = (own: Value): Value => tileRows.get(own.add(1).min(tiles));
      const startOf = (row: Value): Value => indptr.get(row).add(row).quot(TILE);
      const row = openRowOf(tile);
      const [start, isLast] = [startOf(row), openRowOf(tile.add(1)).gt(row)];

      // One run may come from earlier groups. If it ends in this one, each thread sums a share of it.
      const oldRow = openRowOf(firstTile);
      const stop = openRowOf(firstTile.add(groupSize)).gt(oldRow).select(firstTile, 0);
      const earlier = { start: startOf(oldRow).add(k.thread), stop, step: groupSize };
      const [shares, own] = [k.shared(dtype, groupSize), k.shared(dtype, groupSize)];
      own.set(k.thread, carryOf(tile));
      shares.set(k.thread, sumOver(k, zero, earlier, carryOf));
      k.barrier();

      k.when(isLast, () => {
        const before = { stop: firstTile.sub(start).min(groupSize) };
        const here = { start: start.sub(firstTile).max(0), stop: k.thread.add(1) };
        const inherited = sumOver(k, zero, before, (i) => shares.get(i));
        const carried = sumOver(k, inherited, here, (i) => own.get(i));
        out.set([row, column], out.get([row, column]).add(carried));
      });
    },
  }),
);
