// Eigenvalues and singular values. Small matrices take Jacobi's methods, and large ones are first
// reflected into a real tridiagonal matrix.
import { real, tril, where, type GpuArray } from "@gpuarray/core";
import { computedDType, realOf } from "../dtypes.js";
import { STATE_ROWS, STEP_KERNELS } from "../kernels/condensation.js";
import { canHold, crewHolding, crewOnMemory, groupsFor } from "../kernels/crews.js";
import { orthogonalize } from "../kernels/jacobi.js";
import { adjoint, asColumn, batchOf, block, copyByColumns, copyByRows } from "../matrices.js";
import { conjugated, diagonalOf, emptyBeside, inDType, sidesOf, transposed } from "../matrices.js";
import { applyReflectors, factorImplicitly, factorQr, orthonormalize, workingCopy } from "./qr.js";
import type { Reflectors } from "./qr.js";
import { iterateScaled, type Iterated } from "./scaling.js";
import { rotateToDiagonal, solveTridiagonal, threadsPerPair } from "./tridiagonal.js";
import type { FactoredSpectrum, Spectrum } from "./tridiagonal.js";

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

interface Singular extends Iterated {
  readonly u: GpuArray;
  readonly v: GpuArray;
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
  return { u, values: s, v: vectors, failed: failed.slice("...", 0, 0) };
}

interface Bidiagonalized extends FactoredSpectrum {
  readonly left: Reflectors;
  /** It may spoil `v`. */
  readonly reflectRight: (v: GpuArray) => GpuArray;
}

/**
 * Reflects a square matrix into a real bidiagonal one. Its elements, negated and in turn, lie beside the
 * zero diagonal of a matrix whose eigenvalues are ±s, and whose eigenvectors interleave v and ±u.
 */
export function bidiagonalize(matrix: GpuArray, hasVectors: boolean): Bidiagonalized {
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
    beside.slice("...", { start, step: 2 }).assign(real(diagonalOf(a, start)).neg());
  const zeros = a.device.zeros([...batch, 2 * n], { dtype: beside.dtype });
  const { values, ...rest } = solveTridiagonal(zeros, beside, n, hasVectors);
  const right = { stored: block(flipped, [1], [0, -1]), taus: rightTaus };
  return {
    ...rest,
    values: where(values.lt(0), values.neg(), 0),
    left: { stored: a, taus: leftTaus },
    reflectRight(v) {
      // The reflectors are those of the transpose, so their conjugates apply.
      const own = conjugated(v);
      applyReflectors(right, block(own, [1], [0]));
      return conjugated(own);
    },
  };
}

/**
 * Where s is as small as the rounding, the vectors of +s and −s mix. Making u and v orthonormal, from
 * the greatest s on, mends that within the rounding.
 */
function svdOfSquare(a: GpuArray, hasVectors: boolean): Singular {
  const { values, vectors, failed, left, reflectRight } = bidiagonalize(a, hasVectors);
  if (!hasVectors) return { u: a, values, v: a, failed };
  const [v, u] = [vectors.slice("...", "::2", ":"), vectors.slice("...", "1::2", ":")].map((half) =>
    inDType(orthonormalize(half, sidesOf(a)[0]), a.dtype),
  );
  return { u: applyReflectors(left, u), values, v: reflectRight(v), failed };
}

/** `columns` of U, or none. */
function svdOfTall(a: GpuArray, columns: number): Singular {
  const [m, n] = sidesOf(a);
  if (canHold(a.dtype, a, a)) return svdOfSmall(a, columns);
  if (m === n) return svdOfSquare(a, columns > 0);
  if (columns <= n) {
    const { q, r } = factorImplicitly(a);
    const inner = svdOfTall(r, columns);
    return columns === n ? { ...inner, u: q.times(inner.u) } : inner;
  }
  const { q, r } = factorQr(a, columns);
  const [inner, first] = [svdOfTall(r, n), block(q, [0], [0, n])];
  first.assign(first.matmul(inner.u));
  return { ...inner, u: q };
}

/** For a matrix that is finite, and scaled to about 1. */
export function svdOfScaled(a: GpuArray, wanted: Vectors): Singular {
  const [m, n] = sidesOf(a);
  if (m >= n) return svdOfTall(a, { none: 0, reduced: n, full: m }[wanted]);
  const { u, v, ...rest } = svdOfScaled(adjoint(a), wanted);
  return { u: v, v: u, ...rest };
}

export const decomposeSingular = (a: GpuArray, wanted: Vectors): WithExponent<Singular> =>
  iterateScaled(a, (scaled) => svdOfScaled(scaled, wanted));
