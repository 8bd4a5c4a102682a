// Writing through indices.
import { checkArray, checkOperand, checkOptions, run } from "../../api/arguments.js";
import { isGpuArray, type GpuArray, type Operand } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { CHECKED, Positions, type ScalarArgument } from "../../api/launch.js";
import { integerRange, isInteger, type DType, type IntegerDType } from "../../dtype/dtypes.js";
import { checkCast } from "../../dtype/promotion.js";
import { checkFits } from "../../dtype/scalars.js";
import { checkWritable, spread, withLayout } from "../../kernels/operands.js";
import { checkAxis, sizeOf } from "../../layout/shape.js";
import { contiguous } from "../../layout/strides.js";
import { clip } from "../elementwise/selection.js";
import { uploadIndices, uploadValues, type HostIndices, type HostValues } from "./host-lists.js";
import {
  keysAt,
  keysFrom,
  lengthOf,
  type Bounds,
  type Mode,
  type Place,
  type Scatter,
} from "./keys.js";
import { scatterInto } from "./scatter.js";
import { checkIndices, selectedShape, shapeAlong, spanOf, type AxisOption } from "./selection.js";

/** An index along one line, which starts at `first`, as a place in the whole array. */
const byIndexInLine: Place<Bounds & { readonly pitch: number; readonly size: number }> =
  ({ length, checker, pitch, size }) =>
  ([given, first]) => {
    const { index, isValid } = checker.check(given, length);
    return isValid.select(first.add(index.mul(pitch)), size);
  };

/** An integer that `dtype` cannot hold would wrap around, and might then win where it should lose. */
function saturated(values: GpuArray | ScalarArgument, dtype: DType): GpuArray | ScalarArgument {
  if (!isGpuArray(values) || !isInteger(values.dtype) || !isInteger(dtype)) return values;
  const [[least, most], [min, max]] = [values.dtype, dtype].map(integerRange);
  if (least >= min && most <= max) return values;
  return clip(values, least < min ? min : null, most > max ? max : null);
}

/** Does a scatter whose values may still have to be broadcast, if they suit `x`. */
function checkAndScatter(planner: Planner, scatter: Scatter): GpuArray {
  const { operation } = planner;
  const { mode, x, span, keys, values: given } = scatter;
  checkWritable(operation, x);
  if (isGpuArray(given)) checkCast(operation, given.dtype, x.dtype);
  else checkFits(operation, given.value, x.dtype);
  const values = mode === "min" || mode === "max" ? saturated(given, x.dtype) : given;
  const layout = spread(planner, values, selectedShape(x, span, keys.shape));
  scatterInto(planner, { ...scatter, values: withLayout(planner, values, layout) });
  return x;
}

function planPut(
  planner: Planner,
  mode: Mode,
  x: GpuArray,
  indices: GpuArray,
  values: GpuArray | ScalarArgument,
  axis: unknown,
): GpuArray {
  const span = spanOf(planner.operation, x, axis);
  const keys = keysAt(indices, lengthOf({ x, span }));
  return checkAndScatter(planner, { mode, x, span, keys, values });
}

const planPutAlong: typeof planPut = (planner, mode, x, indices, values, given) => {
  const { operation } = planner;
  const axis = checkAxis(operation, given, x.ndim);
  const shape = shapeAlong(operation, x, indices, axis);
  const lines = new Positions({ ...contiguous(x.shape), shape: x.shape.with(axis, 1) });
  const pitch = sizeOf(x.shape.slice(axis + 1));
  const extras = { length: x.shape[axis], checker: CHECKED, pitch, size: x.size };
  const keys = keysFrom({ place: byIndexInLine, inputs: [indices, lines], shape, extras });
  return checkAndScatter(planner, { mode, x, span: spanOf(operation, x, undefined), keys, values });
};

/** A function that changes `x` at some indices, and returns it. */
export interface Put {
  <A extends GpuArray>(
    x: A,
    indices: GpuArray<IntegerDType> | HostIndices,
    values: GpuArray | HostValues,
    options?: AxisOption,
  ): A;
  // The last signature is the one that `Parameters` gives, so it stays with arrays.
  <A extends GpuArray>(
    x: A,
    indices: GpuArray<IntegerDType>,
    values: Operand,
    options?: AxisOption,
  ): A;
}

function putting(operation: string, mode: Mode, defaultAxis?: number, body = planPut): Put {
  return <A extends GpuArray>(x: A, indices: unknown, values: unknown, options?: AxisOption) => {
    const { axis = defaultAxis } = checkOptions(operation, options, ["axis"]);
    const target = checkArray(operation, "x", x);
    using listedIndices = uploadIndices(operation, target, indices, axis);
    using listedValues = uploadValues(operation, target, values, target.dtype);
    const by = listedIndices ?? checkIndices(operation, "indices", indices);
    const source = listedValues ?? checkOperand(operation, "values", values);
    run(operation, body, mode, target, by, source, axis);
    return x;
  };
}

/**
 * Sets the elements that `take` would pick to `values`, which broadcast to `take`'s result. Where
 * an index repeats, its last value wins. If one in an array is out of range, reads of `x` reject.
 */
export const put = putting("put", "replace");

/**
 * Adds `values` to the slices of `x` at `indices` along an axis, the first by default, as NumPy's
 * `add.at` does. Repeated indices accumulate, to the same bits on every run.
 */
export const addAt = putting("addAt", "add", 0);

/**
 * Raises the slices of `x` at `indices` along an axis, the first by default, to `values` where those
 * are greater, as NumPy's `maximum.at` does. A NaN on either side gives NaN. An integer
 * beyond the dtype of `x` counts as that dtype's extreme.
 */
export const maximumAt = putting("maximumAt", "max", 0);

/** As {@link maximumAt}, but it keeps the lesser, as NumPy's `minimum.at` does. */
export const minimumAt = putting("minimumAt", "min", 0);

/**
 * Sets the elements that `takeAlongAxis` would pick to `values`, which broadcast to its result. The
 * axis is the last by default. Where an index repeats in a line, its last value wins.
 */
export const putAlongAxis = putting("putAlongAxis", "replace", -1, planPutAlong);
