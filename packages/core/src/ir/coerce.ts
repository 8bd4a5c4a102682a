// Brings traced values and JavaScript scalars to one dtype.
import { isInexact, type DType } from "../dtype/dtypes.js";
import { promote, promoteAll } from "../dtype/promotion.js";
import { defaultDType, dtypeBeside, isScalar } from "../dtype/scalars.js";
import { ArgumentError, DTypeError, show } from "../errors.js";
import { constant } from "./machine.js";
import { isFromScalars } from "./scalar-steps.js";
import { trace } from "./trace.js";
import { Value, type Derivation, type ValueLike } from "./value.js";

export function toValue(x: ValueLike): Value {
  if (x instanceof Value) return x;
  if (!isScalar(x)) {
    throw new ArgumentError(
      `${trace().emitter.operation}: expected a traced value or a scalar, not ${show(x)}. ` +
        `An array enters a kernel function only as one of its arguments.`,
    );
  }
  const as = <D extends DType>(dtype: D, derived?: Derivation): Value<D> =>
    constant(derived ? derived.derive(x) : x, dtype);
  return new Value(defaultDType(x), { sample: x, isLiteral: true, as });
}

/** The typed values that decide a common dtype, or failing those the least untyped ones. */
function deciding(values: readonly Value[]): readonly Value[] {
  const typed = values.filter((value) => !value.untyped);
  const data = typed.filter((value) => !isFromScalars(value));
  // Like a scalar, `sqrt(2)` takes the dtype of the float that it meets.
  if (data.some(({ dtype }) => isInexact(dtype))) return data;
  if (typed.length > 0) return typed;
  const passed = values.filter((value) => !value.untyped?.isLiteral);
  return passed.length > 0 ? passed : values;
}

/** The dtype that an operation on `operands` runs in. */
export function commonDType(operands: readonly ValueLike[]): DType {
  const values = operands.map(toValue);
  const dtypes = deciding(values).map((value) => value.dtype);
  return values.reduce(
    (dtype, { untyped }) => (untyped ? dtypeBeside(untyped.sample, dtype) : dtype),
    promoteAll(trace().emitter.operation, dtypes),
  );
}

export const toDType = <D extends DType>(x: ValueLike, dtype: D): Value<D> =>
  toValue(x).astype(dtype);

/** The operands, each converted to their common dtype. */
export function unify(...operands: ValueLike[]): Value[] {
  const dtype = commonDType(operands);
  return operands.map((operand) => toDType(operand, dtype));
}

/** Converts to `dtype` only if promotion would. */
export function widenTo<D extends DType>(x: ValueLike, dtype: D): Value<D> {
  const value = toValue(x);
  const { operation } = trace().emitter;
  if (!value.untyped && promote(operation, value.dtype, dtype) !== dtype) {
    throw new DTypeError(`${operation}: cannot keep a ${value.dtype} in a ${dtype}. Use astype.`);
  }
  return value.astype(dtype);
}
