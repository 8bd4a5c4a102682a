// The least-squares solution of least norm. A large matrix's singular vectors are never formed.
import { concatenate, reciprocal, where, type GpuArray } from "@gpuarray/core";
import { canHold } from "../kernels/crews.js";
import { adjoint, asColumn, batchOf, block, copyByRows, sidesOf } from "../matrices.js";
import { applyReflectors, factorImplicitly } from "./qr.js";
import type { Iterated } from "./scaling.js";
import { bidiagonalize, svdOfScaled } from "./spectral.js";

interface Fit extends Iterated {
  readonly x: GpuArray;
}

/** Which of some descending singular values do not count as zero. */
export const isKept = (s: GpuArray, rcond: GpuArray): GpuArray =>
  s.gt(s.slice("...", ":1").mul(rcond));

const reciprocalsOf = (s: GpuArray, rcond: GpuArray): GpuArray =>
  where(isKept(s, rcond), reciprocal(s), 0);

/** The pseudoinverse of the matrix with eigenvalues ±s takes the odd rows to the even ones, as is wanted. */
function fitSquare(a: GpuArray, b: GpuArray, rcond: GpuArray): Fit {
  const [n, count] = sidesOf(b);
  const { values, factored, failed, left, reflectRight } = bidiagonalize(a, false);
  const half = reciprocalsOf(values, rcond);
  const weights = concatenate([half, half.slice("...", "::-1").neg()], { axis: -1 });
  const x = applyReflectors(left, copyByRows(b), { isAdjoint: true });
  // Each column takes several times its own room.
  const width = Math.ceil(n / 4);
  for (let first = 0; first < count; first += width) {
    const part = block(x, [0], [first, first + width]);
    const rows = a.device.zeros([...batchOf(b), 2 * n, sidesOf(part)[1]], { dtype: b.dtype });
    rows.slice("...", "1::2", ":").assign(part);
    part.assign(factored.weigh(rows, weights).slice("...", "::2", ":"));
  }
  return { x: reflectRight(x), values, failed };
}

/** For a matrix that is finite, and scaled to about 1. `b` may have more batch axes. */
export function fitLeastNorm(a: GpuArray, b: GpuArray, rcond: GpuArray): Fit {
  const [m, n] = sidesOf(a);
  if (canHold(a.dtype, a, a)) {
    const { u, values, v, failed } = svdOfScaled(a, "reduced");
    const x = v.matmul(
      adjoint(u)
        .matmul(b)
        .mul(asColumn(reciprocalsOf(values, rcond))),
    );
    return { x, values, failed };
  }
  if (m === n) return fitSquare(a, b, rcond);
  const { q, r } = factorImplicitly(m > n ? a : adjoint(a));
  if (m > n) return fitLeastNorm(r, q.adjointTimes(b), rcond);
  const fit = fitLeastNorm(adjoint(r), b, rcond);
  return { ...fit, x: q.times(fit.x) };
}
