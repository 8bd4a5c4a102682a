// The eigenproblem of a real tridiagonal matrix, by divide and conquer. How many launches it takes,
// and of what sizes, depends on n alone.
import { stack, type GpuArray } from "@gpuarray/core";
import { realOf } from "../dtypes.js";
import { crewHolding, crewOnMemory, groupsFor, largestHeld } from "../kernels/crews.js";
import { diagonalize } from "../kernels/jacobi.js";
import { findRoots, refitWeights, secularVectors, sortPoles } from "../kernels/secular.js";
import { asColumn, block, diagonalOf, emptyBeside, sidesOf } from "../matrices.js";

export interface Spectrum {
  /** Ascending. */
  readonly values: GpuArray;
  readonly vectors: GpuArray;
  readonly failed: GpuArray;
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

/** The poles, rows and tears of each pair of halves give the values and some vectors of the whole. */
function mergeHalves(
  poleValues: GpuArray,
  ends: GpuArray,
  tear: GpuArray,
  count: number,
): { values: GpuArray; vectors: GpuArray } {
  const [n] = sidesOf(poleValues);
  const crew = { ...crewOnMemory(ends, [1, 32]), isSplit: true };
  const [ranks, origins] = [0, 1].map(() => emptyBeside(ends, [n, 1], "int32"));
  const [poles, offsets, values, weights, vectors] = [2, 1, 1, 1, count].map((columns) =>
    emptyBeside(ends, [n, columns]),
  );
  const groups = groupsFor(crew, n);
  const roots = { poles, origins, offsets };
  sortPoles(crew, { values: poleValues, ends, tear, poles, ranks }, groups);
  findRoots(crew, { ...roots, tear, values }, groups);
  refitWeights(crew, { ...roots, weights }, groups);
  secularVectors(crew, { ...roots, weights, ranks, vectors }, groupsFor(crew, count));
  return { values, vectors };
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
): Spectrum {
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
  for (let half = leaf; half < length; half *= 2) {
    const pairs = [...batch, length / half / 2];
    const [rows] = sidesOf(vectors);
    const columns = 2 * half === length ? count : 2 * half;
    const merged = mergeHalves(
      values.reshape([...pairs, 2 * half, 1]),
      vectors.reshape([...pairs, 2 * rows, half]),
      block(e.reshape([...pairs, 2 * half, 1]), [half - 1, half], [0]),
      columns,
    );
    const halves = vectors.reshape([...pairs, 2, rows, half]);
    const kept = hasVectors
      ? halves
      : stack([halves.slice("...", 0, ":1", ":"), halves.slice("...", 1, "-1:", ":")], {
          axis: -3,
        });
    const product = kept.matmul(merged.vectors.reshape([...pairs, 2, half, columns]));
    values = merged.values;
    vectors = product.reshape([...pairs, 2 * sidesOf(kept)[0], columns]);
  }
  return {
    values: values.reshape([...batch, length]).slice("...", { stop: count }),
    vectors: block(vectors, [0, n], [0, count]).slice("...", 0, ":", ":"),
    failed: failed.max({ axis: -1 }),
  };
}
