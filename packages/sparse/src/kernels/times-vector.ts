// A group multiplies a tile's entries side by side, and then gives each row to a thread. That takes
// whole blocks of products from their sums, so a long row is not a long wait.
import { kernel } from "@gpuarray/core";
import type { DType, KernelBuilder, KernelInput, Value } from "@gpuarray/core";
import { BLOCK, productParams, range, sumOver, Tile, TILE } from "./tiles.js";
import { variants } from "./variants.js";

/** A tile in shared memory. */
interface Staged {
  readonly products: KernelInput;
  /** The sum of each whole block of products. */
  readonly blocks: KernelInput;
}

function stage(k: KernelBuilder, tile: Tile, x: KernelInput, dtype: DType): Staged {
  const [products, blocks] = [k.shared(dtype, TILE), k.shared(dtype, TILE / BLOCK)];
  tile.load((block) => {
    const factors = block.map(({ column }) => x.get([column, 0]).astype(dtype));
    block.forEach(({ place, value }, i) =>
      products.set(place, value.astype(dtype).mul(factors[i])),
    );
  });
  k.barrier();
  k.loop(
    { start: k.thread.astype("int32"), stop: tile.entries.quot(BLOCK), step: k.groupSize },
    (block) => {
      const terms: Value[] = range(BLOCK).map((i) => products.get(block.mul(BLOCK).add(i)));
      const sum = terms.reduce((a, b) => a.add(b));
      blocks.set(block, sum);
    },
  );
  k.barrier();
  return { products, blocks };
}

function sumBetween(
  k: KernelBuilder,
  { products, blocks }: Staged,
  start: Value,
  stop: Value,
): Value {
  const productAt = (i: Value): Value => products.get(i);
  const [sum, rest] = [k.variable(0, products.dtype), k.variable(start)];
  k.when(stop.sub(start).gt(2 * BLOCK), () => {
    const whole = { start: start.add(BLOCK - 1).quot(BLOCK), stop: stop.quot(BLOCK) };
    const head = sumOver(k, sum.get(), { start, stop: whole.start.mul(BLOCK) }, productAt);
    sum.set(sumOver(k, head, whole, (block) => blocks.get(block)));
    rest.set(whole.stop.mul(BLOCK));
  });
  return sumOver(k, sum.get(), { start: rest.get(), stop }, productAt);
}

export const timesVector = variants((ofData: DType, ofX: DType, dtype: DType, groupSize: number) =>
  kernel({
    name: "matmul",
    params: productParams(ofData, ofX, dtype),
    groupSize,
    checked: false,
    body(k, { x, out, carries, ...matrix }) {
      const tile = new Tile(k, matrix);
      const thread = k.thread.astype("int32");
      // A row's bounds are fetched a turn ahead, so that nothing waits for them.
      const boundsOf = (row: Value): Value[] => [tile.startOf(row), tile.startOf(row.add(1))];
      const bounds = boundsOf(thread).map((bound) => k.variable(bound));
      const staged = stage(k, tile, x, dtype);

      k.loop({ start: thread, stop: tile.rows.add(1), step: groupSize }, (row) => {
        const [start, stop] = bounds.map((bound) => bound.get());
        boundsOf(row.add(groupSize)).forEach((next, i) => bounds[i].set(next));
        const sum = sumBetween(k, staged, start, stop);
        k.when(
          row.lt(tile.rows),
          () => out.set([tile.firstRow.add(row), 0], sum),
          () => carries.set([0, k.group], sum),
        );
      });
    },
  }),
);
