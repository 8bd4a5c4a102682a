// The parts that gradient rules share. Rules are for real matrices, and are written with functions
// that have rules, so that they nest.
import { isnan, logicalAnd, tril, triu, where, type GpuArray } from "@gpuarray/core";
import { unbroadcast } from "@gpuarray/core/library";
import { asColumn, asRow, identityLike, sidesOf, transposed } from "./matrices.js";

export const triangleOf = (a: GpuArray, upper: boolean, skipsDiagonal = false): GpuArray =>
  upper ? triu(a, { k: Number(skipsDiagonal) }) : tril(a, { k: -Number(skipsDiagonal) });

export const withMirror = (a: GpuArray): GpuArray => a.add(transposed(a));

/** The cotangent of the one triangle that is read, from that of the symmetric matrix which it stands for. */
export const folded = (cotangent: GpuArray, upper: boolean): GpuArray =>
  triangleOf(withMirror(cotangent), upper).sub(cotangent.mul(identityLike(cotangent)));

/** Each matrix times its own number. A 0 hides NaN, as everywhere in `grad`. */
export function weighted(weights: GpuArray, a: GpuArray): GpuArray {
  const each = weights.slice("...", null, null);
  return where(logicalAnd(each.eq(0), isnan(a)), 0, a).mul(each);
}

/** `a / b`, where a cotangent of 0 over a gap of 0 is 0. */
export const overGap = (a: GpuArray, b: GpuArray): GpuArray =>
  a.div(where(logicalAnd(a.eq(0), b.eq(0)), 1, b));

/** `a[i, j] / (values[j] − values[i])`, and 0 on the diagonal. */
export function overGaps(a: GpuArray, values: GpuArray): GpuArray {
  const isDiagonal = a.device.eye(sidesOf(a)[0], { dtype: "bool" });
  return overGap(where(isDiagonal, 0, a), asRow(values).sub(asColumn(values)));
}

/** For the x that solves a·x = b: the cotangents of the whole of a, and of b. `solveTransposed` takes matrices. */
export function ofSystem(
  [a, b, x, cotangent]: readonly GpuArray[],
  solveTransposed: (g: GpuArray) => GpuArray,
): [GpuArray, GpuArray] {
  const asMatrix = (own: GpuArray): GpuArray => (b.ndim === 1 ? asColumn(own) : own);
  const solved = solveTransposed(asMatrix(cotangent));
  return [
    unbroadcast(solved.matmul(transposed(asMatrix(x))).neg(), a.shape),
    unbroadcast(b.ndim === 1 ? solved.slice("...", 0) : solved, b.shape),
  ];
}
