import { range } from "../../layout/shape.js";
import { raw } from "../machine.js";
import { trace } from "../trace.js";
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

const hostErf = (x: number): number =>
  x < 1
    ? x + x * SERIES.reduceRight((sum, c) => sum * x * x + c)
    : 1 - scaledComplement(x) * Math.exp(-x * x);

/**
 * u / x - 1, where erf x = u - u² / 4. As erf nears 1 it hardly depends on u, so one polynomial
 * serves the whole range, even past where it is fitted.
 */
const ROOT = interpolant(
  (x) => (2 * hostErf(x)) / x / (1 + Math.sqrt(1 - hostErf(x))) - 1,
  [0, 3.45],
  14,
);

function erfFloat32(x: Value): Value {
  const a = x.abs();
  // Where fma may round its product, as in WGSL, that would be flushed to zero for the least arguments.
  const scale = trace().emitter.target.float64 ? 1 : 8;
  const scaled = opaque(a.mul(scale));
  const u = raw("mulAdd", x.dtype, scaled, polynomial(a, ROOT), scaled);
  const result = opaque(raw("mulAdd", x.dtype, u.mul(-0.25 / scale), u, u)).mul(1 / scale);
  // From here on, erf rounds to 1.
  return copySign(a.ge(3.92).select(1, result), x);
}

function erfFloat64(x: Value): Value {
  const a = x.abs();
  // The scaling keeps the product from losing digits, for the least arguments.
  const scaled = opaque(a.mul(2 ** 20));
  const near = opaque(scaled.add(opaque(scaled.mul(polynomial(a.mul(a), SERIES))))).mul(2 ** -20);
  // From 6 on, erf rounds to 1. The scaled complement is nearly a polynomial in (b - 3) / (b + 3).
  const b = a.min(6);
  const factor = interpolant((t) => scaledComplement((3 * (1 + t)) / (1 - t)), [-0.5, 1 / 3], 19);
  const complement = exp(b.mul(b).neg()).mul(polynomial(b.sub(3).div(b.add(3)), factor));
  return copySign(a.lt(1).select(near, complement.neg().add(1)), x);
}

/** Every backend runs these formulas: JavaScript has no erf, and OpenCL's may be 16 ULP out. */
export const erf = mathFunction("erf", { real: (x) => byPrecision(x, erfFloat32, erfFloat64)(x) });
