// Eigenvalues and singular values. Small matrices take Jacobi's methods, and large ones are first
// reflected into a real tridiagonal matrix.
import { concatenate, real, tril, where, type GpuArray } from "@gpuarray/core";
import { computedDType, realOf } from "../dtypes.js";
import { STATE_ROWS, STEP_KERNELS } from "../kernels/condensation.js";
import { canHold, crewHolding, crewOnMemory, groupsFor } from "../kernels/crews.js";
import { orthogonalize } from "../kernels/jacobi.js";
import { adjoint, asColumn, batchOf, block, copyByColumns, copyByRows } from "../matrices.js";
import { diagonalOf, emptyBeside, inDType, sidesOf, transposed } from "../matrices.js";
import { applyReflectors, factorQr, orthonormalize, workingCopy } from "./qr.js";
import { iterateScaled, type Iterated } from "./scaling.js";
import { rotateToDiagonal, solveTridiagonal, threadsPerPair } from "./tridiagonal.js";
import type { Spectrum } from "./tridiagonal.js";

/** Gives a function that clears one column of `a`, or of its transpose, below row `first`. */
function condenser(like: GpuArray, kind: keyof typeof STEP_KERNELS) {
  const { reflect, multiply } = STEP_KERNELS[kind];
  const [n] = sidesOf(like);
  const state = like.device.zeros([...batchOf(like), STATE_ROWS, n], { dtype: like.dtype });
  const alone = crewOnMemory(like, [n > 256 ? 512 : 128, 1], 2);
  return (a: GpuArray, taus: GpuArray, j: number, first: number): void => {
    const isByRows = a.strides[a.ndim - 1] === 1;
    const crew = { ...crewOnMemory(a, isByRows ? [32, 8] : [64, 4]), isByRows, isSplit: true };
    reflect(alone, { a, state, j, first, taus });
    multiply(crew, { a, state, j, first }, groupsFor(crew, n - j - 1));
  };
}

function eighOfLarge(matrix: GpuArray, hasVectors: boolean): Spectrum {
  const [n] = sidesOf(matrix);
  const [a, taus] = [copyByColumns(matrix), emptyBeside(matrix, [n, 1])];
  const clear = condenser(a, "hermitian");
  for (let j = 0; j < n; j++) clear(a, taus, j, j + 1);
  const spectrum = solveTridiagonal(real(diagonalOf(a)), real(diagonalOf(a, -1)), n, hasVectors);
  if (!hasVectors) return spectrum;
  const vectors = copyByRows(spectrum.vectors, a.dtype);
  const reflectors = { stored: block(a, [1], [0, -1]), taus: block(taus, [0, -1], [0]) };
  applyReflectors(reflectors, block(vectors, [1], [0]));
  return { ...spectrum, vectors };
}

/** The values are still scaled down, which `exponent` undoes. */
type WithExponent<R> = R & { readonly exponent: GpuArray };

/** Reads the lower triangle. Without `hasVectors`, they must not be used. */
export function decomposeHermitian(given: GpuArray, hasVectors: boolean): WithExponent<Spectrum> {
  const a = inDType(given, computedDType(given.dtype));
  const [lower, onDiagonal] = [tril(a, { k: -1 }), a.device.eye(sidesOf(a)[0], { dtype: "bool" })];
  return iterateScaled(where(onDiagonal, real(a), lower.add(adjoint(lower))), (scaled) =>
    canHold(a.dtype, scaled, scaled) ? rotateToDiagonal(scaled) : eighOfLarge(scaled, hasVectors),
  );
}

export interface Singular extends Iterated {
  readonly u: GpuArray;
  readonly vh: GpuArray;
}

/** Which singular vectors are wanted. With `"none"`, they must not be used. */
export type Vectors = "none" | "reduced" | "full";

function svdOfSmall(matrix: GpuArray, columns: number): Singular {
  const [, n] = sidesOf(matrix);
  const [a, vectors] = [workingCopy(matrix), transposed(emptyBeside(matrix, [n, n]))];
  const [s, failed] = [emptyBeside(a, [n], realOf(a.dtype)), emptyBeside(a, [1, 1], "int32")];
  orthogonalize(crewHolding([a], threadsPerPair), {
    matrix: a,
    values: asColumn(s),
    vectors,
    failed,
  });
  const u = columns > 0 ? orthonormalize(a, columns) : a;
  return { u, values: s, vh: adjoint(vectors), failed: failed.slice("...", 0, 0) };
}

/**
 * The bidiagonal matrix's elements, taken in turn, lie beside the zero diagonal of one whose
 * eigenvalues are ±s, and whose eigenvectors interleave v and ±u. Where s is as small as the rounding,
 * the two signs mix. Making u and v orthonormal, from the greatest s on, mends that within the rounding.
 */
function svdOfSquare(matrix: GpuArray, hasVectors: boolean): Singular {
  const [batch, [n]] = [batchOf(matrix), sidesOf(matrix)];
  const a = copyByColumns(matrix);
  const [leftTaus, rightTaus] = [n, n - 1].map((length) => emptyBeside(a, [length, 1]));
  const [clear, flipped] = [condenser(a, "general"), transposed(a)];
  for (let j = 0; j < n; j++) {
    clear(a, leftTaus, j, j);
    if (j + 1 < n) clear(flipped, rightTaus, j, j + 1);
  }
  const beside = emptyBeside(a, [2 * n - 1], realOf(a.dtype));
  for (const start of [0, 1])
    beside.slice("...", { start, step: 2 }).assign(real(diagonalOf(a, start)));
  const zeros = a.device.zeros([...batch, 2 * n], { dtype: beside.dtype });
  const { values, vectors, failed } = solveTridiagonal(zeros, beside, n, hasVectors);
  const s = where(values.lt(0), values.neg(), 0);
  if (!hasVectors) return { u: a, values: s, vh: a, failed };

  const [v, u] = [vectors.slice("...", "::2", ":"), vectors.slice("...", "1::2", ":").neg()].map(
    (half) => inDType(orthonormalize(workingCopy(half), n), a.dtype),
  );
  applyReflectors({ stored: a, taus: leftTaus }, u);
  applyReflectors({ stored: block(flipped, [1], [0, -1]), taus: rightTaus }, block(v, [1], [0]));
  return { u, values: s, vh: transposed(v), failed };
}

/** `columns` of U, or none. */
function svdOfTall(a: GpuArray, columns: number): Singular {
  const [m, n] = sidesOf(a);
  if (canHold(a.dtype, a, a)) return svdOfSmall(a, columns);
  if (m === n) return svdOfSquare(a, columns > 0);
  const { q, r } = factorQr(a, columns);
  const inner = svdOfTall(r, Math.min(columns, n));
  if (columns === 0) return inner;
  const u = block(q, [0], [0, n]).matmul(inner.u);
  return { ...inner, u: columns > n ? concatenate([u, block(q, [0], [n])], { axis: -1 }) : u };
}

export function decomposeSingular(a: GpuArray, wanted: Vectors): WithExponent<Singular> {
  const [m, n] = sidesOf(a);
  if (m < n) {
    const { u, vh, ...rest } = decomposeSingular(transposed(a), wanted);
    return { u: transposed(vh), vh: transposed(u), ...rest };
  }
  const own = iterateScaled(a, (scaled) =>
    svdOfTall(scaled, { none: 0, reduced: n, full: m }[wanted]),
  );
  return n === 0 && wanted === "reduced" ? { ...own, u: emptyBeside(own.u, [m, 0]) } : own;
}
