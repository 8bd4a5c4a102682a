// Questions about dtypes, which the host answers at once. An array stands for its dtype.
import { checkChoice, checkOptions } from "../../api/arguments.js";
import { isGpuArray, type GpuArray } from "../../api/array.js";
import type { CommonOf } from "../../api/inference.js";
import {
  checkDType,
  DTYPES,
  integerRange,
  isComplex,
  isFloat,
  isInexact,
  isInteger,
  itemSize,
  kindOf,
  type DType,
  type FloatDType,
  type InexactDType,
  type IntegerDType,
} from "../../dtype/dtypes.js";
import type { ElementOf } from "../../dtype/elements.js";
import type { RealOf } from "../../dtype/inference.js";
import { keepsKind, promoteTogether, realOf } from "../../dtype/promotion.js";
import {
  checkFits,
  defaultDType,
  dtypeBeside,
  isScalar,
  type Scalar,
} from "../../dtype/scalars.js";
import { ArgumentError, DTypeError } from "../../errors.js";

function dtypeOf(operation: string, given: unknown): DType {
  const dtype = isGpuArray(given) ? given.dtype : given;
  checkDType(operation, dtype);
  return dtype;
}

export interface FloatInfo<D extends DType = DType> {
  /** The float that these describe, which for a complex dtype is that of its parts. */
  readonly dtype: D;
  readonly bits: number;
  /** The gap between 1 and the next float. */
  readonly eps: number;
  /** The greatest finite value. `min` is its negative. */
  readonly max: number;
  readonly min: number;
  readonly smallestNormal: number;
  /** A device whose `features.flushesSubnormals` is set may compute with it as zero. */
  readonly smallestSubnormal: number;
}

const FRACTION_BITS: Readonly<Record<FloatDType, number>> = {
  float16: 10,
  float32: 23,
  float64: 52,
};

/** The limits of a float or complex dtype. */
export function finfo<D extends InexactDType>(of: D | GpuArray<D>): FloatInfo<RealOf<D>> {
  const dtype = realOf(dtypeOf("finfo", of));
  if (!isFloat(dtype))
    throw new DTypeError(`finfo: ${dtype} is no float or complex dtype. iinfo describes integers.`);
  const bits = 8 * itemSize(dtype);
  const eps = 2 ** -FRACTION_BITS[dtype];
  const bias = 2 ** (bits - FRACTION_BITS[dtype] - 2) - 1;
  const [max, smallestNormal] = [(2 - eps) * 2 ** bias, 2 ** (1 - bias)];
  const smallestSubnormal = smallestNormal * eps;
  return {
    dtype: dtype as RealOf<D>,
    bits,
    eps,
    max,
    min: -max,
    smallestNormal,
    smallestSubnormal,
  };
}

export interface IntegerInfo<D extends IntegerDType = IntegerDType> {
  readonly dtype: D;
  readonly bits: number;
  /** A bigint for a dtype of 64 bits, as is `max`. */
  readonly min: ElementOf<D>;
  readonly max: ElementOf<D>;
}

/** The limits of an integer dtype. */
export function iinfo<D extends IntegerDType>(of: D | GpuArray<D>): IntegerInfo<D> {
  const dtype = dtypeOf("iinfo", of);
  if (!isInteger(dtype))
    throw new DTypeError(`iinfo: ${dtype} is no integer dtype. finfo describes floats.`);
  const bits = 8 * itemSize(dtype);
  const [min, max] = integerRange(dtype).map((end) => (bits === 64 ? end : Number(end)));
  return { dtype, bits, min, max } as IntegerInfo<D>;
}

type AsOperand<T> = T extends DType ? GpuArray<T> : T;

/** The dtype that arrays, dtypes and scalars are promoted to, as by `add`. It too refuses a scalar that does not fit. */
export function resultType<const A extends readonly (GpuArray | DType | Scalar)[]>(
  ...operands: A
): CommonOf<{ [K in keyof A]: AsOperand<A[K]> }>;
export function resultType(...operands: unknown[]): DType {
  if (operands.length === 0)
    throw new ArgumentError("resultType: expected at least one array, dtype or scalar.");
  const scalars = operands.filter(isScalar);
  const typed = operands.filter((x) => !isScalar(x)).map((x) => dtypeOf("resultType", x));
  const result = scalars.reduce<DType>(
    (dtype, scalar) => dtypeBeside(scalar, dtype),
    promoteTogether("resultType", typed.length > 0 ? typed : scalars.map(defaultDType)),
  );
  for (const scalar of scalars) checkFits("resultType", scalar, result);
  return result;
}

/** NumPy also counts 64-bit integers as safe in float64. */
function isSafe(from: DType, to: DType): boolean {
  if (from === "bool" || !keepsKind(from, to)) return from === "bool";
  const [own, room] = [from, to].map((dtype) => itemSize(realOf(dtype)));
  const needsMore = isInteger(from) && kindOf(from) !== kindOf(to);
  return needsMore ? own < room || realOf(to) === "float64" : own <= room;
}

const CASTINGS = ["no", "equiv", "safe", "same_kind", "unsafe"] as const;

/**
 * Whether one dtype converts to another under NumPy's rule `casting`. `"safe"`, the default, keeps
 * values; `"same_kind"` is what `out` and `assign` allow.
 */
export function canCast(
  from: DType | GpuArray,
  to: DType,
  options?: { readonly casting?: (typeof CASTINGS)[number] },
): boolean {
  const { casting = "safe" } = checkOptions("canCast", options, ["casting"]);
  const [source, target] = [dtypeOf("canCast", from), dtypeOf("canCast", to)];
  checkChoice("canCast", "casting", casting, CASTINGS);
  if (casting === "safe") return isSafe(source, target);
  if (casting === "same_kind") return keepsKind(source, target);
  return casting === "unsafe" || source === target;
}

const KINDS = {
  "signed integer": (dtype: DType): boolean => kindOf(dtype) === "signed",
  "unsigned integer": (dtype: DType): boolean => kindOf(dtype) === "unsigned",
  integral: isInteger,
  "real floating": isFloat,
  "complex floating": isComplex,
  numeric: (dtype: DType): boolean => isInteger(dtype) || isInexact(dtype),
};

type KindName =
  | DType
  | ("signed integer" | "unsigned integer" | "integral")
  | ("real floating" | "complex floating" | "numeric");

/** Whether a dtype is of a kind, such as `"integral"`, or of any in a list. A dtype is a kind too. */
export function isdtype(dtype: DType | GpuArray, kind: KindName | readonly KindName[]): boolean {
  const own = dtypeOf("isdtype", dtype);
  const tests: Partial<Record<string, (dtype: DType) => boolean>> = KINDS;
  return [kind]
    .flat()
    .map((name) => checkChoice("isdtype", "kind", name, [...Object.keys(KINDS), ...DTYPES]))
    .some((name) => tests[name]?.(own) ?? name === own);
}
