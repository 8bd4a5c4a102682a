// Householder QR: in panels, and for a very tall matrix as a batch of shorter ones.
import { concatenate, conj, real, tril, triu, where, type GpuArray } from "@gpuarray/core";
import { canHold, crewHolding, crewOnMemory } from "../kernels/crews.js";
import { reflectHeld, triangularizePanel } from "../kernels/householder.js";
import { asRow, batchOf, block, copyByColumns, copyByRows } from "../matrices.js";
import { diagonalOf, emptyBeside, sidesOf } from "../matrices.js";
import { gemm, trsm } from "./blas.js";
import { inPanels, NARROWEST_PANEL, WIDEST_PANEL } from "./panels.js";

/** A product of reflectors: one in each column, below the diagonal. `taus` is a column. */
export interface Reflectors {
  readonly stored: GpuArray;
  readonly taus: GpuArray;
}

const threadPerColumn = (capacity: number) => [capacity > 32 ? 4 : 1, capacity] as const;

const someOf = ({ stored, taus }: Reflectors, start: number, end: number): Reflectors => ({
  stored: block(stored, [start], [start, end]),
  taus: block(taus, [start, end], [0]),
});

/**
 * Multiplies `target` by the product, or by its adjoint. Each reflector's weights follow from those
 * of the ones applied before it, which is a triangular solve with their inner products.
 */
function reflectBlock({ stored, taus }: Reflectors, target: GpuArray, isAdjoint: boolean): void {
  const [m, count] = sidesOf(stored);
  const v = tril(stored, { k: -1 }).add(stored.device.eye(m, { m: count, dtype: stored.dtype }));
  const scales = isAdjoint ? conj(taus) : taus;
  const [inner, sums] = [v, target].map((x) => gemm(v, x, { transA: "conjugate" }).mul(scales));
  const weights = trsm(inner, sums, { uplo: isAdjoint ? "lower" : "upper", diag: "unit" });
  gemm(v, weights, { alpha: -1, beta: 1, out: target });
}

/** Multiplies `target` by the product, in place. If it starts out diagonal, that takes less work. */
export function applyReflectors(q: Reflectors, target: GpuArray, isDiagonal = false): GpuArray {
  const [count] = sidesOf(q.taus);
  const { stored: reflectors, taus } = q;
  if (canHold(target.dtype, target, reflectors)) {
    reflectHeld(crewHolding([target, reflectors], threadPerColumn), { target, reflectors, taus });
    return target;
  }
  for (let end = count; end > 0; end -= WIDEST_PANEL) {
    const start = Math.max(0, end - WIDEST_PANEL);
    reflectBlock(someOf(q, start, end), block(target, [start], [isDiagonal ? start : 0]), false);
  }
  return target;
}

/** A copy of `a` in the order that `triangularize` is fastest on. */
export const workingCopy = (a: GpuArray): GpuArray =>
  (canHold(a.dtype, a) ? copyByRows : copyByColumns)(a);

/** In place, on a matrix that is scaled to about 1. R lies on and above the diagonal. */
function triangularize(stored: GpuArray): Reflectors {
  const [m, n] = sidesOf(stored);
  const q = { stored, taus: emptyBeside(stored, [Math.min(m, n), 1]) };
  if (canHold(stored.dtype, stored)) {
    triangularizePanel(crewHolding([stored], threadPerColumn), { panel: stored, taus: q.taus });
    return q;
  }
  inPanels(Math.min(m, n), n, {
    factor(start, end) {
      const { stored: panel, taus } = someOf(q, start, end);
      triangularizePanel(crewOnMemory(stored, [32, NARROWEST_PANEL], 2), { panel, taus });
    },
    update: (start, end, stop) =>
      reflectBlock(someOf(q, start, end), block(stored, [start], [end, stop]), true),
  });
  return q;
}

/** The first `columns` of Q, each times its own of `signs`. */
function formQ(q: Reflectors, columns: number, signs: GpuArray | 1 = 1): GpuArray {
  const { stored } = q;
  const [m] = sidesOf(stored);
  const identity = stored.device.eye(m, { m: columns, dtype: stored.dtype });
  return applyReflectors(q, emptyBeside(stored, [m, columns]).assign(identity.mul(signs)), true);
}

/** One group factors a panel, so taller matrices are cut into pieces of about this many rows. */
const piecesFor = (m: number, n: number): number => Math.floor(m / Math.max(512, 8 * n));

/** The first `columns` of Q, and as many rows of R as `a` has of both rows and columns. */
export function factorQr(a: GpuArray, columns: number): { q: GpuArray; r: GpuArray } {
  const [m, n] = sidesOf(a);
  const pieces = piecesFor(m, n);
  if (pieces < 2 || columns > n) {
    const reflectors = triangularize(workingCopy(a));
    const r = triu(block(reflectors.stored, [0, Math.min(m, n)], [0]));
    return { q: columns > 0 ? formQ(reflectors, columns) : emptyBeside(a, [m, 0]), r };
  }
  // No reflector touches rows of zeros at the end, so Q has zeros there too.
  const [batch, rows] = [batchOf(a), Math.ceil(m / pieces)];
  const whole = a.device.zeros([...batch, pieces * rows, n], { dtype: a.dtype });
  block(whole, [0, m], [0]).assign(a);
  const first = factorQr(whole.reshape([...batch, pieces, rows, n]), columns);
  const { q, r } = factorQr(first.r.reshape([...batch, pieces * n, n]), columns);
  const product = first.q.matmul(
    block(q.reshape([...batch, pieces, n, columns]), [0, columns], [0]),
  );
  return { q: block(product.reshape([...batch, pieces * rows, columns]), [0, m], [0]), r };
}

/** Orthonormal columns, each as near to that of `a` as those before it allow, and then more. It spoils `a`. */
export function orthonormalize(a: GpuArray, columns: number): GpuArray {
  const reflectors = triangularize(a);
  const signs = where(real(diagonalOf(a)).lt(0), -1, 1);
  const more = a.device.ones([...batchOf(a), columns - sidesOf(a)[1]]);
  return formQ(
    reflectors,
    columns,
    asRow(more.size > 0 ? concatenate([signs, more], { axis: -1 }) : signs),
  );
}
