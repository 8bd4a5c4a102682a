// The eigenproblem of a real tridiagonal matrix, by divide and conquer. How many launches it takes,
// and of what sizes, depends on n alone.
import { stack, type GpuArray } from "@gpuarray/core";
import { realOf } from "../dtypes.js";
import { crewHolding, largestHeld } from "../kernels/crews.js";
import { diagonalize } from "../kernels/jacobi.js";
import { asColumn, block, diagonalOf, emptyBeside, sidesOf, split } from "../matrices.js";
import { gemm } from "./blas.js";
import { FactoredVectors, mergeHalves, type Merge } from "./merges.js";

export interface Spectrum {
  /** Ascending. */
  readonly values: GpuArray;
  readonly vectors: GpuArray;
  readonly failed: GpuArray;
}

export interface FactoredSpectrum extends Spectrum {
  readonly factored: FactoredVectors;
}

export const threadsPerPair = (capacity: number) => [4, capacity / 2] as const;

/** For Hermitian matrices that a group can hold twice. */
export function rotateToDiagonal(matrix: GpuArray): Spectrum {
  const [n] = sidesOf(matrix);
  const values = emptyBeside(matrix, [n], realOf(matrix.dtype));
  const [vectors, failed] = [emptyBeside(matrix, [n, n]), emptyBeside(matrix, [1, 1], "int32")];
  const crew = crewHolding([matrix], threadsPerPair);
  diagonalize(crew, { matrix, values: asColumn(values), vectors, failed });
  return { values, vectors, failed: failed.slice("...", 0, 0) };
}

/** Jacobi's method is quicker than merging up to this size. */
const LARGEST_LEAF = 32;

/**
 * The `count` least eigenvalues of a matrix scaled to about 1, and if asked their vectors. Otherwise
 * only the first and last rows of those are kept, which is all that a merge needs.
 */
export function solveTridiagonal(
  diagonal: GpuArray,
  beside: GpuArray,
  count: number,
  hasVectors: boolean,
): FactoredSpectrum {
  const { device, dtype } = diagonal;
  const [batch, n] = [diagonal.shape.slice(0, -1), diagonal.shape[diagonal.ndim - 1]];
  const most = Math.min(LARGEST_LEAF, largestHeld(device, dtype, 2));
  const leaves = 2 ** Math.max(0, Math.ceil(Math.log2(n / most)));
  const leaf = Math.ceil(n / leaves);
  const length = leaves * leaf;

  // The padding's own eigenvalues lie above all others.
  const largest = (x: GpuArray): GpuArray => x.abs().max({ axis: -1, keepdims: true });
  const d = device.empty([...batch, length], { dtype });
  const e = device.zeros([...batch, length], { dtype });
  d.assign(largest(diagonal).add(largest(beside).mul(2)).add(1));
  d.slice("...", { stop: n }).assign(diagonal);
  e.slice("...", { stop: n - 1 }).assign(beside);

  // A tear leaves two halves, each less its size at the nearest corner, and a matrix of rank one.
  const sizes = e.slice("...", { start: leaf - 1, stop: -1, step: leaf }).abs();
  for (const start of [leaf - 1, leaf]) {
    const corners = d.slice("...", { start, stop: start + length - leaf, step: leaf });
    corners.sub(sizes, { out: corners });
  }
  const dense = device.zeros([...batch, leaves, leaf, leaf], { dtype });
  diagonalOf(dense).assign(d.reshape([...batch, leaves, leaf]));
  for (const offset of [-1, 1])
    diagonalOf(dense, offset).assign(e.reshape([...batch, leaves, leaf]).slice("...", ":-1"));

  const { failed, ...start } = rotateToDiagonal(dense);
  let { values, vectors } = start;
  const merges: Merge[] = [];
  for (let half = leaf; half < length; half *= 2) {
    const pairs = [...batch, length / half / 2];
    const [rows] = sidesOf(vectors);
    const columns = 2 * half === length ? count : 2 * half;
    const merged = mergeHalves(
      values.reshape([...pairs, 2 * half, 1]),
      vectors.reshape([...pairs, 2 * rows, half]),
      block(e.reshape([...pairs, 2 * half, 1]), [half - 1, half], [0]),
    );
    const halves = vectors.reshape([...pairs, 2, rows, half]);
    const kept = hasVectors
      ? halves
      : stack([halves.slice("...", 0, ":1", ":"), halves.slice("...", 1, "-1:", ":")], {
          axis: -3,
        });
    const product = emptyBeside(kept, [sidesOf(kept)[0], columns]);
    merged.inParts(columns, (factors, own) =>
      gemm(kept, split(factors, 2), { out: block(product, [0], own) }),
    );
    merges.push(merged);
    values = merged.values;
    vectors = product.reshape([...pairs, 2 * sidesOf(kept)[0], columns]);
  }
  return {
    values: values.reshape([...batch, length]).slice("...", { stop: count }),
    vectors: block(vectors, [0, n], [0, count]).slice("...", 0, ":", ":"),
    failed: failed.max({ axis: -1 }),
    factored: new FactoredVectors(start.vectors, merges),
  };
}
