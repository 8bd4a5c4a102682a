// Nearest neighbours: chooses a method, and hands it blocks that keep its memory within bounds.
import { checkArray, checkInteger, checkOptions, results, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Results } from "../../api/inference.js";
import { isComplex, type DType } from "../../dtype/dtypes.js";
import { workingOf } from "../../dtype/promotion.js";
import { ShapeError } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { checkCountable, checkIndexDType } from "../../kernels/reduction.js";
import { fromComplexKey, fromSortKey, type Direction } from "../../kernels/sort-keys.js";
import { sortRows } from "../../kernels/sort.js";
import { range, sizeOf } from "../../layout/shape.js";
import { checkPairs } from "./cdist.js";
import {
  checkMetric,
  METRIC_OPTIONS,
  type DistanceOf,
  type Measure,
  type Metric,
  type MetricOptions,
} from "./measure.js";
import { SIMILARITIES } from "./metrics.js";
import { byCells } from "./search/cells.js";
import { byMatrix } from "./search/matrix.js";
import { blocksOf, rowsOf, type Method, type Records, type Search } from "./search/method.js";
import { byScreening } from "./search/screen.js";
import { byStreaming } from "./search/stream.js";

const moved: Compute<number> = (values, first) =>
  values.with(-1, values[values.length - 1].astype("uint64").add(first.astype("uint64")));

/** The best `k` of some records, and of others whose labels count from `first`. */
function merged(
  planner: Planner,
  k: number,
  [kept, found]: readonly Records[],
  first: number,
  indexDType: DType,
): Records {
  const [rows, count] = kept[0].shape;
  const both = kept
    .map(({ dtype }) => dtype)
    .with(-1, indexDType)
    .map((dtype) => planner.allocate([rows, count + found[0].shape[1]], dtype));
  const [before, after] = [{ stop: count }, { start: count }].map((columns) =>
    both.map((field) => field.slice(":", columns)),
  );
  mapInto(planner, passThrough, kept, before);
  mapInto(planner, moved, found, after, first);
  return sortRows(planner, both).map((field) => field.slice(":", { stop: k }));
}

const decoded: Compute<readonly [DType, Direction]> = (record, [dtype, direction]) => [
  isComplex(dtype)
    ? fromComplexKey(record, dtype, direction)
    : fromSortKey(record[0], dtype, direction),
  record[record.length - 1],
];

/** The arrays all have the same batch axes. */
function searchInto(
  planner: Planner,
  search: Search,
  [queries, data, ...outputs]: readonly GpuArray[],
): void {
  const [m, depth] = queries.shape.slice(-2);
  const n = data.shape[data.ndim - 2];
  const sizes = { batch: sizeOf(queries.shape.slice(0, -2)), m, n, depth };
  const dtypes = [queries.dtype, data.dtype];
  // The key of a complex distance has two fields, which only a stored matrix can rank.
  const isReal = !isComplex(search.dtype);
  const streaming = isReal ? byStreaming(planner, search, sizes, dtypes) : undefined;
  const screening = streaming ? undefined : byScreening(planner, search, sizes, dtypes);
  if (screening && queries.ndim > 2) {
    for (const i of range(queries.shape[0]))
      searchInto(
        planner,
        search,
        [queries, data, ...outputs].map((x) => x.slice(i)),
      );
    return;
  }
  const method: Method =
    streaming ??
    screening ??
    (isReal ? byCells(planner, search, sizes) : undefined) ??
    byMatrix(planner, search, sizes);

  for (const block of blocksOf(m, method.height)) {
    const some = rowsOf(queries, block);
    const [head, ...rest] = blocksOf(n, method.width);
    let kept = method.find(some, data, head);
    for (const stretch of rest) {
      const lists = [kept, method.find(some, data, stretch)];
      kept = merged(planner, search.k, lists, stretch.start, n < 2 ** 32 ? "uint32" : "uint64");
    }
    const targets = outputs.map((output) => rowsOf(output, block));
    const records = kept.map((field) => field.reshape(targets[0].shape));
    mapInto(planner, decoded, records, targets, [search.dtype, search.direction] as const);
  }
}

export function planKnn(
  planner: Planner,
  queries: GpuArray,
  data: GpuArray,
  k: number,
  measure: Measure,
  indexDType: IndexDType,
): GpuArray[] {
  if (queries.ndim === 1 && data.ndim > 1 && queries.shape[0] === data.shape.at(-1)) {
    const found = planKnn(planner, queries.slice(null), data, k, measure, indexDType);
    return found.map((part) => part.slice("...", 0, ":"));
  }
  const { batch, m, n, dtype } = checkPairs(planner, queries, data, measure);
  if (k > n) throw new ShapeError(`knn: k is ${k}, but data has ${n} rows. Ask for no more.`);
  if (indexDType === "int32") checkCountable(planner, [data], -2);
  const outputs = [dtype, indexDType].map((own) => planner.allocate([...batch, m, k], own));
  if (outputs[0].size === 0) return outputs;

  const direction = SIMILARITIES.includes(measure.fold) ? "descending" : "ascending";
  // Distances that float16 would round to one value, or to infinity, still rank apart.
  const search = { ...measure, k, direction, dtype: workingOf(dtype) } as const;
  const arrays = [queries, data, ...outputs];
  // Queries that all meet the same data are one set, whatever their batch axes.
  const isShared = sizeOf(data.shape.slice(0, -2)) === 1;
  const laid = arrays.map((x) =>
    isShared
      ? x.reshape([sizeOf(x.shape.slice(0, -1)), x.shape[x.ndim - 1]])
      : x.broadcastTo([...batch, ...x.shape.slice(-2)]),
  );
  searchInto(planner, search, laid);
  return outputs;
}

/**
 * The `k` rows of `data` that are nearest to each row of `queries`: `[m, d]` and `[n, d]` give
 * distances and indices of shape `[m, k]`, best first. Ties go to the lower index, and NaN comes
 * last. For `"dot"` and `"cosineSimilarity"` the greatest is best; for all else, the least.
 * Leading axes are batch axes and broadcast, and one query of shape `[d]` gives `[k]`. The matrix of all distances is never stored.
 */
export function knn<
  A extends GpuArray,
  B extends GpuArray,
  M extends Metric = "euclidean",
  T extends IndexDType = "int32",
>(
  queries: A,
  data: B,
  k: number,
  options?: MetricOptions<M, T>,
): Results<{ values: GpuArray<DistanceOf<A, B, M, NoInfer<T>>>; indices: GpuArray<NoInfer<T>> }> {
  const { metric, eps, dtype } = checkOptions("knn", options, METRIC_OPTIONS);
  const [values, indices] = run(
    "knn",
    planKnn,
    checkArray("knn", "queries", queries),
    checkArray("knn", "data", data),
    checkInteger("knn", "k", k, 0),
    checkMetric("knn", { metric, eps, dtype: metric === "unequalCount" ? dtype : undefined }),
    checkIndexDType("knn", dtype),
  );
  return results({
    values: values as GpuArray<DistanceOf<A, B, M, NoInfer<T>>>,
    indices: indices as GpuArray<T>,
  });
}
