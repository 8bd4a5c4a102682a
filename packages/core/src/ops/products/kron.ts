import { checkArray, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf } from "../../api/inference.js";
import { checkShape, range } from "../../layout/shape.js";
import { planContraction } from "./contraction.js";

/** Each axis of the result is two: one of `a`, which picks a block, and one of `b`, within it. */
function planKron(planner: Planner, a: GpuArray, b: GpuArray): GpuArray {
  const rank = Math.max(a.ndim, b.ndim);
  const pairs = range(rank).map((axis) => [a, b].map(({ shape }) => shape.at(axis - rank) ?? 1));
  const lengths = pairs.map(([blocks, length]) => blocks * length);
  const shape = checkShape(planner.operation, lengths);
  const inputs = [a, b].map(({ ndim }, i) =>
    range(ndim).map((axis) => 2 * (rank - ndim + axis) + i),
  );
  const labelling = { inputs, output: range(2 * rank), shape: pairs.flat() };
  return planContraction(planner, [a, b], labelling, undefined).reshape(shape);
}

/** The Kronecker product: a block for each element of `a`, which is `b` times that element. */
export function kron<A extends GpuArray, B extends GpuArray>(
  a: A,
  b: B,
): GpuArray<CommonOf<[A, B]>> {
  const result = run("kron", planKron, checkArray("kron", "a", a), checkArray("kron", "b", b));
  return result as GpuArray<CommonOf<[A, B]>>;
}
