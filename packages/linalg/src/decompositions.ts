// QR, and the eigenvalue and singular value decompositions.
import type { DType, GpuArray, RealOf, Results } from "@gpuarray/core";
import { checkChoice, checkFlag, checkOptions, results } from "@gpuarray/core/library";
import { factorQr } from "./algorithms/qr.js";
import { scaleBy, scaleDown } from "./algorithms/scaling.js";
import { decomposeHermitian, decomposeSingular, type Vectors } from "./algorithms/spectral.js";
import { checkMatrix, checkSquare } from "./arguments.js";
import type { Computed } from "./dtypes.js";
import { adjoint, batchOf, block, sidesOf } from "./matrices.js";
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

const runEigh = fallible("eigh", UNCONVERGED, (a: GpuArray, upper: boolean) => {
  const { values, exponent, vectors, failed } = decomposeHermitian(upper ? adjoint(a) : a, true);
  return { eigenvalues: scaleBy(values, exponent), eigenvectors: vectors, failed };
});

/** The ascending eigenvalues of each Hermitian matrix, and its orthonormal eigenvectors as columns. */
export function eigh<D extends DType>(
  a: GpuArray<D>,
  options?: HermitianOptions,
): Results<{ eigenvalues: GpuArray<RealOf<Computed<D>>>; eigenvectors: GpuArray<Computed<D>> }>;
export function eigh(a: GpuArray, options?: HermitianOptions): object {
  return runEigh(...hermitianArguments("eigh", a, options));
}

const runEigvalsh = fallible("eigvalsh", UNCONVERGED, (a: GpuArray, upper: boolean) => {
  const { values, exponent, failed } = decomposeHermitian(upper ? adjoint(a) : a, false);
  return { values: scaleBy(values, exponent), failed };
});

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

const runSvd = fallible("svd", UNCONVERGED, (a: GpuArray, wanted: Vectors) => {
  const { u, values, exponent, v, failed } = decomposeSingular(a, wanted);
  return { u, s: scaleBy(values, exponent), vh: adjoint(v), failed };
});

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

const runSvdvals = fallible("svdvals", UNCONVERGED, (a: GpuArray) => {
  const { values, exponent, failed } = decomposeSingular(a, "none");
  return { s: scaleBy(values, exponent), failed };
});

/** The singular values of `svd`, without the vectors. */
export function svdvals<D extends DType>(
  a: GpuArray<D>,
  options?: CheckOption,
): GpuArray<RealOf<Computed<D>>>;
export function svdvals(a: GpuArray, options?: CheckOption): GpuArray {
  const { check } = checkOptions("svdvals", options, ["check"]);
  return runSvdvals(check, checkMatrix("svdvals", "a", a)).s;
}
