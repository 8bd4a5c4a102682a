// Gathers and scatters, which are each other's rules, and what moves elements as a gather would.
import { run } from "../../../api/arguments.js";
import type { GpuArray } from "../../../api/array.js";
import type { Planner } from "../../../api/context.js";
import { workingOf } from "../../../dtype/promotion.js";
import { copyAll } from "../../../kernels/copies.js";
import { indexDTypeFor } from "../../../kernels/operands.js";
import { range, sizeOf, type Shape } from "../../../layout/shape.js";
import { contiguous } from "../../../layout/strides.js";
import { planDistance } from "../../../ops/distances/distance.js";
import { planKnn } from "../../../ops/distances/knn.js";
import { minimum } from "../../../ops/elementwise/arithmetic.js";
import { logicalAnd } from "../../../ops/elementwise/logic.js";
import { where } from "../../../ops/elementwise/selection.js";
import { takeAlongInto, takeInto } from "../../../ops/indexing/gather.js";
import {
  keysAt,
  lengthOf,
  storeKeys,
  type Keys,
  type Scatter,
} from "../../../ops/indexing/keys.js";
import { addAt, maximumAt } from "../../../ops/indexing/put.js";
import { scatterInto } from "../../../ops/indexing/scatter.js";
import type { Span } from "../../../ops/indexing/selection.js";
import { take, takeAlongAxis } from "../../../ops/indexing/take.js";
import { sortInto } from "../../../ops/ordering/lines.js";
import { elementsAround } from "../../../ops/ordering/quantiles.js";
import { argsort, sort } from "../../../ops/ordering/sorting.js";
import { pad, planPad, planRoll, roll } from "../../../ops/shapes/borders.js";
import { planUnevenRepeat } from "../../../ops/shapes/repetition.js";
import { like, ruleOf, type BodyRule, type Pullback } from "../step.js";
import { indicesAlong, positions, type Indices } from "./arrays.js";

/** So few indices in a line are compared with each place in it, which fuses, and is no scatter. */
const FEW_INDICES = 4;

const planKeys = (planner: Planner, x: GpuArray, keys: Keys): Indices =>
  storeKeys(planner, keys, indexDTypeFor(planner, x.size)) as Indices;

/** Keys from 0, or the span's length for those that are dropped. A bad index is a late error here too. */
const keysIn = (x: GpuArray, keys: Keys): Indices => run("grad", planKeys, x, keys);

/** The shape of an array with its span as one axis. */
const spanned = (x: GpuArray, span: Span): Shape =>
  x.shape.toSpliced(span.first, span.count, lengthOf({ x, span }));

const zerosFor = (x: GpuArray, shape = x.shape): GpuArray =>
  x.device.zeros(shape, { dtype: workingOf(x.dtype) });

function pullTakeAlong(g: GpuArray, x: GpuArray, indices: GpuArray, axis: number): GpuArray {
  const [length, count] = [x.shape[axis], g.shape[axis]];
  const keys = keysIn(x, keysAt(indices, length));
  if (count <= FEW_INDICES) {
    const [picks, each] = [keys, g].map((own) => own.reshape(own.shape.toSpliced(axis + 1, 0, 1)));
    return where(picks.eq(indicesAlong(picks, axis + 1, length)), each, 0).sum({ axis });
  }
  const { strides } = contiguous(x.shape);
  const lines = positions(x, x.shape.with(axis, 1), contiguous(x.shape));
  const places = minimum(keys, length - 1)
    .mul(strides[axis])
    .add(lines);
  return addAt(zerosFor(x, [x.size]), places, g).reshape(x.shape);
}

