import { DTypeError } from "../errors.js";
import { findDType, isInexact, itemSize, kindOf, type DType, type Kind } from "./dtypes.js";

const RANK: Readonly<Record<Kind, number>> = {
  bool: 0,
  unsigned: 1,
  signed: 2,
  float: 3,
  complex: 4,
};

/** The dtype that holds both: NumPy's, except that float64 is never introduced. */
export function promote(operation: string, a: DType, b: DType): DType {
  if (a === b) return a;
  const [low, high] = RANK[kindOf(a)] <= RANK[kindOf(b)] ? [a, b] : [b, a];
  if (kindOf(low) === kindOf(high)) return itemSize(low) > itemSize(high) ? low : high;
  if (low === "float64") return "complex128";
  if (low === "bool" || isInexact(high) || itemSize(low) < itemSize(high)) return high;
  const wider = findDType("signed", 2 * itemSize(low));
  if (wider) return wider;
  throw new DTypeError(`${operation}: no dtype holds both ${a} and ${b}. Convert one with astype.`);
}

export const promoteAll = (operation: string, dtypes: readonly DType[]): DType =>
  dtypes.reduce((a, b) => promote(operation, a, b));

/** `promoteAll` in any order: floats go first, since one gives a common dtype even to int64 and uint64. */
export const promoteTogether = (operation: string, dtypes: readonly DType[]): DType =>
  promoteAll(operation, [...dtypes.filter(isInexact), ...dtypes]);

/** The dtype of a quotient, mean or maths function. */
export const inexactOf = (dtype: DType): DType => (isInexact(dtype) ? dtype : "float32");

/** The dtype that long calculations run in: float16 is too coarse for intermediates. */
export const workingOf = (dtype: DType): DType => (dtype === "float16" ? "float32" : dtype);

/** The dtype of a complex number's parts; other dtypes are their own. */
export const realOf = (dtype: DType): DType =>
  dtype === "complex64" ? "float32" : dtype === "complex128" ? "float64" : dtype;

/** The smallest complex dtype that holds a dtype. */
export const complexOf = (dtype: DType): DType =>
  realOf(dtype) === "float64" ? "complex128" : "complex64";

/** NumPy's `same_kind` rule, which guards `out` and `assign`. */
export const keepsKind = (from: DType, to: DType): boolean =>
  RANK[kindOf(from)] <= RANK[kindOf(to)];

export function checkCast(operation: string, from: DType, to: DType): void {
  if (!keepsKind(from, to)) {
    throw new DTypeError(
      `${operation}: cannot store ${from} values in a ${to} array. Convert them with astype.`,
    );
  }
}
