// The method for Euclidean distances, dot products and cosines. A cheap product bounds every score.
// A sample's upper bounds set a bar for each query, and the points whose lower bounds are within it
// are its candidates. A query that has too many gets them from its best cells instead.
import type { GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import type { Template } from "../../../api/launch.js";
import { isFloat, itemSize, type DType } from "../../../dtype/dtypes.js";
import { when } from "../../../ir/control.js";
import { constant } from "../../../ir/machine.js";
import { asIndex } from "../../../ir/tensor.js";
import { extentOf } from "../../../kernels/any-tile.js";
import { dtypesOf, type Fold } from "../../../kernels/fold.js";
import { fragmentTilingFor } from "../../../kernels/fragment-tiling.js";
import { mapInto, zerosOf, type Compute } from "../../../kernels/map.js";
import { RUN } from "../../../kernels/panel.js";
import { productFold } from "../../../kernels/product.js";
import { selectLeading } from "../../../kernels/select.js";
import { fromSortKey, sortKey } from "../../../kernels/sort-keys.js";
import { sweep } from "../../../kernels/sweep.js";
import { tilingFor } from "../../../kernels/tiling.js";
import { ceilDiv, floorToPowerOfTwo, sizeOf } from "../../../layout/shape.js";
import { METRICS } from "../metrics.js";
import { bestOf, noCandidates, type Candidates } from "./candidates.js";
import { keysInBlock, listBestCells, LONGEST_ROW, widthFor, type Picked } from "./cells.js";
import {
  centreOf,
  estimatesOf,
  FAR,
  paddedDepth,
  type Estimates,
  type Geometry,
} from "./estimates.js";
import { blockBytes, blocksOf, rowsOf, type Method, type Search, type Sizes } from "./method.js";
import {
  DEALT_TOGETHER,
  sampleTemplate,
  siftTemplate,
  type Operands,
  type Screening,
} from "./screen-kernels.js";
import { MOST_COORDINATES } from "./stream.js";

const GEOMETRIES = new Map<Fold, Geometry>([
  [METRICS.euclidean, "euclidean"],
  [METRICS.sqeuclidean, "euclidean"],
  [METRICS.dot, "dot"],
  [METRICS.cosine, "cosine"],
  [METRICS.cosineSimilarity, "cosine"],
]);

function launchScreen<Args>(
  planner: Planner,
  template: Template<Args & Operands, Screening>,
  [queries, points]: readonly Estimates[],
  args: Args,
): void {
  const [[pieces, m, length], [, n]] = [queries.rows.shape, points.rows.shape];
  const sizes = [1, m, n, pieces * length] as const;
  const tiling =
    (queries.rows.dtype === "float16" && fragmentTilingFor(planner, "float16", sizes)) ||
    tilingFor(planner, sizes, dtypesOf(planner, productFold, [queries.rows, points.rows]));
  const { sides, threads } = extentOf(tiling);
  const tiles = [ceilDiv(m, sides[0]), ceilDiv(n, sides[1])];
  planner.launch(template, {
    args: { ...args, queries, points, grid: m > n ? tiles : tiles.toReversed() },
    spec: { tiling, longer: m > n ? "queries" : "points" },
    groups: sizeOf(tiles),
    groupSize: threads,
  });
}

const emptyLane: Compute = () => sortKey(constant(FAR, "float32"), "ascending");

const barOf: Compute = ([key, slack]) => [fromSortKey(key, "float32").add(slack)];

/** Picks the queries whose lists have overflowed, in any order. */
const pickOverflows = sweep<{
  lengths: GpuArray;
  capacity: number;
  cells: number;
  count: GpuArray;
  picked: Picked;
}>({
  name: "pickOverflows",
  visit(query, { lengths, capacity, cells, count, picked }) {
    when(lengths.at(query).gt(capacity), () => {
      const slot = asIndex(count.storage.update("add", count.locate([]), 1), query);
      picked.rows.set([slot], query);
      picked.lengths.set([slot], cells);
    });
  },
});

/** The launches are made whatever the data, and end at once if they find no query to work on. */
function fallBack(
  planner: Planner,
  search: Search,
  operands: readonly GpuArray[],
  candidates: Candidates,
  size: number,
): void {
  const [m, capacity] = candidates.labels.shape;
  const cells = ceilDiv(operands[1].shape[0], size);
  const [count, rows, lengths] = [[], [m], [m]].map((shape) => zerosOf(planner, shape, "int32"));
  const args = { lengths: candidates.lengths, capacity, cells, count, picked: { rows, lengths } };
  pickOverflows(planner, m, args, undefined);
  for (const block of blocksOf(m, keysInBlock(planner, search) / cells)) {
    const picked = { rows: rows.slice(block), lengths: lengths.slice(block) };
    listBestCells(planner, search, operands, { ...candidates, size, picked });
  }
}

/** A sample takes every so many points. Primes keep it from falling in step with a cycle of classes. */
const STEPS = [23, 17, 13, 11, 7, 5, 3, 2];

const MOST_NEIGHBOURS = 4096;

/** Whether the working dtype holds every value, which the exact sums then also start from. */
const isExact = (dtype: DType): boolean => isFloat(dtype) || itemSize(dtype) < 4;

export function byScreening(
  planner: Planner,
  search: Search,
  { m, n, depth }: Sizes,
  dtypes: readonly DType[],
): Method | undefined {
  const { fillingGroups, groupSize, tileThreads } = planner.profile;
  const { k, dtype: working } = search;
  const geometry = GEOMETRIES.get(search.fold);
  if (!geometry || !dtypes.every(isExact)) return undefined;
  if (depth <= MOST_COORDINATES || depth > LONGEST_ROW || k > MOST_NEIGHBOURS) return undefined;
  const padded = [1, m, n, paddedDepth("float16", depth)] as const;
  const operand = fragmentTilingFor(planner, "float16", padded) ? "float16" : "float32";
  // Preparing the rows, and some dozens of launches, must be repaid by a cheaper product.
  const isCheaper = operand === "float16" || geometry !== "dot" || working === "float64";
  const isLarge = m >= 4 * tileThreads && m * n * depth >= 32 * fillingGroups * groupSize ** 2;
  if (!isCheaper || !isLarge || groupSize === 1 || n < 4 * DEALT_TOGETHER * k) return undefined;

  // A point of the sample costs a product, and one left out of it costs `k / n` exact distances.
  const dearness = operand === "float16" ? 96 : 48;
  const longest = Math.min(n, 2 ** 21);
  const step = STEPS.find((own) => own ** 2 * k * dearness <= longest) ?? 1;
  // Spare room takes in a whole cluster that the bounds cannot tell apart, and allows larger cells.
  const capacity = Math.ceil(
    Math.max(4 * step * (k + 1), Math.min(32 * k, longest / 32), Math.min(1024, longest / 128)),
  );
  const size = floorToPowerOfTwo(Math.min(128, Math.max(RUN, Math.min(capacity / k, n / 32))));
  const rowsAtOnce = blockBytes(planner) / (paddedDepth(operand, depth) * itemSize(operand) + 32);
  const frame = { geometry, working, operand } as const;
  const laneCount = k === 1 ? 1 : Math.min(4 * k, 2 ** 16);

  return {
    height: Math.min(rowsAtOnce, keysInBlock(planner, search) / (2 * capacity)),
    width: Math.min(longest, widthFor(planner, search, size)),
    find(given, all, block) {
      const data = rowsOf(all, block);
      const centre = centreOf(planner, frame, data);
      const queries = estimatesOf(planner, frame, "queries", given, centre);
      const count = given.shape[0];
      const screen = (
        points: GpuArray,
        visit: (both: Estimates[], first: number) => void,
      ): void => {
        for (const part of blocksOf(points.shape[0], rowsAtOnce)) {
          const estimates = estimatesOf(planner, frame, "points", rowsOf(points, part), centre);
          visit([queries, estimates], part.start);
        }
      };

      const lanes = planner.allocate([count, laneCount], "uint32");
      mapInto(planner, emptyLane, [], [lanes]);
      screen(data.slice({ step }), (both) =>
        launchScreen(planner, sampleTemplate, both, { lanes }),
      );
      const keys = k === 1 ? lanes : selectLeading(planner, { rows: lanes }, k)[0];
      const bars = planner.allocate([count], "float32");
      mapInto(planner, barOf, [keys.slice(":", -1), queries.terms.slice(":", 1)], [bars]);

      const candidates = noCandidates(planner, count, capacity);
      screen(data, (both, first) =>
        launchScreen(planner, siftTemplate, both, { ...candidates, bars, first }),
      );
      fallBack(planner, search, [given, data], candidates, size);
      return bestOf(planner, search, [given, data], candidates, k * step);
    },
  };
}
