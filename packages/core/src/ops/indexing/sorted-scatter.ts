// Scatters by sorting the keys. One thread then owns each element however often its key repeats, so
// there is no race, and a sum has the same bits on every run.
import { isGpuArray, type GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { DType } from "../../dtype/dtypes.js";
import { toDType } from "../../ir/coerce.js";
import { loop, variable, when } from "../../ir/control.js";
import { choose } from "../../ir/group.js";
import { asIndex, unravel } from "../../ir/tensor.js";
import { worst } from "../../kernels/extremes.js";
import { apartFrom, mapInto, passThrough } from "../../kernels/map.js";
import { indexDTypeFor } from "../../kernels/operands.js";
import { scanInto, type Scan } from "../../kernels/scan.js";
import { keyDTypes } from "../../kernels/sort-keys.js";
import { orderRows } from "../../kernels/sort.js";
import { coordinatesIn, sweep } from "../../kernels/sweep.js";
import type { Operator } from "../../kernels/tally-table.js";
import { variants } from "../../kernels/variants.js";
import { ceilDiv, range } from "../../layout/shape.js";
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

/** The slices that one thread folds, and how many of them it loads at once. */
const [STRETCH, IN_FLIGHT] = [64, 8];

interface Folding extends Args {
  /** Which slice of `values` goes with each key. */
  readonly order: GpuArray;
  /** The first and the last key of each stretch, and what it has for them. */
  readonly ends: { readonly keys: GpuArray; readonly values: GpuArray };
}

/** A key in the middle of a stretch occurs in no other, so its total goes straight into the array. */
const foldStretches = sweep<Folding, { readonly axis: number; readonly operator: Operator }>({
  name: "foldStretches",
  visit(item, { base, along, keys, values, length, order, ends }, { axis, operator }) {
    const lengths = range(values.geometry.rank).map((own) => values.length(own));
    const at = unravel(item, lengths.with(axis, ends.keys.length(0).shr(1)));
    const [start, last] = [at[axis].mul(STRETCH), keys.length(0).sub(1)];
    const { dtype } = ends.values;
    const identity = toDType(foldByKey(operator).identity([dtype])[0], dtype);
    const first = keys.at(start);
    const [key, total, head] = [first, identity, identity].map((own) => variable(own));
    loop({ start, stop: start.add(STRETCH), step: IN_FLIGHT }, (from) => {
      const slices = range(IN_FLIGHT).map((i) => {
        const place = from.add(i).min(last);
        const value = values.at(...at.with(axis, asIndex(order.at(place), place))).astype(dtype);
        return [keys.at(place), from.add(i).le(last).select(value, identity)];
      });
      for (const [next, value] of slices) {
        when(next.ne(key.get()), () => {
          // Only the greatest key can be out of range.
          const position = base.locate(at).add(distanceTo(along, asIndex(key.get(), length)));
          when(
            key.get().eq(first),
            () => head.set(total.get()),
            () => base.store(position, base.load(position)[operator](total.get())),
          );
          key.set(next);
          total.set(identity);
        });
        total.set(total.get()[operator](value));
      }
    });
    for (const [side, [own, value]] of [
      [first, head.get()],
      [key.get(), total.get()],
    ].entries()) {
      const place = at[axis].mul(2).add(side);
      ends.values.set(at.with(axis, place), value);
      const isLeader = at.reduce((all, i, a) => (a === axis ? all : all.and(i.eq(0))), place.ge(0));
      when(isLeader, () => ends.keys.set([place], own));
    }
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
  const [all, order] = sorted.map((row) => row.slice(0));

  const axis = span.first;
  const given = valuesOf(planner, scatter);
  const whole = selectionOf(planner, x, span, all.shape);
  // Many long slices are read just once, and only what their stretches leave open is scanned.
  const isFolded =
    mode !== "replace" && all.size > 2 * STRETCH && whole.base.size >= IN_FLIGHT * all.size;
  const keys = isFolded ? planner.allocate([2 * ceilDiv(all.size, STRETCH)], all.dtype) : all;
  const { base, along } = selectionOf(planner, x, span, keys.shape);
  let values = planner.allocate(base.shape, dtype);
  if (isFolded) {
    const slices = {
      keys: all,
      values: apartFrom(planner, given, [x]).reshape(whole.base.shape),
      order,
    };
    const args = { ...whole, ...slices, length, ends: { keys, values } };
    foldStretches(planner, values.size / 2, args, { axis, operator: mode });
  } else {
    takeInto(planner, given, order, { first: axis, count: unsorted.ndim }, values);
  }
  if (mode !== "replace") {
    const running = planner.allocate(base.shape, dtype);
    scanInto(planner, foldByKey(mode), [values, alignedTo(keys, x, span)], [running], axis);
    values = running;
  }
  storeLastOfKey(planner, values.size, { base, along, keys, values, length }, { axis, mode });
}
