// QR, and the eigenvalue and singular value decompositions.
import {
  customVjp,
  UnsupportedError,
  where,
  type DType,
  type GpuArray,
  type RealOf,
  type Results,
} from "@gpuarray/core";
import { checkChoice, checkFlag, checkOptions, results } from "@gpuarray/core/library";
import { factorQr } from "./algorithms/qr.js";
import { scaleBy, scaleDown } from "./algorithms/scaling.js";
import { decomposeHermitian, decomposeSingular, type Vectors } from "./algorithms/spectral.js";
import { checkMatrix, checkSquare } from "./arguments.js";
import type { Computed } from "./dtypes.js";
import { folded, overGap, overGaps, withMirror } from "./gradients.js";
import { asColumn, asRow, transposed, adjoint, batchOf, block, sidesOf } from "./matrices.js";
import { fallible, routine, UNCONVERGED, type CheckOption } from "./routine.js";

const MODES = ["reduced", "complete", "r"] as const;
type Mode = (typeof MODES)[number];

const runQr = routine("qr", (a: GpuArray, mode: Mode): Record<string, GpuArray> => {
  const [m, n] = sidesOf(a);
  // Scaling a column scales only its own column of R.
  const { scaled, exponent } = scaleDown(a, [-2]);
  const { q, r } = factorQr(scaled, { reduced: Math.min(m, n), complete: m, r: 0 }[mode]);
  if (mode === "r") return { r: scaleBy(r, exponent) };
  const whole = a.device.zeros([...batchOf(a), sidesOf(q)[1], n], { dtype: r.dtype });
  block(whole, [0, Math.min(m, n)], [0]).assign(scaleBy(r, exponent));
  return { q, r: whole };
});

/**
 * Each m × n matrix as q·r, where q has orthonormal columns and r is upper triangular. q has min(m, n)
 * columns, or m with the mode `"complete"`. The mode `"r"` leaves it out.
 */
export function qr<D extends DType>(
  a: GpuArray<D>,
  options: { readonly mode: "r" },
): Results<{ r: GpuArray<Computed<D>> }>;
export function qr<D extends DType>(
  a: GpuArray<D>,
  options?: { readonly mode?: "reduced" | "complete" },
): Results<{ q: GpuArray<Computed<D>>; r: GpuArray<Computed<D>> }>;
export function qr(a: GpuArray, options?: { readonly mode?: Mode }): object {
  const { mode = "reduced" } = checkOptions("qr", options, ["mode"]);
  return results(runQr(checkMatrix("qr", "a", a), checkChoice("qr", "mode", mode, MODES)));
}

interface HermitianOptions extends CheckOption {
  /** Reads the upper triangle, and not the lower. */
  readonly upper?: boolean;
}

function hermitianArguments(
  name: string,
  a: GpuArray,
  options?: HermitianOptions,
): [check: unknown, a: GpuArray, upper: boolean] {
  const { check, upper = false } = checkOptions(name, options, ["upper", "check"]);
  return [check, checkSquare(name, "a", a), checkFlag(name, "upper", upper)];
}

/** left·diag(middle)·right. */
const sandwiched = (left: GpuArray, middle: GpuArray, right: GpuArray): GpuArray =>
  left.mul(asRow(middle)).matmul(right);

const runEigh = customVjp(
  fallible("eigh", UNCONVERGED, (a: GpuArray, upper: boolean) => {
    const { values, exponent, vectors, failed } = decomposeHermitian(upper ? adjoint(a) : a, true);
    return { eigenvalues: scaleBy(values, exponent), eigenvectors: vectors, failed };
  }),
  (g, { eigenvalues, eigenvectors: v }, _, __, upper) => {
    const turning = v.matmul(overGaps(transposed(v).matmul(g.eigenvectors), eigenvalues));
    return [null, folded(turning.add(v.mul(asRow(g.eigenvalues))).matmul(transposed(v)), upper)];
  },
);

/** The ascending eigenvalues of each Hermitian matrix, and its orthonormal eigenvectors as columns. */
export function eigh<D extends DType>(
  a: GpuArray<D>,
  options?: HermitianOptions,
): Results<{ eigenvalues: GpuArray<RealOf<Computed<D>>>; eigenvectors: GpuArray<Computed<D>> }>;
export function eigh(a: GpuArray, options?: HermitianOptions): object {
  return runEigh(...hermitianArguments("eigh", a, options));
}

