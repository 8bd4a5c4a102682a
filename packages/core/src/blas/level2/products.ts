// The routines that multiply a matrix by a vector.
import { checkArray, checkInteger, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { isComplex } from "../../dtype/dtypes.js";
import { multiplyInto } from "../../kernels/product.js";
import {
  checkOptionalCount,
  checkTransposition,
  checkUpdate,
  type BandwidthOption,
  type BlasDType,
  type Transposition,
  type Update,
  type UpdateOptions,
  type UploOption,
} from "../arguments.js";
import { alphaOfSum } from "../factors.js";
import { bandMatrix, generalMatrix, transposed, type Band, type Matrix } from "../formats.js";
import {
  matrixOf,
  squareRoutines,
  vectorTarget,
  type SquareArguments,
  type TriangularRoutine,
} from "./matrix-vector.js";
import { multiplyByStripes } from "./stripes.js";

function planProduct(planner: Planner, a: Matrix, x: GpuArray, update: Update): GpuArray {
  const [alpha, beta] = [alphaOfSum(update.alpha, a.columns), update.beta];
  const out = vectorTarget(planner, a, x, update);
  const isPlain =
    a.format === "general" && a.structure === "general" && !(a.isConjugated && isComplex(x.dtype));
  if (isPlain)
    multiplyInto(planner, a.data, x.slice("...", null), out.slice("...", null), alpha, beta);
  else multiplyByStripes(planner, a, x, out, alpha, beta);
  return out;
}

function planGemv(
  planner: Planner,
  a: GpuArray,
  x: GpuArray,
  trans: Transposition,
  update: Update,
): GpuArray {
  return planProduct(
    planner,
    transposed(generalMatrix(planner.operation, "a", a), trans),
    x,
    update,
  );
}

export interface GemvOptions<D extends BlasDType> extends UpdateOptions<D> {
  readonly trans?: Transposition;
}

/** `out = alpha · op(a) · x + beta · out`. */
export function gemv<D extends BlasDType>(
  a: GpuArray<D>,
  x: GpuArray<D>,
  options?: GemvOptions<D>,
): GpuArray<D> {
  const checked = checkOptions("gemv", options, ["alpha", "beta", "out", "trans"]);
  const trans = checkTransposition("gemv", "trans", checked.trans);
  const operands = [checkArray("gemv", "a", a), checkArray("gemv", "x", x)] as const;
  return run("gemv", planGemv, ...operands, trans, checkUpdate("gemv", checked)) as GpuArray<D>;
}

function planGbmv(
  planner: Planner,
  ab: GpuArray,
  x: GpuArray,
  band: Band,
  trans: Transposition,
  update: Update,
): GpuArray {
  return planProduct(
    planner,
    transposed(bandMatrix(planner.operation, "ab", ab, band), trans),
    x,
    update,
  );
}

export interface GbmvOptions<D extends BlasDType> extends GemvOptions<D> {
  /** The matrix's rows before `trans`; by default as many as it has columns. */
  readonly m?: number;
  /** The diagonals below the main one. */
  readonly kl: number;
  /** The diagonals above the main one. */
  readonly ku: number;
}

/** `gemv` for a band matrix, stored as `ab[ku + i - j, j] = a[i, j]`. */
export function gbmv<D extends BlasDType>(
  ab: GpuArray<D>,
  x: GpuArray<D>,
  options: GbmvOptions<D>,
): GpuArray<D> {
  const checked = checkOptions("gbmv", options, ["m", "kl", "ku", "trans", "alpha", "beta", "out"]);
  const band = {
    m: checkOptionalCount("gbmv", "m", checked.m),
    kl: checkInteger("gbmv", "kl", checked.kl, 0),
    ku: checkInteger("gbmv", "ku", checked.ku, 0),
  };
  const trans = checkTransposition("gbmv", "trans", checked.trans);
  const operands = [checkArray("gbmv", "ab", ab), checkArray("gbmv", "x", x)] as const;
  return run(
    "gbmv",
    planGbmv,
    ...operands,
    band,
    trans,
    checkUpdate("gbmv", checked),
  ) as GpuArray<D>;
}

function planSquare(planner: Planner, ...[data, x, square, update]: SquareArguments): GpuArray {
  return planProduct(planner, matrixOf(planner, data, square), x, update);
}

const squareProduct = squareRoutines(planSquare);

type SymmetricProduct<More = unknown> = <D extends BlasDType>(
  a: GpuArray<D>,
  x: GpuArray<D>,
  options: UpdateOptions<D> & UploOption & More,
) => GpuArray<D>;

/** `out = alpha · a · x + beta · out`, for a symmetric matrix given by one triangle. */
export const symv: SymmetricProduct = squareProduct("symv", "symmetric", "general");

/** `symv` for a band matrix. */
export const sbmv: SymmetricProduct<BandwidthOption> = squareProduct("sbmv", "symmetric", "band");

/** `symv` for a packed matrix. */
export const spmv: SymmetricProduct = squareProduct("spmv", "symmetric", "packed");

/** `out = alpha · a · x + beta · out`, for a Hermitian matrix given by one triangle. */
export const hemv: SymmetricProduct = squareProduct("hemv", "hermitian", "general");

/** `hemv` for a band matrix. */
export const hbmv: SymmetricProduct<BandwidthOption> = squareProduct("hbmv", "hermitian", "band");

/** `hemv` for a packed matrix. */
export const hpmv: SymmetricProduct = squareProduct("hpmv", "hermitian", "packed");

/** `out = op(a) · x`, for a triangular matrix. */
export const trmv: TriangularRoutine = squareProduct("trmv", "triangular", "general");

/** `trmv` for a band matrix. */
export const tbmv: TriangularRoutine<BandwidthOption> = squareProduct("tbmv", "triangular", "band");

/** `trmv` for a packed matrix. */
export const tpmv: TriangularRoutine = squareProduct("tpmv", "triangular", "packed");
