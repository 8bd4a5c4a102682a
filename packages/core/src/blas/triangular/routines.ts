// The triangular solves. As in netlib, none tests for singularity: a zero pivot gives infinities or NaN.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import {
  batchOf,
  checkDiag,
  checkOptionalCount,
  checkTransposition,
  checkUpdate,
  checkUplo,
  commonDType,
  updateTarget,
  type BandwidthOption,
  type BlasDType,
  type Transposition,
  type TriangularOptions,
  type Update,
} from "../arguments.js";
import {
  batchShape,
  MATRIX_NAMES,
  squareMatrix,
  transposed,
  type Format,
  type Triangle,
} from "../formats.js";
import {
  fromLeft,
  runSided,
  type SidedArguments,
  type SidedTriangularOptions,
} from "../level3/sided.js";
import { solveInto } from "./solve.js";

function planVectorSolve(
  planner: Planner,
  a: GpuArray,
  x: GpuArray,
  triangle: Triangle,
  trans: Transposition,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const name = MATRIX_NAMES[triangle.format];
  const dtype = commonDType(operation, { [name]: a, x, out: update.out });
  const matrix = transposed(squareMatrix(operation, name, a, triangle), trans);
  const batches = [batchShape(matrix), batchOf(operation, "x", x, [matrix.rows])];
  const out = updateTarget(planner, update, dtype, batches, [matrix.rows]);
  solveInto(planner, matrix, x.slice("...", null), out.slice("...", null));
  return out;
}

function solveVector<D extends BlasDType>(
  routine: string,
  format: Format,
  a: GpuArray<D>,
  x: GpuArray<D>,
  options: TriangularOptions<D> & BandwidthOption,
): GpuArray<D> {
  const names = ["uplo", "trans", "diag", "out"] as const;
  const checked = checkOptions(routine, options, format === "band" ? [...names, "k"] : names);
  const triangle: Triangle = {
    format,
    structure: "triangular",
    uplo: checkUplo(routine, checked.uplo),
    diag: checkDiag(routine, checked.diag),
    k: checkOptionalCount(routine, "k", checked.k),
  };
  return run(
    routine,
    planVectorSolve,
    checkArray(routine, MATRIX_NAMES[format], a),
    checkArray(routine, "x", x),
    triangle,
    checkTransposition(routine, "trans", checked.trans),
    checkUpdate(routine, checked),
  ) as GpuArray<D>;
}

/** The `y` for which `op(a) · y = x`, where `a` is the `uplo` triangle of a square matrix. */
export function trsv<D extends BlasDType>(
  a: GpuArray<D>,
  x: GpuArray<D>,
  options: TriangularOptions<D>,
): GpuArray<D> {
  return solveVector("trsv", "general", a, x, options);
}

/**
 * `trsv` for a band of `k` diagonals beside the main one, stored as `ab[k + i - j, j] = a[i, j]` if
 * it is upper and as `ab[i - j, j] = a[i, j]` if it is lower.
 */
export function tbsv<D extends BlasDType>(
  ab: GpuArray<D>,
  x: GpuArray<D>,
  options: TriangularOptions<D> & BandwidthOption,
): GpuArray<D> {
  return solveVector("tbsv", "band", ab, x, options);
}

/** `trsv` for a triangle whose columns are packed one after another, in `n(n + 1)/2` elements. */
export function tpsv<D extends BlasDType>(
  ap: GpuArray<D>,
  x: GpuArray<D>,
  options: TriangularOptions<D>,
): GpuArray<D> {
  return solveVector("tpsv", "packed", ap, x, options);
}

function planTrsm(planner: Planner, ...args: SidedArguments): GpuArray {
  const [, , , { alpha }] = args;
  const { matrix, source, target, out } = fromLeft(planner, ...args);
  solveInto(planner, matrix, source, target, alpha);
  return out;
}

/**
 * The `x` for which `op(a) · x = alpha · b`, or `x · op(a) = alpha · b` when `side` is `"right"`,
 * where `a` is the `uplo` triangle of a square matrix.
 */
export function trsm<D extends BlasDType>(
  a: GpuArray<D>,
  b: GpuArray<D>,
  options: SidedTriangularOptions<D>,
): GpuArray<D> {
  return runSided("trsm", "triangular", planTrsm, [a, b, options]);
}
