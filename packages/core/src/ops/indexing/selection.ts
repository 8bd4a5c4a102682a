// What `take`, `put` and their kin share: which elements an array of indices picks out.
import { checkArray } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { Positions } from "../../api/launch.js";
import { isInteger, type DType } from "../../dtype/dtypes.js";
import { DTypeError, ShapeError, show } from "../../errors.js";
import type { Source } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import { withLayout } from "../../kernels/operands.js";
import { coordinatesIn } from "../../kernels/sweep.js";
import { broadcastShapes, checkAxis, range, type Shape } from "../../layout/shape.js";
import { collapse, pickAxes } from "../../layout/strides.js";

export interface AxisOption {
  /** Negative axes count from the end. */
  readonly axis?: number;
}

/** Neighbouring axes that one index runs over, in row-major order. */
export interface Span {
  readonly first: number;
  readonly count: number;
}

/** One axis of `x`, or with none given, all of them. */
export const spanOf = (operation: string, x: GpuArray, axis: unknown): Span =>
  axis === undefined
    ? { first: 0, count: x.ndim }
    : { first: checkAxis(operation, axis, x.ndim), count: 1 };

/** The shape of what indices of `shape` pick out of `x`. */
export const selectedShape = (x: GpuArray, { first, count }: Span, shape: Shape): Shape =>
  x.shape.toSpliced(first, count, ...shape);

/** The shape of what `indices` pick out of `x` when each line along `axis` has its own. */
export function shapeAlong(operation: string, x: GpuArray, indices: GpuArray, axis: number): Shape {
  if (indices.ndim !== x.ndim) {
    throw new ShapeError(
      `${operation}: indices of shape ${show(indices.shape)} need as many axes as ` +
        `${show(x.shape)} has. Add some with slice(null).`,
    );
  }
  return broadcastShapes(operation, [x.shape.with(axis, 1), indices.shape]);
}

export function checkIndices(operation: string, name: string, value: unknown): GpuArray {
  const indices = checkArray(operation, name, value);
  const dtype: DType = indices.dtype;
  if (isInteger(dtype)) return indices;
  const wayOut =
    dtype === "bool" ? "nonzero turns a mask into indices" : "Convert them with astype";
  throw new DTypeError(`${operation}: ${name} must be integers, not ${dtype}. ${wayOut}.`);
}

/** An array split in two, so that an element lies at a position in `base` plus one in `along`. */
export interface Selection {
  /** The array at index 0, repeated over axes of the indices' shape in place of the span. */
  readonly base: GpuArray;
  readonly along: Positions;
}

export function selectionOf(planner: Planner, x: GpuArray, span: Span, shape: Shape): Selection {
  const axes = range(span.count).map((i) => span.first + i);
  const [along] = collapse([{ ...pickAxes(x, axes), offset: 0 }]);
  const base = withLayout(planner, x, {
    shape: selectedShape(x, span, shape),
    strides: x.strides.toSpliced(span.first, span.count, ...shape.map(() => 0)),
    offset: x.offset,
  });
  return { base, along: new Positions(along) };
}

/** How far a valid index moves an element from its position in `Selection.base`. */
export const distanceTo = (along: Source, index: Value): Value =>
  along.locate(coordinatesIn(along, index));

/** `indices` with trailing axes of length 1, so that they broadcast against what they select. */
export function alignedTo(indices: GpuArray, x: GpuArray, { first, count }: Span): GpuArray {
  return indices.slice("...", ...range(x.ndim - first - count).map(() => null));
}
