// How values of each dtype are held in machine types, and the raw operations on those.
import { isComplex, isFloat, itemSize, kindOf, type DType } from "../dtype/dtypes.js";
import { realOf } from "../dtype/promotion.js";
import { ROUNDING } from "../dtype/rounding.js";
import { checkFits, toNumber, type Scalar } from "../dtype/scalars.js";
import { UnsupportedError } from "../errors.js";
import { wrapped } from "./fold.js";
import type { MachineType, Operator, OptionalOperator, Target } from "./nodes.js";
import { trace } from "./trace.js";
import { Value } from "./value.js";

export const hasDType = (target: Target, dtype: DType): boolean =>
  target.float64 || !!target.withoutDoubles || realOf(dtype) !== "float64";

export function checkSupported(operation: string, target: Target, dtype: DType): void {
  if (hasDType(target, dtype)) return;
  throw new UnsupportedError(
    `${operation}: this device has no ${dtype}. ` +
      `Use ${dtype === "float64" ? "float32" : "complex64"}, or open it with { float64: softwareFloat64 }.`,
  );
}

/**
 * The machine type of each part of a value. Narrow dtypes are held widened, complex ones as real
 * and imaginary parts, and 64-bit integers, where the target has none, as low and high words.
 */
export function partTypes(dtype: DType): MachineType[] {
  const { operation, target } = trace().emitter;
  checkSupported(operation, target, dtype);
  if (dtype === "bool") return ["bool"];
  if (isComplex(dtype)) return [...partTypes(realOf(dtype)), ...partTypes(realOf(dtype))];
  if (isFloat(dtype)) return [dtype === "float64" ? "float64" : "float32"];
  if (dtype === "int64" || dtype === "uint64") return target.int64 ? [dtype] : ["uint32", "uint32"];
  return [kindOf(dtype) === "signed" ? "int32" : "uint32"];
}

/** The value of each of `partTypes(dtype)` for a scalar that fits the dtype. */
export function partValues(scalar: Scalar, dtype: DType, count: number): (number | bigint)[] {
  if (isComplex(dtype)) {
    const { re, im } = typeof scalar === "object" ? scalar : { re: scalar, im: 0 };
    return [re, im].flatMap((part) => partValues(part, realOf(dtype), 1));
  }
  const real = scalar as Exclude<Scalar, object>;
  if (isFloat(dtype)) return [ROUNDING[dtype](toNumber(real, dtype))];
  if (itemSize(dtype) < 8) return [Number(real)];
  const whole = BigInt(real);
  return count === 1 ? [whole] : [whole, whole >> 32n].map((w) => Number(BigInt.asUintN(32, w)));
}

/** A value that is known while tracing. */
export function constant<D extends DType>(scalar: Scalar, dtype: D): Value<D> {
  checkFits(trace().emitter.operation, scalar, dtype);
  const types = partTypes(dtype);
  const parts = partValues(scalar, dtype, types.length).map((value, i) =>
    types[i].startsWith("float")
      ? { kind: "constant" as const, type: types[i], value }
      : wrapped(types[i], BigInt(value)),
  );
  return new Value(dtype, parts, true);
}

/** One IR operation on single-part values, with no promotion, wrapping or guard. */
export function raw<D extends DType>(operator: Operator, dtype: D, ...operands: Value[]): Value<D> {
  const parts = operands.map((operand) => operand.parts[0]);
  const result = trace().emitter.compute(operator, partTypes(dtype)[0], ...parts);
  return new Value(
    dtype,
    [result],
    operands.every((operand) => operand.isIndex),
  );
}

export const isNative = (operator: OptionalOperator, dtype?: DType): boolean =>
  trace().emitter.target.operators.some(
    (own) => own === operator || own === `${operator}:${dtype}`,
  );

/** The same machine values under another dtype that is held the same way. */
export const relabel = <D extends DType>(x: Value, dtype: D): Value<D> =>
  new Value(dtype, x.parts, x.isIndex);

/** Each part as a value of its own. */
export const split = (x: Value): Value[] => x.parts.map((part) => new Value(part.type, [part]));

export const join = <D extends DType>(dtype: D, parts: readonly Value[]): Value<D> =>
  new Value(
    dtype,
    parts.flatMap((part) => part.parts),
  );

/** The same value, under a name that no step has yet taken. */
export const renamed = (x: Value): Value =>
  new Value(
    x.dtype,
    x.parts.map((part) => trace().emitter.bind("t", part)),
  );
