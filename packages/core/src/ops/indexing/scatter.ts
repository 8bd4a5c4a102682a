// Folds values into the slices of an array that their keys pick. What can be put as integers is
// tallied, since no order changes that. The rest is sorted by key.
import { isGpuArray, type GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import { Positions, ScalarArgument, type Input, type Traced } from "../../api/launch.js";
import { isInexact, isInteger, itemSize, type DType } from "../../dtype/dtypes.js";
import { checkCast, promote, workingOf } from "../../dtype/promotion.js";
import { toDType } from "../../ir/coerce.js";
import { asIndex } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import {
  FIXED_POINT_WORDS,
  fromFixedPoint,
  magnitudeOf,
  toFixedPoint,
} from "../../kernels/fixed-point.js";
import { apartFrom, mapInto, zerosOf, type Compute } from "../../kernels/map.js";
import { layoutOf, spread, withLayout } from "../../kernels/operands.js";
import { fromSortCode, sortCode, type Direction } from "../../kernels/sort-keys.js";
import { coordinatesIn } from "../../kernels/sweep.js";
import type { Operator } from "../../kernels/tally-table.js";
import { TALLY_LIMIT, tallyInto, type Enter } from "../../kernels/tally.js";
import { fromWords, wordsOf } from "../../kernels/words.js";
import { ceilDiv, checkShape, range, sizeOf, type Shape } from "../../layout/shape.js";
import { collapse, contiguous } from "../../layout/strides.js";
import { lengthOf, withStoredKeys, type Keys, type Scatter } from "./keys.js";
import { selectedShape } from "./selection.js";
import { scatterSorted } from "./sorted-scatter.js";

/** Past this many elements of `x` for each value, clearing and reading a table costs more than a sort. */
const SLOTS_PER_VALUE = 4;

/** Longer slices have so few keys that sorting those is cheap. */
const LONGEST_TALLIED_SLICE = 32;

/** The words that stand for a value, on its way to a slot, which may be past the end. */
type Encode<Given> = (value: Value, slot: Value, given: Traced<Given>) => Value[];

/** How values become integers, and how those are folded. */
interface Coding<Given = unknown> {
  readonly operator: Operator;
  /** Values are converted to this first. */
  readonly dtype: DType;
  readonly encode: Encode<Given>;
  readonly given?: Given;
}

interface Entering extends Pick<Keys, "place" | "extras"> {
  readonly length: number;
  /** How far apart neighbouring keys put their slots. */
  readonly pitch: number;
  /** How many slots there are, unless the keys are themselves the slots. */
  readonly slots?: number;
  readonly coding: Coding;
}

/** Its inputs are those of the keys, then the value, and the slot that it would have with key 0. */
const enter: Enter<Entering> = ({ place, extras, length, pitch, slots, coding }) => {
  const keyOf = place(extras);
  return (inputs) => {
    const [value, first] = inputs.slice(-2);
    const key = asIndex(keyOf(inputs.slice(0, -2)), length);
    const slot = slots ? key.lt(length).select(first.add(key.mul(pitch)), slots) : key;
    return [slot, coding.encode(toDType(value, coding.dtype), slot, coding.given)];
  };
};

type Tallied = Omit<Scatter, "values"> & { readonly values: Input };

/** Folds the values into `table`, which has a slot for each element of `x`. */
function tally(planner: Planner, scatter: Tallied, coding: Coding, table: GpuArray[]): void {
  const { x, span, keys, values } = scatter;
  const shape = selectedShape(x, span, keys.shape);
  const slice = x.shape.slice(span.first + span.count);
  const aligned = keys.inputs.map((input) => {
    const { strides, offset } = spread(planner, input, keys.shape);
    const along = [...strides, ...slice.map(() => 0)];
    return withLayout(planner, input, { shape: shape.slice(span.first), strides: along, offset });
  });
  const still = keys.shape.map(() => 0);
  const strides = contiguous(x.shape).strides.toSpliced(span.first, span.count, ...still);
  const inputs = [...aligned, values, new Positions({ shape, strides, offset: 0 })];
  const [length, pitch] = [lengthOf(scatter), sizeOf(slice)];
  const slots = length < x.size ? x.size : undefined;
  const extras = { place: keys.place, extras: keys.extras, length, pitch, slots, coding };
  tallyInto(planner, { operator: coding.operator, enter, inputs, shape, extras }, table);
}

/** The tally of the values alone, in so many words. */
function tableOf<Given>(
  planner: Planner,
  scatter: Tallied,
  coding: Coding<Given>,
  words = 1,
): GpuArray[] {
  const table = range(words).map(() => zerosOf(planner, scatter.x.shape, "uint32"));
  tally(planner, scatter, coding as Coding, table);
  return table;
}

const addWords: Compute = ([x, ...words]) => [x.add(fromWords(words).astype(x.dtype))];

function addIntegers(planner: Planner, scatter: Scatter): void {
  const { x } = scatter;
  const coding = { operator: "add", dtype: x.dtype, encode: wordsOf } as const;
  const totals = tableOf(planner, scatter, coding, ceilDiv(itemSize(x.dtype), 4));
  mapInto(planner, addWords, [x, ...totals], [x]);
}

const MAGNITUDES: Coding = { operator: "max", dtype: "float32", encode: (x) => [magnitudeOf(x)] };

const asFixedPoint: Encode<GpuArray> = (x, slot, peaks) =>
  toFixedPoint(x, peaks.at(slot.min(peaks.length(0).sub(1))));

const addFixedPoint: Compute = ([x, peak, ...words]) => [
  peak.eq(0).select(x, x.add(fromFixedPoint(words, peak))),
];

function addFloats(planner: Planner, scatter: Scatter): void {
  const { x } = scatter;
  const [peaks] = tableOf(planner, scatter, MAGNITUDES);
  const given = peaks.reshape(x.size);
  const coding = { operator: "add", dtype: "float32", encode: asFixedPoint, given } as const;
  const totals = tableOf(planner, scatter, coding, FIXED_POINT_WORDS);
  mapInto(planner, addFixedPoint, [x, peaks, ...totals], [x]);
}

const asCode: Encode<Direction> = (x, _, direction) => [sortCode(x, direction)];

const keepLater: Compute<Direction> = ([x, code], direction) => [
  code.gt(sortCode(x, direction)).select(fromSortCode(code, x.dtype, direction), x),
];

/** The extreme is what a sort would put last, as it does a NaN in either direction. */
function keepExtremes(planner: Planner, scatter: Scatter): void {
  const { x, mode } = scatter;
  const direction = mode === "min" ? "descending" : "ascending";
  const coding = { operator: "max", dtype: x.dtype, encode: asCode, given: direction } as const;
  mapInto(planner, keepLater, [x, ...tableOf(planner, scatter, coding)], [x], direction);
}

/** Turns count from 1, which leaves 0 for the elements that get no value. */
const TURNS: Coding = { operator: "max", dtype: "uint32", encode: (position) => [position.add(1)] };

const takeTurn: Compute<Scatter["values"]> = ([x, turn], values) => {
  const position = asIndex(turn.max(1).sub(1), values.length(0));
  const value = values.at(...coordinatesIn(values, position));
  return [turn.eq(0).select(x, toDType(value, x.dtype))];
};

function keepLast(planner: Planner, scatter: Scatter): void {
  const { x, span, keys } = scatter;
  const positions = new Positions(contiguous(selectedShape(x, span, keys.shape)));
  const turns = tableOf(planner, { ...scatter, values: positions }, TURNS);
  const values = apartFrom(planner, scatter.values, [x]);
  const flattened = withLayout(planner, values, collapse([layoutOf(values)])[0]);
  mapInto(planner, takeTurn, [x, ...turns], [x], flattened);
}

/** The dtype in which values meet each other, before they meet `x`. */
function foldedIn({ operation }: Planner, { mode, x, values }: Scatter): DType {
  if (mode !== "add" || !isInexact(x.dtype)) return x.dtype;
  return workingOf(isGpuArray(values) ? promote(operation, x.dtype, values.dtype) : x.dtype);
}

/** Does a scatter. Its values and the inputs of its keys may overlap `x`. */
export const scatterInto = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  scatter: Scatter,
): void {
  const { mode, x, span, keys } = scatter;
  const size = sizeOf(selectedShape(x, span, keys.shape));
  if (size === 0) return;
  const dtype = foldedIn(planner, scatter);
  const canTally = x.size > 0 && Math.max(x.size, size) < TALLY_LIMIT;
  if (canTally && mode !== "replace" && (dtype === "int32" || dtype === "uint32"))
    return tally(planner, scatter, { operator: mode, dtype, encode: wordsOf }, [x]);

  const mostSlots = Math.min(SLOTS_PER_VALUE * size, planner.info.limits.maxBufferBytes / 4);
  if (canTally && x.size <= mostSlots && size <= LONGEST_TALLIED_SLICE * sizeOf(keys.shape)) {
    if (mode === "replace") return keepLast(planner, scatter);
    if (mode === "add" && isInteger(dtype)) return addIntegers(planner, scatter);
    if (mode === "add" && dtype === "float32")
      return addFloats(planner, withStoredKeys(planner, scatter));
    // What is left of such sums is those of bools, which are their maxima.
    if (itemSize(dtype) <= 4) return keepExtremes(planner, scatter);
  }
  scatterSorted(planner, scatter, dtype);
});

/** A new array that holds how many keys pick each element, or the sum of their weights. */
export function countKeys(
  planner: Planner,
  keys: Keys,
  weights: GpuArray | undefined,
  shape: Shape,
  dtype: DType,
): GpuArray {
  if (weights) checkCast(planner.operation, weights.dtype, dtype);
  const x = zerosOf(planner, checkShape(planner.operation, shape), dtype);
  const span = { first: 0, count: shape.length };
  scatterInto(planner, { mode: "add", x, span, keys, values: weights ?? new ScalarArgument(1) });
  return x;
}
