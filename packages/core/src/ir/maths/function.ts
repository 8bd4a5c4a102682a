import { isComplex, type DType } from "../../dtype/dtypes.js";
import { inexactOf, workingOf } from "../../dtype/promotion.js";
import { DTypeError, UnsupportedError } from "../../errors.js";
import { commonDType, toDType } from "../coerce.js";
import { isNative, raw } from "../machine.js";
import type { MathOperator } from "../nodes.js";
import { pure } from "../pure.js";
import { trace } from "../trace.js";
import { primitive, type Value, type ValueLike } from "../value.js";

type Formula = (...operands: Value[]) => Value;

/** A maths function of traced values. Integers give float32. */
export type MathFunction = (...operands: ValueLike[]) => Value;

/** How a function is computed. Each formula gets operands of one dtype, never float16. */
export interface Formulas {
  readonly real: Formula;
  readonly complex?: Formula;
}

export function checkReal(name: string, dtype: DType): void {
  if (!isComplex(dtype)) return;
  throw new DTypeError(
    `${trace().emitter.operation}: ${name} is not defined for ${dtype}. Pass real values.`,
  );
}

/** Promotes the operands, computes in their working dtype, and rounds once. */
export function mathFunction(name: string, { real, complex }: Formulas): MathFunction {
  const either: Formula = (...values) =>
    (complex && isComplex(values[0].dtype) ? complex : real)(...values);
  const formula = primitive(name, pure(name, either));
  return (...operands) => {
    const dtype = inexactOf(commonDType(operands));
    if (!complex) checkReal(name, dtype);
    const values = operands.map((operand) => toDType(operand, dtype).astype(workingOf(dtype)));
    return formula(...values).astype(dtype);
  };
}

/** The backend's own function where it has one, else a formula for float32, or the one that its target names for float64. */
export const nativeOr =
  (operator: MathOperator, float32: Formula): Formula =>
  (...operands) => {
    const [{ dtype }] = operands;
    const { operation, target } = trace().emitter;
    if (isNative(operator, dtype) && (target.float64 || dtype === "float32"))
      return raw(operator, dtype, ...operands);
    if (dtype === "float32") return float32(...operands);
    const formulaFor = target.float64Formulas as ((own: MathOperator) => Formula) | undefined;
    if (formulaFor) return formulaFor(operator)(...operands);
    throw new UnsupportedError(
      `${operation}: this backend has no ${operator} for ${dtype}. Use float32.`,
    );
  };
