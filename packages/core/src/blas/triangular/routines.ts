// The triangular solves. As in netlib, none tests for singularity: a zero pivot gives infinities or NaN.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { BandwidthOption, BlasDType } from "../arguments.js";
import {
  matrixOf,
  squareRoutines,
  vectorTarget,
  type SquareArguments,
  type TriangularRoutine,
} from "../level2/matrix-vector.js";
import {
  fromLeft,
  runSided,
  type SidedArguments,
  type SidedTriangularOptions,
} from "../level3/sided.js";
import { solveInto } from "./solve.js";

function planVectorSolve(
  planner: Planner,
  ...[data, x, square, update]: SquareArguments
): GpuArray {
  const matrix = matrixOf(planner, data, square);
  const out = vectorTarget(planner, matrix, x, update);
  solveInto(planner, matrix, x.slice("...", null), out.slice("...", null));
  return out;
}

const vectorSolve = squareRoutines(planVectorSolve);

/** The `y` for which `op(a) · y = x`, where `a` is the `uplo` triangle of a square matrix. */
export const trsv: TriangularRoutine = vectorSolve("trsv", "triangular", "general");

/**
 * `trsv` for a band of `k` diagonals beside the main one, stored as `ab[k + i - j, j] = a[i, j]` if
 * it is upper and as `ab[i - j, j] = a[i, j]` if it is lower.
 */
export const tbsv: TriangularRoutine<BandwidthOption> = vectorSolve("tbsv", "triangular", "band");

/** `trsv` for a triangle whose columns are packed one after another, in `n(n + 1)/2` elements. */
export const tpsv: TriangularRoutine = vectorSolve("tpsv", "triangular", "packed");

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
