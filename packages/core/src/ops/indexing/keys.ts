// What a scatter is asked to do: which slice of an array each of some values goes to.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { CHECKED, type FaultLogArgument, type Input } from "../../api/launch.js";
import type { ScalarArgument, Traced } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import type { Value } from "../../ir/value.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import type { Operator } from "../../kernels/tally-table.js";
import { sizeOf, type Shape } from "../../layout/shape.js";
import type { Span } from "./selection.js";

/**
 * The key for one element of each input: its place along the span, or the span's length to drop it.
 * The first step is for what all the elements share.
 */
export type Place<Extras> = (extras: Traced<Extras>) => (values: Value[]) => Value;

/** An array of keys that need not be stored. */
export interface Keys<Extras = unknown> {
  readonly place: Place<Extras>;
  /** They broadcast to `shape`. */
  readonly inputs: readonly Input[];
  readonly shape: Shape;
  readonly extras: Extras;
}

export const keysFrom = <Extras>(keys: Keys<Extras>): Keys => keys as Keys;

export interface Bounds {
  readonly length: number;
  readonly checker: FaultLogArgument;
}

const byIndex: Place<Bounds> =
  ({ length, checker }) =>
  ([given]) => {
    const { index, isValid } = checker.check(given, length);
    return isValid.select(index, length);
  };

/** The keys that are these indices. One out of range is a late error. */
export function keysAt(indices: GpuArray, length: number): Keys {
  const extras = { length, checker: CHECKED };
  return keysFrom({ place: byIndex, inputs: [indices], shape: indices.shape, extras });
}

export type Mode = Operator | "replace";

export interface Scatter {
  readonly mode: Mode;
  readonly x: GpuArray;
  readonly span: Span;
  readonly keys: Keys;
  /** An array has the shape of `x`, with that of the keys in place of the span. */
  readonly values: GpuArray | ScalarArgument;
}

/** How many places the keys choose from. */
export const lengthOf = ({ x, span: { first, count } }: Pick<Scatter, "x" | "span">): number =>
  sizeOf(x.shape.slice(first, first + count));

const keyOf: Compute<Pick<Keys, "place" | "extras">> = (values, { place, extras }) => [
  place(extras)(values),
];

export function storeKeys(planner: Planner, keys: Keys, dtype: DType): GpuArray {
  const { place, inputs, shape, extras } = keys;
  const stored = planner.allocate(shape, dtype);
  mapInto(planner, keyOf, inputs, [stored], { place, extras });
  return stored;
}

const asStored: Place<undefined> =
  () =>
  ([key]) =>
    key;

/** For a scatter that goes through its keys twice, and must report a bad index only once. */
export function withStoredKeys(planner: Planner, scatter: Scatter): Scatter {
  const { shape } = scatter.keys;
  const inputs = [storeKeys(planner, scatter.keys, "int32")];
  return { ...scatter, keys: keysFrom({ place: asStored, inputs, shape, extras: undefined }) };
}
