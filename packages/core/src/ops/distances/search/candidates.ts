// Lists of the points that may be among a query's best, and their exact ranking.
import type { GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import type { ScalarArgument, Template } from "../../../api/launch.js";
import { asIndex, unravel } from "../../../ir/tensor.js";
import { Accumulator } from "../../../kernels/fold.js";
import { zerosOf } from "../../../kernels/map.js";
import { selectLeading } from "../../../kernels/select.js";
import { keyDTypes } from "../../../kernels/sort-keys.js";
import { paddingFor } from "../../../kernels/sort-tile.js";
import { accessAlong } from "../../../layout/access.js";
import { ceilDiv, floorToPowerOfTwo, range } from "../../../layout/shape.js";
import {
  keyOfPair,
  matrixAt,
  rankingOf,
  type Ranking,
  type Records,
  type Search,
} from "./method.js";

export interface Candidates {
  /** A row of indices for each query, in any order. Those past the last point are ignored. */
  readonly labels: GpuArray;
  /** How many each query has. */
  readonly lengths: GpuArray;
}

export const noCandidates = (planner: Planner, queries: number, capacity: number): Candidates => ({
  labels: planner.allocate([queries, capacity], "uint32"),
  lengths: zerosOf(planner, [queries], "int32"),
});

interface Args extends Candidates {
  readonly queries: GpuArray;
  readonly data: GpuArray;
  readonly settings: readonly ScalarArgument[];
  /** The threads that share a query's candidates. */
  readonly lanes: number;
  readonly keys: GpuArray;
}

const measureTemplate: Template<Args, { ranking: Ranking; width: number }> = {
  name: "measureCandidates",
  body(k, { queries, data, settings, labels, lengths, lanes, keys }, { ranking, width }) {
    const [row, lane] = unravel(k.globalThread, [lanes, lanes]);
    const [m, depth] = [queries.length(-2), queries.length(-1)];
    const [matrix, within] = unravel(row, [m, m]);
    const scalars = settings.map((setting) => setting.at());
    const query = matrixAt(queries, matrix).add(within.mul(queries.stride(-2)));
    k.when(row.lt(keys.length(0)), () =>
      k.loop({ start: lane, stop: asIndex(lengths.at(row), row), step: lanes }, (slot) => {
        const [index, last] = [asIndex(labels.at(row, slot), row), data.length(-2).sub(1)];
        const starts = [query, matrixAt(data, matrix).add(index.min(last).mul(data.stride(-2)))];
        const total = new Accumulator(ranking.fold, ranking.dtypes.accumulator);
        k.loop({ stop: depth, step: width, unroll: 4 }, (at) => {
          const [a, b] = [queries, data].map((x, side) =>
            width > 1
              ? x.loadRun(starts[side].add(at), width, -1, "vector")
              : [x.load(starts[side].add(at.mul(x.stride(-1))))],
          );
          range(width).forEach((i) => total.add([a[i], b[i], ...scalars]));
        });
        const key = keyOfPair(ranking, total.get(), depth);
        keys.set([row, slot], index.gt(last).select(paddingFor([keys])[0], key));
      }),
    );
  },
};

/** The best `k` of each query's candidates, of which it has about `expected`. */
export function bestOf(
  planner: Planner,
  search: Search,
  [queries, data]: readonly GpuArray[],
  candidates: Candidates,
  expected: number,
): Records {
  const { groupSize, vectorWidth, fillingGroups } = planner.profile;
  const { shape } = candidates.labels;
  const keys = planner.allocate(shape, keyDTypes(search.dtype)[0]);
  const fits = (width: number): boolean =>
    [queries, data].every(
      (x) => x.shape[x.ndim - 1] % width === 0 && accessAlong(x, x.ndim - 1, width) === "vector",
    );
  const width = [2 * vectorWidth, vectorWidth].find(fits) ?? 1;
  const wanted = Math.max(expected, (fillingGroups * groupSize) / shape[0]);
  const lanes = groupSize > 1 ? floorToPowerOfTwo(Math.min(wanted, shape[1])) : 1;
  planner.launch(measureTemplate, {
    args: { ...candidates, queries, data, settings: search.settings, lanes, keys },
    spec: { ranking: rankingOf(planner, search, [queries, data]), width },
    groups: ceilDiv(shape[0] * lanes, groupSize),
  });
  return selectLeading(planner, { ...candidates, rows: keys }, search.k);
}
