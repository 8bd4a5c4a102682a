import { range } from "../../layout/shape.js";
import type { Value } from "../value.js";
import { byPrecision, copySign, opaque, polynomial } from "./bits.js";
import { factorial, interpolant } from "./coefficients.js";
import { exp } from "./exponential.js";
import { mathFunction } from "./function.js";

/** erf(x) / x - 1, in powers of x². The first term is 2/√π - 1, rounded only once. */
const SERIES = range(19).map((k) =>
  k === 0
    ? 0.1283791670955126
    : (2 * (-1) ** k) / (Math.sqrt(Math.PI) * factorial(k) * (2 * k + 1)),
);

/** (1 - erf x) · e^(x²) for x ≥ 1, by Laplace's continued fraction. */
const scaledComplement = (x: number): number =>
  1 / (Math.sqrt(Math.PI) * range(400).reduceRight((tail, k) => x + (k + 1) / 2 / tail, x));

/** 1 - erf a for a ≥ 1, whose slowly varying factor is nearly a polynomial in (a - 3) / (a + 3). */
function complement(a: Value): Value {
  // From here on, erf rounds to 1.
  const limit = byPrecision(a, 4, 6);
  const coefficients = interpolant(
    (t) => scaledComplement((3 * (1 + t)) / (1 - t)),
    [-0.5, (limit - 3) / (limit + 3)],
    byPrecision(a, 8, 19),
  );
  const x = a.min(limit);
  return exp(x.mul(x).neg()).mul(polynomial(x.sub(3).div(x.add(3)), coefficients));
}

/** Every backend runs this formula: JavaScript has no erf, and OpenCL's may be 16 ULP out. */
export const erf = mathFunction("erf", {
  real(x) {
    const a = x.abs();
    const series = polynomial(a.mul(a), SERIES.slice(0, byPrecision(x, 11, 19)));
    // The scaling keeps the product from being flushed to zero, for the least arguments.
    const scaled = opaque(a.mul(2 ** 20));
    const near = opaque(scaled.add(opaque(scaled.mul(series)))).mul(2 ** -20);
    return copySign(a.lt(1).select(near, complement(a).neg().add(1)), x);
  },
});
