import { checkArray, checkInteger, checkOptions, run, viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { Positions } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import { ShapeError, show } from "../../errors.js";
import { constant } from "../../ir/machine.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { checkAxes, range } from "../../layout/shape.js";
import { pickAxes } from "../../layout/strides.js";

export interface DiagonalOptions {
  /** How far above the main diagonal; negative for below. */
  readonly offset?: number;
  /** The axis of the rows, 0 by default. */
  readonly axis1?: number;
  /** The axis of the columns, 1 by default. */
  readonly axis2?: number;
}

/** A writable view of a diagonal. Its two axes give way to a new last one. */
export function diagonal<D extends DType>(x: GpuArray<D>, options?: DiagonalOptions): GpuArray<D> {
  const checked = checkOptions("diagonal", options, ["offset", "axis1", "axis2"]);
  const { offset = 0, axis1 = 0, axis2 = 1 } = checked;
  const axes = checkAxes("diagonal", [axis1, axis2], checkArray("diagonal", "x", x).ndim);
  checkInteger("diagonal", "offset", offset);
  const [row, column] = [Math.max(0, -offset), Math.max(0, offset)];
  const {
    shape: [rows, columns],
    strides: [down, across],
  } = pickAxes(x, axes);
  const length = Math.max(0, Math.min(rows - row, columns - column));
  const others = pickAxes(
    x,
    range(x.ndim).filter((axis) => !axes.includes(axis)),
  );
  return viewOf("diagonal", x, {
    shape: [...others.shape, length],
    strides: [...others.strides, down + across],
    offset: x.offset + (length > 0 && x.size > 0 ? row * down + column * across : 0),
  });
}

const keepInside: Compute = ([depth, x]) => [depth.ge(0).select(x, constant(0, x.dtype))];

/** `side` is 1 for the upper triangle and -1 for the lower. */
function planTriangle(planner: Planner, x: GpuArray, k: number, side: 1 | -1): GpuArray {
  if (x.ndim < 2) {
    throw new ShapeError(
      `${planner.operation}: expected a matrix or a batch of them, not shape ${show(x.shape)}.`,
    );
  }
  const [rows, columns] = x.shape.slice(-2);
  const edge = Math.min(Math.max(k, -rows), columns);
  const depth = new Positions({
    shape: [rows, columns],
    strides: [-side, side],
    offset: -side * edge,
  });
  const result = planner.allocate(x.shape, x.dtype);
  mapInto(planner, keepInside, [depth, x], [result]);
  return result;
}

type Triangle = <D extends DType>(x: GpuArray<D>, options?: { readonly k?: number }) => GpuArray<D>;

const triangle =
  (name: string, side: 1 | -1): Triangle =>
  (x, options) => {
    const { k = 0 } = checkOptions(name, options, ["k"]);
    checkArray(name, "x", x);
    return run(name, planTriangle, x, checkInteger(name, "k", k), side) as typeof x;
  };

/** A copy of each matrix with zeros below diagonal `k` (0). Positive ones lie above the main one. */
export const triu = triangle("triu", 1);

/** A copy of each matrix with zeros above diagonal `k` (0). */
export const tril = triangle("tril", -1);
