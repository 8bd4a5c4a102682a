// Scatters by sorting the keys. One thread then owns each element however often its key repeats, so
// there is no race, and a sum has the same bits on every run.
import { isGpuArray, type GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { DType } from "../../dtype/dtypes.js";
import { when } from "../../ir/control.js";
import { choose } from "../../ir/group.js";
import { asIndex } from "../../ir/tensor.js";
import { worst } from "../../kernels/extremes.js";
import { mapInto, passThrough } from "../../kernels/map.js";
import { indexDTypeFor } from "../../kernels/operands.js";
import { scanInto, type Scan } from "../../kernels/scan.js";
import { keyDTypes } from "../../kernels/sort-keys.js";
import { orderRows } from "../../kernels/sort.js";
import { coordinatesIn, sweep } from "../../kernels/sweep.js";
import type { Operator } from "../../kernels/tally-table.js";
import { variants } from "../../kernels/variants.js";
import { takeInto } from "./gather.js";
import { lengthOf, storeKeys, type Mode, type Scatter } from "./keys.js";
import { alignedTo, distanceTo, selectedShape, selectionOf, type Selection } from "./selection.js";

/** A fold that starts again at each new key. Keys rise, so it commutes by keeping the greater one. */
const foldByKey = variants((operator: Operator): Scan => ({
  map: (pair) => pair,
  identity: ([dtype]) => [operator === "add" ? 0 : worst(operator, dtype), 0],
  combine: ([a, i], [b, j]) =>
    choose(i.eq(j), [a[operator](b), i], choose(i.gt(j), [a, i], [b, j])),
}));

interface Args extends Selection {
  /** Sorted, with one for each slice of `values` along the spec's axis. */
  readonly keys: GpuArray;
  readonly values: GpuArray;
  readonly length: number;
}

const storeLastOfKey = sweep<Args, { readonly axis: number; readonly mode: Mode }>({
  name: "scatter",
  visit(item, { base, along, keys, values, length }, { axis, mode }) {
    const at = coordinatesIn(values, item);
    const [i, last] = [at[axis], keys.length(0).sub(1)];
    const [key, next] = [i, i.add(1).min(last)].map((j) => asIndex(keys.at(j), length));
    when(key.lt(length).and(i.eq(last).or(key.ne(next))), () => {
      const position = base.locate(at).add(distanceTo(along, key));
      const value = values.at(...at);
      base.store(position, mode === "replace" ? value : base.load(position)[mode](value));
    });
  },
});

function valuesOf(planner: Planner, { x, span, keys, values }: Scatter): GpuArray {
  if (isGpuArray(values)) return values;
  const cell = planner.allocate([], x.dtype);
  mapInto(planner, passThrough, [values], [cell]);
  return cell.broadcastTo(selectedShape(x, span, keys.shape));
}

/** Folds the values of each key in `dtype`, and then into `x`. */
export function scatterSorted(planner: Planner, scatter: Scatter, dtype: DType): void {
  const { mode, x, span } = scatter;
  const length = lengthOf(scatter);
  const unsorted = storeKeys(planner, scatter.keys, keyDTypes(indexDTypeFor(planner, length))[0]);
  const sorted = orderRows(planner, [unsorted.reshape([1, -1])], Math.log2(length + 2));
  const [keys, order] = sorted.map((row) => row.slice(0));

  const { base, along } = selectionOf(planner, x, span, keys.shape);
  const axis = span.first;
  let values = planner.allocate(base.shape, dtype);
  const given = valuesOf(planner, scatter);
  takeInto(planner, given, order, { first: axis, count: unsorted.ndim }, values);
  if (mode !== "replace") {
    const running = planner.allocate(base.shape, dtype);
    scanInto(planner, foldByKey(mode), [values, alignedTo(keys, x, span)], [running], axis);
    values = running;
  }
  storeLastOfKey(planner, values.size, { base, along, keys, values, length }, { axis, mode });
}
