// The checks that products and solves with a matrix and a vector share.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Body, Planner } from "../../api/context.js";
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
  type UpdateOptions,
} from "../arguments.js";
import {
  batchShape,
  MATRIX_NAMES,
  squareMatrix,
  transposed,
  type Format,
  type Matrix,
  type Triangle,
} from "../formats.js";

/** The array for a result with an element for each row of `a`, once `x` has one for each column. */
export function vectorTarget(planner: Planner, a: Matrix, x: GpuArray, update: Update): GpuArray {
  const { operation } = planner;
  const name = MATRIX_NAMES[a.format];
  const dtype = commonDType(operation, { [name]: a.data, x, out: update.out });
  const batches = { [name]: batchShape(a), x: batchOf(operation, "x", x, [a.columns]) };
  return updateTarget(planner, update, dtype, batches, [a.rows]);
}

/** The checked options that say which square matrix an array stands for. */
interface Square extends Triangle {
  readonly trans: Transposition;
}

export type SquareArguments = [data: GpuArray, x: GpuArray, square: Square, update: Update];

export const matrixOf = ({ operation }: Planner, data: GpuArray, square: Square): Matrix =>
  transposed(squareMatrix(operation, MATRIX_NAMES[square.format], data, square), square.trans);

export type TriangularRoutine<More = unknown> = <D extends BlasDType>(
  a: GpuArray<D>,
  x: GpuArray<D>,
  options: TriangularOptions<D> & More,
) => GpuArray<D>;

type SquareOptions = UpdateOptions<BlasDType> & TriangularOptions<BlasDType> & BandwidthOption;

type SquareRoutine = <D extends BlasDType>(
  a: GpuArray<D>,
  x: GpuArray<D>,
  options: SquareOptions,
) => GpuArray<D>;

/** Makes the routines that check a square matrix's options, and then run `body`. */
export const squareRoutines =
  (body: Body<SquareArguments, GpuArray>) =>
  (routine: string, structure: Triangle["structure"], format: Format): SquareRoutine => {
    const names: (keyof SquareOptions)[] = [
      "uplo",
      ...(format === "band" ? (["k"] as const) : []),
      ...(structure === "triangular" ? (["trans", "diag"] as const) : (["alpha", "beta"] as const)),
      "out",
    ];
    return (a, x, options) => {
      const checked = checkOptions(routine, options, names);
      const square = {
        format,
        structure,
        uplo: checkUplo(routine, checked.uplo),
        diag: checkDiag(routine, checked.diag),
        k: checkOptionalCount(routine, "k", checked.k),
        trans: checkTransposition(routine, "trans", checked.trans),
      };
      const operands = [
        checkArray(routine, MATRIX_NAMES[format], a),
        checkArray(routine, "x", x),
      ] as const;
      return run(routine, body, ...operands, square, checkUpdate(routine, checked)) as typeof x;
    };
  };
