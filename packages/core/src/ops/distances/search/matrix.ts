// The method that takes any search: store a block of distances, and select from it.
import type { Planner } from "../../../api/context.js";
import { itemSize } from "../../../dtype/dtypes.js";
import { selectLeading } from "../../../kernels/select.js";
import { distancesInto } from "../cdist.js";
import { blockBytes, blocksOf, rowsOf, type Method, type Search, type Sizes } from "./method.js";

/** With more neighbours a block may be sorted, which takes several times its own room. */
const FEW_NEIGHBOURS = 16;

export function byMatrix(planner: Planner, search: Search, { batch, m, n }: Sizes): Method {
  const { k, dtype, direction } = search;
  const { tileThreads, tileResults } = planner.profile;
  const cells = blockBytes(planner) / (Math.max(4, itemSize(dtype)) * batch);
  const room = k > FEW_NEIGHBOURS ? cells / 4 : cells;
  const lowest = Math.max(1, Math.min(m, tileThreads * tileResults, room / k));
  const [{ stop: width }] = blocksOf(n, Math.max(k, room / lowest));
  return {
    height: Math.max(lowest, Math.min(room / width, cells / k / 16)),
    width,
    find(queries, data, { start, stop }) {
      const distances = planner.allocate([...queries.shape.slice(0, -1), width], dtype);
      // A short block reaches back to be as wide as the others, so that equal rows round alike.
      const points = rowsOf(data, { start: stop - width, stop });
      distancesInto(planner, search, queries, points, distances);
      const rows = distances.reshape([-1, width]).slice(":", { start: start - stop });
      return selectLeading(planner, { rows }, Math.min(k, stop - start), direction);
    },
  };
}
