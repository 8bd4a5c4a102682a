import { applyTo, type ComplexFormula } from "../../ir/maths/complex/parts.js";
import { mathFunction, type MathFunction } from "../../ir/maths/function.js";
import { unary, type Unary } from "../elementwise/signatures.js";

/** A real function of arrays, and its continuation to complex ones. */
export const analytic = (
  name: string,
  real: MathFunction,
  formula: ComplexFormula,
): Unary<"inexact"> =>
  unary(name, mathFunction(name, { real, complex: (z) => applyTo(z, formula) }));