function pullScatter(back: Pullback, { mode, x, span, keys: given, values }: Scatter): void {
  const [axis, shape] = [span.first, spanned(x, span)];
  const [g, y, old] = [back.g, back.results[0], x].map((own) => own.reshape(shape));
  const all = keysIn(x, given);
  const keys = minimum(all, shape[axis] - 1);
  const isKept = all.lt(shape[axis]).reshape([...all.shape, ...shape.slice(axis + 1).map(() => 1)]);
  const picked = (own: GpuArray): GpuArray => take(own, keys, { axis });
  const share = (toOld: () => GpuArray, wins: () => GpuArray, each = g): void => {
    back.give(x, () => toOld().reshape(x.shape));
    back.give(values, () => where(wins(), picked(each), 0));
  };
  if (mode === "add")
    return share(
      () => g,
      () => isKept,
    );
  if (mode === "replace") {
    const turns = positions(x, all.shape).reshape(isKept.shape);
    const none = x.device.full(
      shape.slice(axis).map((length, i) => (i === 0 ? length : 1)),
      -1,
      { dtype: turns.dtype },
    );
    const last = maximumAt(none, keys, where(isKept, turns, -1));
    return share(
      () => where(last.lt(0), g, 0),
      () => take(last, keys, { axis: 0 }).eq(turns),
    );
  }
  const [stays, wins] = [y.eq(old), logicalAnd(isKept, picked(y).eq(values as GpuArray))];
  const each = g.div(addAt(stays.astype("int32"), keys, wins, { axis }).astype(workingOf(g.dtype)));
  share(
    () => where(stays, each, 0),
    () => wins,
    each,
  );
}

/** The rows of `data` that each query found, as `[..., k, depth]`. */
function neighbours(data: GpuArray, indices: Indices, isOneQuery: boolean): GpuArray {
  const batch = data.shape.slice(0, -2);
  const [rows, depth] = data.shape.slice(-2);
  if (sizeOf(batch) === 1) return take(data.reshape([rows, depth]), indices, { axis: 0 });
  const starts = positions(data, isOneQuery ? [...batch, 1] : [...batch, 1, 1]).mul(rows);
  return take(data.reshape([-1, depth]), indices.add(starts), { axis: 0 });
}

export const indexingRules = (): BodyRule[] => [
  ruleOf(
    takeInto,
    ({ g, give }, x, indices, span) =>
      give(x, () =>
        addAt(zerosFor(x, spanned(x, span)), indices as Indices, g, { axis: span.first }).reshape(
          x.shape,
        ),
      ),
    (...args) => [args[3]],
  ),

  ruleOf(
    takeAlongInto,
    ({ g, give }, x, indices, axis) => give(x, () => pullTakeAlong(g, x, indices, axis)),
    (...args) => [args[3]],
  ),

  ruleOf(scatterInto, pullScatter, ({ x }) => [x]),

  ruleOf(
    sortInto,
    like((x, { axis, direction }) =>
      takeAlongAxis(x, argsort(x, { axis, descending: direction === "descending" }), { axis }),
    ),
    (...args) => [args[2]],
  ),

  ruleOf(
    elementsAround,
    like((rows, ranks) => {
      const [sorted, at] = [sort(rows), ranks as Indices];
      return [at, minimum(at.add(1), rows.shape[1] - 1)].map((own) => takeAlongAxis(sorted, own));
    }),
  ),

  ruleOf(planKnn, (back, ...[, , , measure]) => {
    const indices = back.results[1] as Indices;
    back.through((queries: GpuArray, data: GpuArray) => {
      const pairs = [
        queries.slice("...", null, ":"),
        neighbours(data, indices, queries.ndim === 1),
      ];
      return run("knn", planDistance, pairs, measure, {
        axis: -1,
        keepdims: false,
        outs: undefined,
      });
    });
  }),

  ruleOf(
    copyAll,
    ({ cotangents, give }, copies) =>
      copies.forEach(({ from }, i) => give(from, () => cotangents[i])),
    (copies) => copies.map(({ to }) => to),
  ),

  ruleOf(planRoll, ({ g, give }, x, shape, shifts) =>
    give(x, () =>
      roll(
        g.reshape(shape),
        shifts.map((shift) => -shift),
        { axis: range(shape.length) },
      ).reshape(x.shape),
    ),
  ),

  ruleOf(planPad, (back, x, widths, mode) => {
    if (mode === "constant")
      return back.give(x, () =>
        back.g.slice(...widths.map(([start], axis) => ({ start, stop: start + x.shape[axis] }))),
      );
    back.through((own: GpuArray) =>
      widths.reduce(
        (grown, pair, axis) =>
          pair[0] + pair[1] === 0
            ? grown
            : take(grown, pad(positions(x, [x.shape[axis]]), pair, { mode }), { axis }),
        own,
      ),
    );
  }),

  ruleOf(
    planUnevenRepeat,
    like((x, axis, ends, total) => {
      const runs = run("repeat", planUnevenRepeat, positions(x, ends.shape), 0, ends, total);
      return take(x, runs as Indices, { axis });
    }),
  ),
];