const runEigvalsh = customVjp(
  fallible("eigvalsh", UNCONVERGED, (a: GpuArray, upper: boolean) => {
    const { values, exponent, failed } = decomposeHermitian(upper ? adjoint(a) : a, false);
    return { values: scaleBy(values, exponent), failed };
  }),
  (g, _, check, a, upper) => {
    const v = runEigh(check, a, upper).eigenvectors;
    return [null, folded(sandwiched(v, g.values, transposed(v)), upper)];
  },
);

/** The eigenvalues of `eigh`, without the vectors. */
export function eigvalsh<D extends DType>(
  a: GpuArray<D>,
  options?: HermitianOptions,
): GpuArray<RealOf<Computed<D>>>;
export function eigvalsh(a: GpuArray, options?: HermitianOptions): GpuArray {
  return runEigvalsh(...hermitianArguments("eigvalsh", a, options)).values;
}

interface SvdOptions extends CheckOption {
  /** As in NumPy, u and vh are square by default. With `false` they keep only min(m, n) vectors. */
  readonly fullMatrices?: boolean;
}

/** A singular value is a length, and like one has no slope at 0. */
const flatAtZero = (cotangent: GpuArray, s: GpuArray): GpuArray => where(s.eq(0), 0, cotangent);

const runSvd = customVjp(
  fallible("svd", UNCONVERGED, (a: GpuArray, wanted: Vectors) => {
    const { u, values, exponent, v, failed } = decomposeSingular(a, wanted);
    return { u, s: scaleBy(values, exponent), vh: adjoint(v), failed };
  }),
  (g, { u, s, vh }, _, a, wanted) => {
    const [m, n] = sidesOf(a);
    if (wanted === "full" && m !== n)
      throw new UnsupportedError(
        "svd: the spare vectors are arbitrary, and have no gradient rule. Pass { fullMatrices: false }.",
      );
    const [ofU, ofV] = [transposed(u).matmul(g.u), vh.matmul(transposed(g.vh))];
    // Dividing comes before adding, so that terms which cancel are not taken for a cotangent of 0.
    const [left, right] = [ofU, ofV].map((own) =>
      withMirror(overGaps(overGap(own, asRow(s).add(asColumn(s))), s)),
    );
    const turning = left.mul(asRow(s)).add(right.mul(asColumn(s)));
    const within = u.matmul(turning).add(u.mul(asRow(flatAtZero(g.s, s))));
    // The longer vectors may also turn out of the space that they span.
    const tall = m > n ? within.add(overGap(g.u.sub(u.matmul(ofU)), asRow(s))) : within;
    const wide = m < n && u.matmul(overGap(g.vh.sub(transposed(ofV).matmul(vh)), asColumn(s)));
    return [null, wide ? tall.matmul(vh).add(wide) : tall.matmul(vh)];
  },
);

/** Each matrix as u·diag(s)·vh, with s descending. The vectors are orthonormal whatever the rank. */
export function svd<D extends DType>(
  a: GpuArray<D>,
  options?: SvdOptions,
): Results<{
  u: GpuArray<Computed<D>>;
  s: GpuArray<RealOf<Computed<D>>>;
  vh: GpuArray<Computed<D>>;
}>;
export function svd(a: GpuArray, options?: SvdOptions): object {
  const { check, fullMatrices = true } = checkOptions("svd", options, ["fullMatrices", "check"]);
  const wanted = checkFlag("svd", "fullMatrices", fullMatrices) ? "full" : "reduced";
  return runSvd(check, checkMatrix("svd", "a", a), wanted);
}

export function singularValues(a: GpuArray): { s: GpuArray; failed: GpuArray } {
  const { values, exponent, failed } = decomposeSingular(a, "none");
  return { s: scaleBy(values, exponent), failed };
}

const runSvdvals = customVjp(
  fallible("svdvals", UNCONVERGED, singularValues),
  (g, { s }, check, a) => {
    const { u, vh } = runSvd(check, a, "reduced");
    return [null, sandwiched(u, flatAtZero(g.s, s), vh)];
  },
);

/** The singular values of `svd`, without the vectors. */
export function svdvals<D extends DType>(
  a: GpuArray<D>,
  options?: CheckOption,
): GpuArray<RealOf<Computed<D>>>;
export function svdvals(a: GpuArray, options?: CheckOption): GpuArray {
  const { check } = checkOptions("svdvals", options, ["check"]);
  return runSvdvals(check, checkMatrix("svdvals", "a", a)).s;
}
