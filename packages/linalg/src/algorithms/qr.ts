// Householder QR: in panels, and for a very tall matrix as a batch of shorter ones.
import {
  concatenate,
  conj,
  real,
  tril,
  triu,
  where,
  type GpuArray,
  type Shape,
} from "@gpuarray/core";
import { canHold, crewForPanel, crewOnMemory, crewToFactor, groupsFor } from "../kernels/crews.js";
import { crewOfColumns, WIDEST_IN_REGISTERS } from "../kernels/crews.js";
import { factorHeld, REFLECT, triangularizePanel } from "../kernels/householder.js";
import { asRow, batchOf, block, diagonalOf, emptyBeside, sidesOf } from "../matrices.js";
import {
  copyByRows,
  extended,
  identityLike,
  joined,
  range,
  split,
  spreadLike,
  transposed,
} from "../matrices.js";
import { gemm, trsm } from "./blas.js";
import { inPanels, PANEL_ON_MEMORY, WIDE_PANEL } from "./panels.js";

/** A product of reflectors: one in each column, below the diagonal. `taus` is a column. */
export interface Reflectors {
  readonly stored: GpuArray;
  readonly taus: GpuArray;
}

const someOf = ({ stored, taus }: Reflectors, start: number, end: number): Reflectors => ({
  stored: block(stored, [start], [start, end]),
  taus: block(taus, [start, end], [0]),
});

/** Multiplies `target` by the product, or by its adjoint. */
function reflectBlock({ stored, taus }: Reflectors, target: GpuArray, isAdjoint: boolean): void {
  const [m, count] = sidesOf(stored);
  const crew = crewForPanel(crewOfColumns, stored, m);
  if (crew && (count <= crew.across || crew.across === WIDEST_IN_REGISTERS)) {
    const args = { target, reflectors: spreadLike(stored, target), taus: spreadLike(taus, target) };
    return REFLECT[isAdjoint ? "adjoint" : "forward"](
      crew,
      args,
      groupsFor(crew, sidesOf(target)[1]),
    );
  }
  // Each reflector's weights follow from those of the ones applied before it, which is a triangular
  // solve with their inner products.
  const v = tril(stored, { k: -1 }).add(stored.device.eye(m, { m: count, dtype: stored.dtype }));
  const scales = isAdjoint ? conj(taus) : taus;
  const [inner, sums] = [v, target].map((x) => gemm(v, x, { transA: "conjugate" }).mul(scales));
  const weights = trsm(inner, sums, { uplo: isAdjoint ? "lower" : "upper", diag: "unit" });
  gemm(v, weights, { alpha: -1, beta: 1, out: target });
}

/** Multiplies `target` in place by the product or its adjoint. A diagonal one takes less work. */
export function applyReflectors(
  q: Reflectors,
  target: GpuArray,
  { isAdjoint = false, isDiagonal = false } = {},
): GpuArray {
  const [count] = sidesOf(q.taus);
  const starts = range(Math.ceil(count / WIDE_PANEL)).map((i) => i * WIDE_PANEL);
  for (const start of target.size === 0 ? [] : isAdjoint ? starts : starts.reverse()) {
    const own = someOf(q, start, Math.min(start + WIDE_PANEL, count));
    reflectBlock(own, block(target, [start], [isDiagonal ? start : 0]), isAdjoint);
  }
  return target;
}

/** Panels in registers are loaded by rows, and those on memory are walked by columns. */
function emptyForPanels(like: GpuArray, [m, n]: Shape): GpuArray {
  const byRows = emptyBeside(like, [m, n]);
  // The middle panel decides.
  const isByRows =
    canHold(like.dtype, byRows) || crewForPanel(crewOfColumns, like, m - Math.min(m, n) / 2);
  return isByRows ? byRows : transposed(byRows.reshape([...batchOf(like), n, m]));
}

/** A copy of `a` in the order that `triangularize` is fastest on. */
export const workingCopy = (a: GpuArray): GpuArray => emptyForPanels(a, sidesOf(a)).assign(a);

/** In place, on a matrix that is scaled to about 1. R lies on and above the diagonal. */
function triangularize(stored: GpuArray): Reflectors {
  const [m, n] = sidesOf(stored);
  const q = { stored, taus: emptyBeside(stored, [Math.min(m, n), 1]) };
  const update = (start: number, end: number, columns: [number, number]): void => {
    if (columns[0] < columns[1])
      reflectBlock(someOf(q, start, end), block(stored, [start], columns), true);
  };
  inPanels(stored, crewOfColumns, {
    narrow(start, end, stop, crew = crewOnMemory(stored, [32, PANEL_ON_MEMORY], 2)) {
      const { stored: panel, taus } = someOf(q, start, end);
      triangularizePanel(crew, { panel, taus });
      update(start, end, [end, stop]);
    },
    wide: (start, end, stop) => update(start, end, [stop, n]),
  });
  return q;
}

