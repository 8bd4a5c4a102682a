// Symmetric and Hermitian updates of rank k and 2k.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import { isGpuArray, type GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { isComplex } from "../../dtype/dtypes.js";
import { ArgumentError, show } from "../../errors.js";
import { apartFrom, mapInto, passThrough } from "../../kernels/map.js";
import { ZERO } from "../../kernels/product.js";
import {
  ANY_MATRIX,
  batchOf,
  checkRealFactor,
  checkTransposition,
  checkUpdate,
  checkUplo,
  commonDType,
  updateTarget,
  type BlasDType,
  type Transposition,
  type Update,
  type UpdateOptions,
  type Uplo,
  type UploOption,
} from "../arguments.js";
import { applyTransposition } from "../conjugate.js";
import { alphaOfSum } from "../factors.js";
import { addProduct, addProductAndMirror } from "./triangle-update.js";

/** What a routine does to its second factor: `"conjugate"` makes it Hermitian. */
type Mirror = Exclude<Transposition, "none">;

export interface RankKOptions<D extends BlasDType> extends UploOption, UpdateOptions<D> {
  /**
   * Mirrors the first factor of each product instead of the second. For complex arrays it must be
   * the routine's own kind: `"transpose"` if that is symmetric, `"conjugate"` if it is Hermitian.
   */
  readonly trans?: Transposition;
}

interface Settings {
  readonly mirror: Mirror;
  readonly trans: Transposition;
  readonly uplo: Uplo;
}

export function planRankK(
  planner: Planner,
  a: GpuArray,
  b: GpuArray | undefined,
  { mirror, trans, uplo }: Settings,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const { alpha, beta } = update;
  const dtype = commonDType(operation, { a, b, out: update.out });
  if (isComplex(dtype) && trans !== "none" && trans !== mirror) {
    throw new ArgumentError(
      `${operation}: for ${dtype}, trans must be "none" or ${show(mirror)}, not ${show(trans)}.`,
    );
  }
  const isHermitian = isComplex(dtype) && mirror === "conjugate";
  if (isHermitian && !b) checkRealFactor(operation, "alpha", alpha, dtype);
  if (isHermitian) checkRealFactor(operation, "beta", beta, dtype);
  const batch = batchOf(operation, "a", a, ANY_MATRIX);
  const batches = { a: batch, ...(b && { b: batchOf(operation, "b", b, a.shape.slice(-2)) }) };
  const left = applyTransposition(a, trans);
  const [n, k] = left.shape.slice(-2);
  const out = updateTarget(planner, update, dtype, batches, [n, n]);
  if (!update.out) mapInto(planner, passThrough, [ZERO], [out]);

  const triangle = {
    out,
    alpha: apartFrom(planner, alphaOfSum(alpha, k), [out]),
    beta: isGpuArray(beta) || !beta.isZero ? apartFrom(planner, beta, [out]) : undefined,
    isLower: Number(uplo === "lower"),
    isHermitian: Number(isHermitian),
  };
  const right = applyTransposition(b ?? a, trans === "none" ? mirror : "none");
  (b ? addProductAndMirror : addProduct)(planner, triangle, left, right);
  return out;
}

function runRankK<D extends BlasDType>(
  routine: string,
  mirror: Mirror,
  operands: readonly GpuArray<D>[],
  options: RankKOptions<D>,
): GpuArray<D> {
  const checked = checkOptions(routine, options, ["uplo", "trans", "alpha", "beta", "out"]);
  const arrays = operands.map((operand, i) => checkArray(routine, "ab"[i], operand));
  const settings = {
    mirror,
    trans: checkTransposition(routine, "trans", checked.trans),
    uplo: checkUplo(routine, checked.uplo),
  };
  const update = checkUpdate(routine, checked);
  return run(routine, planRankK, arrays[0], arrays.at(1), settings, update) as GpuArray<D>;
}

/**
 * `out = alpha · a · aᵀ + beta · out`, or with `aᵀ · a` given `trans`, in the `uplo` triangle alone.
 * Without `out`, the other triangle of the result is 0.
 */
export function syrk<D extends BlasDType>(a: GpuArray<D>, options: RankKOptions<D>): GpuArray<D> {
  return runRankK("syrk", "transpose", [a], options);
}

/**
 * `syrk` with `a · aᴴ`, or `aᴴ · a` given `trans`. `alpha` and `beta` are real. The imaginary parts
 * of the diagonal of `out` are not read, and become 0, unless `beta` is 1 and nothing is added.
 */
export function herk<D extends BlasDType>(a: GpuArray<D>, options: RankKOptions<D>): GpuArray<D> {
  return runRankK("herk", "conjugate", [a], options);
}

/**
 * `out = alpha · (a · bᵀ + b · aᵀ) + beta · out`, or with `aᵀ · b + bᵀ · a` given `trans`, in the
 * `uplo` triangle alone. Without `out`, the other triangle of the result is 0.
 */
export function syr2k<D extends BlasDType>(
  a: GpuArray<D>,
  b: GpuArray<D>,
  options: RankKOptions<D>,
): GpuArray<D> {
  return runRankK("syr2k", "transpose", [a, b], options);
}

/**
 * `syr2k` with `alpha · a · bᴴ + conj(alpha) · b · aᴴ`, or `alpha · aᴴ · b + conj(alpha) · bᴴ · a`
 * given `trans`. `beta` is real. The imaginary parts of the diagonal of `out` are not read, and
 * become 0 as in `herk`.
 */
export function her2k<D extends BlasDType>(
  a: GpuArray<D>,
  b: GpuArray<D>,
  options: RankKOptions<D>,
): GpuArray<D> {
  return runRankK("her2k", "conjugate", [a, b], options);
}
