import { checkArray, checkInteger, checkOptions, run, viewOf } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { Positions } from "../../api/launch.js";
import type { DType } from "../../dtype/dtypes.js";
import { ShapeError, show } from "../../errors.js";
import { constant } from "../../ir/machine.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { checkAxes, checkShape, range } from "../../layout/shape.js";
import { pickAxes } from "../../layout/strides.js";
import { checkMatrices } from "./views.js";

export interface DiagonalOptions {
  /** How far above the main diagonal; negative for below. */
  readonly offset?: number;
  /** The axis of the rows, 0 by default. */
  readonly axis1?: number;
  /** The axis of the columns, 1 by default. */
  readonly axis2?: number;
}

export function diagonalOf<A extends GpuArray>(
  operation: string,
  x: A,
  { offset = 0, axis1 = 0, axis2 = 1 }: DiagonalOptions,
): A {
  const axes = checkAxes(operation, [axis1, axis2], checkArray(operation, "x", x).ndim);
  checkInteger(operation, "offset", offset);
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
  return viewOf(operation, x, {
    shape: [...others.shape, length],
    strides: [...others.strides, down + across],
    offset: x.offset + (length > 0 && x.size > 0 ? row * down + column * across : 0),
  });
}

/** A writable view of a diagonal. Its two axes give way to a new last one. */
export function diagonal<D extends DType>(x: GpuArray<D>, options?: DiagonalOptions): GpuArray<D> {
  return diagonalOf("diagonal", x, checkOptions("diagonal", options, ["offset", "axis1", "axis2"]));
}

function planDiag(planner: Planner, x: GpuArray, offset: number): GpuArray {
  const side = x.size + Math.abs(offset);
  const result = planner.allocate(checkShape(planner.operation, [side, side]), x.dtype);
  diagonal(result.assign(0), { offset }).assign(x);
  return result;
}

/** Of a vector, a new square matrix with it on diagonal `k` (0). Of a matrix, a view of that diagonal. */
export function diag<D extends DType>(
  x: GpuArray<D>,
  options?: { readonly k?: number },
): GpuArray<D> {
  const { k = 0 } = checkOptions("diag", options, ["k"]);
  const offset = checkInteger("diag", "k", k);
  if (checkArray("diag", "x", x).ndim === 2) return diagonalOf("diag", x, { offset });
  if (x.ndim === 1) return run("diag", planDiag, x, offset) as GpuArray<D>;
  throw new ShapeError(
    `diag: expected a vector or a matrix, not shape ${show(x.shape)}. diagonal takes batches.`,
  );
}

const keepInside: Compute = ([depth, x]) => [depth.ge(0).select(x, constant(0, x.dtype))];

/** `side` is 1 for the upper triangle and -1 for the lower. */
function planTriangle(planner: Planner, x: GpuArray, k: number, side: 1 | -1): GpuArray {
  checkMatrices(planner.operation, x);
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