const upperOf = (stored: GpuArray): GpuArray =>
  triu(block(stored, [0, Math.min(...sidesOf(stored))], [0]));

/** Factors `stored` in place, and gives the first `columns` of Q, with R's signs if `takesSigns`. */
function explicitQ(stored: GpuArray, columns: number, takesSigns: boolean): GpuArray {
  const [m, n] = sidesOf(stored);
  const q = emptyBeside(stored, [m, columns]);
  if (canHold(q.dtype, stored, q)) {
    factorHeld(crewToFactor(crewOfColumns, stored, q), {
      stored,
      q,
      takesSigns: Number(takesSigns),
    });
    return q;
  }
  const reflectors = triangularize(stored);
  const identity = q.device.eye(m, { m: columns, dtype: q.dtype });
  if (takesSigns) {
    const more = q.device.ones([...batchOf(q), columns - n]);
    const signs = concatenate([where(real(diagonalOf(stored)).lt(0), -1, 1), more], { axis: -1 });
    q.assign(identity.mul(asRow(signs)));
  } else q.assign(identity);
  return applyReflectors(reflectors, q, { isDiagonal: true });
}

/** Orthonormal columns, each as near to that of `a` as those before it allow, and then more. It spoils `a`. */
export const orthonormalize = (a: GpuArray, columns: number): GpuArray =>
  explicitQ(a, columns, true);

/** The first columns of a Q that is never formed. The other operand may have more batch axes. */
export interface ImplicitQ {
  readonly times: (x: GpuArray) => GpuArray;
  readonly adjointTimes: (x: GpuArray) => GpuArray;
}

/** One group factors a panel, so a taller matrix is cut into pieces of up to this many rows. */
const pieceHeight = (n: number): number => Math.max(1024, 8 * n);

/** A batch of pieces. No reflector touches the rows of zeros that fill up the last. */
function inPieces(a: GpuArray, pieces: number): GpuArray {
  const [m, n] = sidesOf(a);
  const [batch, rows] = [batchOf(a), Math.ceil(m / pieces)];
  const like = a.device.empty([...batch, pieces, 0, 0], { dtype: a.dtype });
  const [cut, whole] = [emptyForPanels(like, [rows, n]), (pieces - 1) * rows];
  const last = cut.slice("...", -1, ":", ":");
  cut
    .slice("...", ":-1", ":", ":")
    .assign(block(a, [0, whole], [0]).reshape([...batch, pieces - 1, rows, n]));
  block(last, [0, m - whole], [0]).assign(block(a, [whole], [0]));
  block(last, [m - whole], [0]).assign(0);
  return cut;
}

/** For a matrix that is no wider than it is tall. */
export function factorImplicitly(a: GpuArray): { q: ImplicitQ; r: GpuArray } {
  const [m, n] = sidesOf(a);
  const pieces = Math.ceil(m / pieceHeight(n));
  const reflectors = triangularize(pieces > 1 ? inPieces(a, pieces) : workingCopy(a));
  const [r, [rows]] = [upperOf(reflectors.stored), sidesOf(reflectors.stored)];
  const times = (x: GpuArray): GpuArray => applyReflectors(reflectors, extended(x, rows));
  const topOf = (copy: GpuArray): GpuArray =>
    block(applyReflectors(reflectors, copy, { isAdjoint: true }), [0, n], [0]);
  if (pieces <= 1) return { r, q: { times, adjointTimes: (x) => topOf(copyByRows(x)) } };
  const inner = factorImplicitly(joined(r));
  return {
    r: inner.r,
    q: {
      times: (x) => block(joined(times(split(inner.q.times(x), pieces))), [0, m], [0]),
      adjointTimes: (x) => inner.q.adjointTimes(joined(topOf(inPieces(x, pieces)))),
    },
  };
}

/** The first `columns` of Q, and as many rows of R as `a` has of both rows and columns. */
export function factorQr(a: GpuArray, columns: number): { q: GpuArray; r: GpuArray } {
  const [m, n] = sidesOf(a);
  if (m > pieceHeight(n) && columns <= n) {
    const { q, r } = factorImplicitly(a);
    return { q: q.times(block(identityLike(r), [0], [0, columns])), r };
  }
  const stored = workingCopy(a);
  return { q: explicitQ(stored, columns, false), r: upperOf(stored) };
}
