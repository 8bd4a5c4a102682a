// A group multiplies a tile's entries side by side, and then gives each row to a thread. That takes
// whole blocks of products from their sums, so a long row is not a long wait.
import { kernel, type DType, type Value } from "@gpuarray/core";
import { BLOCK, productParams, range, sumOver, Tile, TILE } from "./tiles.js";
import { variants } from "./variants.js";

export const timesVector = variants((ofData: DType, ofX: DType, dtype: DType, groupSize: number) =>
  kernel({
    name: "matmul",
    params: productParams(ofData, ofX, dtype),
    groupSize,
    checked: false,
    body(k, { x, out, carries, ...matrix }) {
      const tile = new Tile(k, matrix);
      const thread = k.thread.astype("int32");
      const [products, blocks] = [k.shared(dtype, TILE), k.shared(dtype, TILE / BLOCK)];
      // A row's bounds are fetched a turn ahead, so that nothing waits for them.
      const boundsOf = (row: Value): Value[] => [tile.startOf(row), tile.startOf(row.add(1))];
      const bounds = boundsOf(thread).map((bound) => k.variable(bound));

      tile.load((block) => {
        const factors = block.map(({ column }) => x.get([column, 0]).astype(dtype));
        block.forEach(({ place, value }, i) =>
          products.set(place, value.astype(dtype).mul(factors[i])),
        );
      });
      k.barrier();
      k.loop({ start: thread, stop: tile.entries.quot(BLOCK), step: groupSize }, (block) => {
        const terms: Value[] = range(BLOCK).map((i) => products.get(block.mul(BLOCK).add(i)));
        blocks.set(
          block,
          terms.reduce((sum, term) => sum.add(term)),
        );
      });
      k.barrier();

      const addProducts = (sum: Value, start: Value, stop: Value): Value =>
        sumOver(k, sum, { start, stop }, (i) => products.get(i));
      k.loop({ start: thread, stop: tile.rows.add(1), step: groupSize }, (row) => {
        const [start, stop] = bounds.map((bound) => bound.get());
        boundsOf(row.add(groupSize)).forEach((next, i) => bounds[i].set(next));

        const [sum, rest] = [k.variable(0, dtype), k.variable(start)];
        k.when(stop.sub(start).gt(2 * BLOCK), () => {
          const whole = { start: start.add(BLOCK - 1).quot(BLOCK), stop: stop.quot(BLOCK) };
          const head = addProducts(sum.get(), start, whole.start.mul(BLOCK));
          sum.set(sumOver(k, head, whole, (block) => blocks.get(block)));
          rest.set(whole.stop.mul(BLOCK));
        });
        const total = addProducts(sum.get(), rest.get(), stop);
        k.when(
          row.lt(tile.rows),
          () => out.set([tile.firstRow.add(row), 0], total),
          () => carries.set([0, k.group], total),
        );
      });
    },
  }),
);
