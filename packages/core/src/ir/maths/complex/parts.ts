import { join, split } from "../../machine.js";
import type { Value } from "../../value.js";

export type Parts = [re: Value, im: Value];

/** A complex function of x + iy. */
export type ComplexFormula = (x: Value, y: Value) => Parts;

export function applyTo(z: Value, formula: ComplexFormula): Value {
  const [x, y] = split(z);
  return join(z.dtype, formula(x, y));
}

/** -i · f(iz), which turns a hyperbolic function into its circular kin, and back if it is odd. */
export const rotated =
  (formula: ComplexFormula): ComplexFormula =>
  (x, y) => {
    const [re, im] = formula(y.neg(), x);
    return [im, re.neg()];
  };
