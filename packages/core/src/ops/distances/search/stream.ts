// The method for rows of a few coordinates. A thread holds a query and its best cells in registers,
// while the points pass through shared memory.
import type { GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import type { ScalarArgument, Template } from "../../../api/launch.js";
import { itemSize, type DType } from "../../../dtype/dtypes.js";
import { unravel } from "../../../ir/tensor.js";
import type { Value } from "../../../ir/value.js";
import { Accumulator } from "../../../kernels/fold.js";
import { clampedAt, RUN } from "../../../kernels/panel.js";
import { Leaders, placesFor } from "../../../kernels/select-few.js";
import { selectLeading } from "../../../kernels/select.js";
import { keyDTypes } from "../../../kernels/sort-keys.js";
import { ceilDiv, floorToPowerOfTwo, range, sizeOf } from "../../../layout/shape.js";
import { bestInCells, cellSizeFor, keysInBlock } from "./cells.js";
import {
  leastKey,
  matrixAt,
  rankingOf,
  rowsOf,
  type Method,
  type Ranking,
  type Search,
  type Sizes,
} from "./method.js";

export const MOST_COORDINATES = 8;
const MOST_NEIGHBOURS = 32;

/** The points in shared memory at once. */
const STAGE = 256;

interface Args {
  readonly queries: GpuArray;
  readonly data: GpuArray;
  readonly settings: readonly ScalarArgument[];
  /** Each query meets the points in `parts` of `span`, and has a list for each. */
  readonly parts: number;
  readonly span: number;
  /** The groups that share the queries of one matrix. */
  readonly bands: number;
  readonly output: readonly GpuArray[];
}

interface Spec {
  readonly ranking: Ranking;
  readonly depth: number;
  readonly places: number;
  /** The points in a cell. */
  readonly size: number;
}

const streamTemplate: Template<Args, Spec> = {
  name: "streamPoints",
  fills: true,
  body(
    k,
    { queries, data, settings, parts, span, bands, output },
    { ranking, depth, places, size },
  ) {
    const [matrix, part, band] = unravel(k.group, [parts, parts, bands]);
    const row = band.mul(k.groupSize).add(k.thread);
    const [own, theirs] = [queries, data].map((x) => matrixAt(x, matrix));
    const query = range(depth).map((i) => clampedAt(queries, own, row, k.index(i)));
    const scalars = settings.map((setting) => setting.at());
    const totalsWith = (point: readonly Value[]): Value[] => {
      const total = new Accumulator(ranking.fold, ranking.dtypes.accumulator);
      point.forEach((x, i) => total.add([query[i], x, ...scalars]));
      return total.get();
    };
    const leaders = new Leaders(output, places);

    const staged = k.shared(data.dtype, STAGE * depth, "points");
    const first = part.mul(span);
    const stop = first.add(span.min(data.length(-2).sub(first)));
    k.loop({ start: first, stop, step: STAGE }, (from) => {
      k.loop({ start: k.thread, stop: STAGE * depth, step: k.groupSize }, (cell) => {
        const [point, axis] = [from.add(cell.quot(depth)), k.index(0).add(cell.rem(depth))];
        staged.set(cell, clampedAt(data, theirs, point, axis));
      });
      k.barrier();
      k.loop({ stop: stop.sub(from).min(STAGE).astype("int32"), step: size }, (lead) => {
        const width = Math.min(size, RUN);
        const cells = range((size * depth) / width).flatMap((run) =>
          staged.getRun(lead.mul(depth).add(run * width), width),
        );
        const pairs = range(size).map((i) => totalsWith(cells.slice(i * depth, (i + 1) * depth)));
        const cell = from.add(lead).shr(Math.log2(size)).astype("uint32");
        leaders.offer([leastKey(ranking, pairs, queries.length(-1)), cell]);
      });
      k.barrier();
    });
    const m = queries.length(-2);
    k.when(row.lt(m), () => leaders.store(output, matrix.mul(m).add(row), part));
  },
};

/** About how many instructions the points of a cell may take, since they lie side by side in the code. */
const CELL_BUDGET = 1024;

export function byStreaming(
  planner: Planner,
  search: Search,
  sizes: Sizes,
  dtypes: readonly DType[],
): Method | undefined {
  const { tileThreads, fillingGroups } = planner.profile;
  const [{ k, settings }, { batch, m, depth }] = [search, sizes];
  const fits = depth > 0 && depth <= MOST_COORDINATES && dtypes.every((own) => itemSize(own) <= 8);
  if (!fits || k > MOST_NEIGHBOURS || m < 2 * tileThreads) return undefined;
  const places = placesFor(k);
  const groupSize = Math.ceil(tileThreads ** 2 / 2);
  const fields = [keyDTypes(search.dtype)[0], "uint32"] as const;
  // Threads branch together, so an insertion by one holds up all. Cells make insertions rare.
  const largest = cellSizeFor(search, sizes, 32);
  return {
    height: Math.max(groupSize, keysInBlock(planner, search) / (4 * batch * places)),
    width: 2 ** 30,
    find(queries, all, block) {
      const data = rowsOf(all, block);
      const [rows, n] = [sizeOf(queries.shape.slice(0, -1)), block.stop - block.start];
      const ranking = rankingOf(planner, search, [queries, data]);
      const most = Math.min(largest, CELL_BUDGET / (ranking.dtypes.cost * depth));
      const size = most < RUN ? 1 : floorToPowerOfTwo(most);
      const bands = ceilDiv(rows / batch, groupSize);
      // Every list starts by taking most of what it meets, so parts are as few as fill the device.
      const wanted = Math.max(1, Math.floor(fillingGroups / (batch * bands)));
      const span = STAGE * Math.max(2, ceilDiv(n, wanted * STAGE));
      const parts = ceilDiv(n, span);
      const output = fields.map((dtype) => planner.allocate([rows, parts * places], dtype));
      planner.launch(streamTemplate, {
        args: { queries, data, settings, parts, span, bands, output },
        spec: { ranking, depth, places, size },
        groups: batch * parts * bands,
        groupSize,
      });
      const best =
        parts > 1
          ? selectLeading(planner, { rows: output[0], labels: output[1] }, k)
          : output.map((field) => field.slice(":", { stop: k }));
      return size > 1 ? bestInCells(planner, search, [queries, data], best[1], size) : best;
    },
  };
}
