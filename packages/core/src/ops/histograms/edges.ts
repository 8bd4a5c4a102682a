// The edges of bins as a caller gives them. The host checks a list, and the device an array.
import { checkArray } from "../../api/arguments.js";
import { isGpuArray, type GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { CHECKED, Positions, type Complaint, type FaultLogArgument } from "../../api/launch.js";
import { isComplex, isInteger, type DType } from "../../dtype/dtypes.js";
import type { TypedArray } from "../../dtype/elements.js";
import { fits } from "../../dtype/scalars.js";
import { ArgumentError, DTypeError, ShapeError, show } from "../../errors.js";
import { computeIf } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import type { Source } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { contiguous } from "../../layout/strides.js";
import { readLists } from "../arrays/host-data.js";
import { isList, upload } from "../indexing/host-lists.js";

export type Edges = GpuArray | readonly (number | bigint)[] | TypedArray;

/** Whether edges may fall, in place of rising. Neighbours may always be equal. */
type Trend = "rising" | "monotonic";

export function checkReal(operation: string, name: string, value: unknown): GpuArray {
  const array = checkArray(operation, name, value);
  if (!isComplex(array.dtype)) return array;
  throw new DTypeError(`${operation}: ${name} cannot be ${array.dtype}. Take its real or abs.`);
}

/** The dtype of the edges that are made for `x`. */
export const edgeDTypeFor = ({ dtype }: GpuArray): DType =>
  dtype === "float64" ? dtype : "float32";

function checkVector(operation: string, shape: readonly number[]): void {
  if (shape.length === 1) return;
  throw new ShapeError(`${operation}: the edges in bins must be a vector, not ${show(shape)}.`);
}

export function checkEdges(operation: string, bins: unknown): GpuArray {
  if (!isGpuArray(bins))
    throw new ArgumentError(`${operation}: bins must be an array or list, not ${show(bins)}.`);
  checkVector(operation, checkReal(operation, "bins", bins).shape);
  return bins;
}

/** A list of edges as an array that the caller must dispose, or undefined for anything else. */
export function uploadEdges(
  operation: string,
  x: GpuArray,
  bins: unknown,
  trend: Trend,
): GpuArray | undefined {
  if (!isList(bins)) return;
  const { runs, shape } = readLists(operation, bins);
  checkVector(operation, shape);
  const edges = Array.from({ length: shape[0] }, (_, i) => runs[0][i]);
  const falls = trend === "monotonic" && edges[0] > edges[edges.length - 1];
  for (const [i, edge] of edges.entries()) {
    const before = edges[Math.max(0, i - 1)];
    if (typeof edge !== "object" && (falls ? edge <= before : edge >= before)) continue;
    throw new ArgumentError(
      `${operation}: bins must be ${trend} real numbers, but edge ${i} is ${show(edge)}.`,
    );
  }
  // Integers meet integers exactly, where float32 would round those past 2²⁴.
  const exact: DType[] = isInteger(x.dtype) ? [x.dtype, "int64"] : [];
  const dtype = exact.find((own) => edges.every((edge) => fits(edge, own)));
  return upload(operation, x, bins, dtype ?? edgeDTypeFor(x));
}

/** Whether the last edge is below the first. */
export const areFalling = (edges: Source): Value =>
  computeIf(edges.length(0).gt(0), constant(false, "bool"), () =>
    edges.at(0).gt(edges.at(edges.length(0).sub(1))),
  );

interface Checking {
  readonly edges: GpuArray;
  readonly trend: Trend;
  readonly log: FaultLogArgument;
}

const disorder: Complaint = (i) => `edge ${i} of bins is NaN or out of order. Sort the edges.`;

const checkedEdge: Compute<Checking> = ([edge, i], { edges, trend, log }) => {
  const before = edges.at(i.max(1).sub(1));
  const rises = edge.ge(before);
  const isInOrder = trend === "rising" ? rises : areFalling(edges).select(edge.le(before), rises);
  log.demand(isInOrder, disorder, i);
  return [edge];
};

/** A copy of `edges`, which has a late error if they are out of order. */
export function checkedCopy(planner: Planner, edges: GpuArray, trend: Trend): GpuArray {
  const copy = planner.allocate(edges.shape, edges.dtype);
  const inputs = [edges, new Positions(contiguous(edges.shape))];
  mapInto(planner, checkedEdge, inputs, [copy], { edges, trend, log: CHECKED });
  return copy;
}
