// The options and checks that BLAS routines share.
import { checkArray, checkChoice, checkInteger, checkOperand } from "../api/arguments.js";
import { isGpuArray, type GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import {
  isComplex,
  isInexact,
  type ComplexDType,
  type DType,
  type FloatDType,
} from "../dtype/dtypes.js";
import { realOf } from "../dtype/promotion.js";
import { checkFits, type Complex } from "../dtype/scalars.js";
import { ArgumentError, DTypeError, ShapeError, show } from "../errors.js";
import { checkWritable, resultArray } from "../kernels/operands.js";
import { ONE, ZERO, type Factor } from "../kernels/product.js";
import { broadcastShapes, type Shape } from "../layout/shape.js";

/** The dtypes that BLAS works in. */
export type BlasDType = FloatDType | ComplexDType;

/** `alpha` or `beta`. A 0-d array stays on the device, so nothing waits for it. */
export type Coefficient = number | Complex | GpuArray;

/** Whether a matrix is read as it is, transposed, or transposed and conjugated. */
export type Transposition = "none" | "transpose" | "conjugate";

/** The triangle that is stored. */
export type Uplo = "upper" | "lower";

/** The side of the product on which the special matrix stands. */
export type Side = "left" | "right";

/** Whether a triangular matrix's diagonal is stored, or taken to be ones. */
export type Diag = "nonunit" | "unit";

export interface UploOption {
  /** The triangle that is stored. The other one is neither read nor written. */
  readonly uplo: Uplo;
}

export interface TriangularOptions<D extends BlasDType> extends UploOption {
  readonly trans?: Transposition;
  /** With `"unit"`, the diagonal is taken to be ones and is not read. */
  readonly diag?: Diag;
  /** Where the result goes. Pass the input to work in place. */
  readonly out?: GpuArray<D>;
}

export interface BandwidthOption {
  /** The diagonals beside the main one. The band's shape gives it, so it is only checked. */
  readonly k?: number;
}

export interface AlphaOption {
  /** The factor of the product; 1 by default. */
  readonly alpha?: Coefficient;
}

export interface UpdateOptions<D extends BlasDType> extends AlphaOption {
  /** The factor of what `out` holds; 0 by default, and then `out` is not read. */
  readonly beta?: Coefficient;
  /** The array to update. It may be left out when `beta` is 0. */
  readonly out?: GpuArray<D>;
}

/** The checked `alpha`, `beta` and `out`. */
export interface Update {
  readonly alpha: Factor;
  readonly beta: Factor;
  readonly out: GpuArray | undefined;
}

export function checkUpdate(
  routine: string,
  { alpha, beta = 0, out }: UpdateOptions<BlasDType>,
): Update {
  return {
    alpha: checkAlpha(routine, alpha),
    beta: checkOperand(routine, "beta", beta),
    out: out === undefined ? undefined : checkArray(routine, "out", out),
  };
}

export const checkTransposition = (
  routine: string,
  name: string,
  value: unknown = "none",
): Transposition => checkChoice(routine, name, value, ["none", "transpose", "conjugate"]);

export const checkUplo = (routine: string, value: unknown): Uplo =>
  checkChoice(routine, "uplo", value, ["upper", "lower"]);

export const checkSide = (routine: string, value: unknown = "left"): Side =>
  checkChoice(routine, "side", value, ["left", "right"]);

export const checkDiag = (routine: string, value: unknown = "nonunit"): Diag =>
  checkChoice(routine, "diag", value, ["nonunit", "unit"]);

/** A count of rows or diagonals that the caller may leave out. */
export const checkOptionalCount = (
  routine: string,
  name: string,
  value: unknown,
): number | undefined => (value === undefined ? undefined : checkInteger(routine, name, value, 0));

/** The one dtype of the named arrays. BLAS promotes nothing, so a mismatch is an error. */
export function commonDType(
  routine: string,
  arrays: Readonly<Record<string, GpuArray | undefined>>,
): DType {
  const given = Object.entries(arrays).filter((entry): entry is [string, GpuArray] => !!entry[1]);
  const [[firstName, { dtype }]] = given;
  if (!isInexact(dtype)) {
    throw new DTypeError(
      `${routine}: ${firstName} is ${dtype}, but BLAS takes floats. Convert it with astype.`,
    );
  }
  for (const [name, array] of given) {
    if (array.dtype === dtype) continue;
    throw new DTypeError(
      `${routine}: ${name} is ${array.dtype}, but ${firstName} is ${dtype}. Convert one with astype.`,
    );
  }
  return dtype;
}

/** Checks that a factor is of `dtype`, or is the real number that goes with it. */
export function checkFactorDType(
  routine: string,
  name: string,
  factor: Factor,
  dtype: DType,
): void {
  if (!isGpuArray(factor)) return checkFits(`${routine}: ${name}`, factor.value, dtype);
  if (factor.dtype === dtype || factor.dtype === realOf(dtype)) return;
  throw new DTypeError(
    `${routine}: ${name} is ${factor.dtype}, but must be ${dtype}. Convert it with astype.`,
  );
}

export function checkFactor(routine: string, name: string, factor: Factor, dtype: DType): void {
  if (isGpuArray(factor) && factor.ndim !== 0) {
    throw new ShapeError(
      `${routine}: ${name} must be a scalar or a 0-d array, not of shape ${show(factor.shape)}.`,
    );
  }
  checkFactorDType(routine, name, factor, dtype);
}

/** Checks a factor of a Hermitian matrix, which only a real one leaves Hermitian. */
export function checkRealFactor(routine: string, name: string, factor: Factor, dtype: DType): void {
  if (!isGpuArray(factor) && typeof factor.value === "object") {
    throw new DTypeError(
      `${routine}: ${name} must be a real number, so that out stays Hermitian, not ${show(factor.value)}.`,
    );
  }
  checkFactor(routine, name, factor, realOf(dtype));
}

export const ANY_MATRIX = [undefined, undefined];

/** Checks an operand's last axes, where undefined allows any length, and gives its batch axes. */
export function batchOf(
  routine: string,
  name: string,
  array: GpuArray,
  core: readonly (number | undefined)[],
): Shape {
  const first = array.ndim - core.length;
  if (
    first >= 0 &&
    core.every((length, i) => (length ?? array.shape[first + i]) === array.shape[first + i])
  ) {
    return array.shape.slice(0, first);
  }
  const wanted = core.map((length) => length ?? "any").join(", ");
  throw new ShapeError(
    `${routine}: ${name} must have shape [..., ${wanted}], not ${show(array.shape)}.`,
  );
}

/** The batch axes of operands, under their names. */
type Batches = Readonly<Record<string, Shape>>;

/** The batch that operands broadcast to. */
export const commonBatch = (routine: string, batches: Batches): Shape =>
  broadcastShapes(
    `${routine}: batches of ${Object.keys(batches).join(", ")}`,
    Object.values(batches),
  );

/** The array that takes `alpha · result + beta · out`, for a result whose last axes are `core`. */
export function updateTarget(
  planner: Planner,
  { alpha, beta, out }: Update,
  dtype: DType,
  batches: Batches,
  core: Shape,
): GpuArray {
  const { operation } = planner;
  checkFactor(operation, "alpha", alpha, dtype);
  checkFactor(operation, "beta", beta, dtype);
  if (!out && (isGpuArray(beta) || !beta.isZero)) {
    throw new ArgumentError(`${operation}: beta scales out, so give out or leave beta at 0.`);
  }
  if (out) checkWritable(`${operation}: out`, out);
  const batch = commonBatch(operation, {
    ...batches,
    ...(out && { out: batchOf(operation, "out", out, core) }),
  });
  return resultArray(planner, out, [...batch, ...core], dtype);
}

/** `updateTarget` for the routines that add `alpha · result` to what `out` holds. */
export const accumulationTarget = (
  planner: Planner,
  alpha: Factor,
  out: GpuArray,
  batches: Batches,
  core: Shape,
): GpuArray => updateTarget(planner, { alpha, beta: ONE, out }, out.dtype, batches, core);

/** `updateTarget` for the routines that take neither `alpha` nor `beta`. */
export const plainTarget = (
  planner: Planner,
  out: GpuArray | undefined,
  dtype: DType,
  batches: Batches,
  core: Shape,
): GpuArray => updateTarget(planner, { alpha: ONE, beta: ZERO, out }, dtype, batches, core);

/** The options of the routines that add to `out`. */
export interface AccumulateOptions<D extends BlasDType> extends AlphaOption {
  readonly out: GpuArray<D>;
}

export const checkAlpha = (routine: string, alpha: unknown = 1): Factor =>
  checkOperand(routine, "alpha", alpha);

/** Refuses complex operands where BLAS makes the caller say whether one of them is conjugated. */
export function checkReal(routine: string, dtype: DType, conjugated: string): void {
  if (!isComplex(dtype)) return;
  throw new DTypeError(
    `${routine}: x is ${dtype}. Use ${routine}c to conjugate ${conjugated}, or ${routine}u not to.`,
  );
}

/** A vector's length, once it is known to have an axis. */
export function lengthOf(routine: string, name: string, x: GpuArray): number {
  batchOf(routine, name, x, [undefined]);
  return x.shape[x.ndim - 1];
}
