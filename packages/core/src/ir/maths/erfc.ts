// The complement of the error function, and its inverse. Every backend runs these formulas.
import { range } from "../../layout/shape.js";
import { constant } from "../machine.js";
import type { Value } from "../value.js";
import { byPrecision, copySign, isNan, opaque, polynomial } from "./bits.js";
import { interpolant } from "./coefficients.js";
import { erf } from "./erf.js";
import { exp, expExtended } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction } from "./function.js";
import { log } from "./logarithm.js";
import { sqrt } from "./roots.js";

const LOG_ROOT_PI = 0.5723649429247001;

/** The r in erfc x = e^(-x²) / (√π · (x + r)), for x > 0, by Laplace's continued fraction. */
const remainderAt = (x: number): number =>
  0.5 / range(Math.ceil(20 + 300 / x ** 2)).reduceRight((tail, k) => x + (k + 2) / 2 / tail, x);

/** Below this, erf is less than a half, so that 1 - erf loses nothing. */
const TAIL_FROM = 0.47;

/** erfc, from `TAIL_FROM` on. The error of the polynomial is damped, as r is the lesser part of x + r. */
function tail(x: Value): Value {
  // Past this, the result has underflowed.
  const end = byPrecision(x, 10.5, 27.5);
  const a = x.min(end);
  // (x + 3) · r is nearly a polynomial in t = (x - 3) / (x + 3).
  const fit = interpolant(
    (t) => (6 / (1 - t)) * remainderAt((3 * (1 + t)) / (1 - t)),
    [(TAIL_FROM - 3) / (TAIL_FROM + 3), (end - 3) / (end + 3)],
    byPrecision(x, 10, 25),
  );
  const shifted = opaque(a.add(3));
  const r = polynomial(opaque(a.sub(3)).div(shifted), fit).div(shifted);
  const { high, low } = Extended.sum(a, opaque(r));
  // What the divisor lost in rounding goes into the exponent.
  const exponent = Extended.product(a, a)
    .add(Extended.constant(LOG_ROOT_PI, x.dtype, 5.132975581353913e-18))
    .add(new Extended(opaque(low.div(high))));
  return expExtended(exponent.neg()).div(high);
}

export const erfc = /* @__PURE__ */ mathFunction("erfc", {
  real(x) {
    const far = opaque(tail(x.abs()));
    const result = x.lt(0).select(constant(2, x.dtype).sub(far), far);
    return x
      .abs()
      .ge(TAIL_FROM)
      .select(result, opaque(erf(x)).neg().add(1));
  },
});

/** erfinv(x) / x, where w = -ln(1 - x²), by Newton's method on ln erfc. */
function ratioAt(w: number): number {
  const x = Math.sqrt(-Math.expm1(-w));
  const step = (y: number): number => {
    const divisor = y + remainderAt(y);
    const excess = w + Math.log1p(x) - y * y - LOG_ROOT_PI - Math.log(divisor);
    return y + excess / (2 * divisor);
  };
  return range(6).reduce(step, Math.sqrt(w)) / x;
}

/** Giles's form: x times a polynomial in w, or further out in √w. For float64 it is only a start. */
function estimate(a: Value): Value {
  const w = log(opaque(a.neg().add(1)).mul(opaque(a.add(1)))).neg();
  const count = byPrecision(a, 10, 15);
  const near = interpolant(ratioAt, [0, 4], count);
  // No float below 1 takes √w further.
  const far = interpolant((t) => ratioAt((t + 3) ** 2), [-1, byPrecision(a, 1, 3.01)], count + 2);
  const ratio = w.lt(4).select(polynomial(w, near), polynomial(opaque(sqrt(w).sub(3)), far));
  return a.mul(opaque(ratio));
}

/** A step of Newton's method toward erf y = a, by whichever of erf and erfc has the digits. */
function refine(y: Value, a: Value): Value {
  const shortfall = a.lt(0.7).select(a.sub(erf(y)), tail(y).add(a.sub(1)));
  return y.add(shortfall.mul(exp(y.mul(y).add(LOG_ROOT_PI - Math.LN2))));
}

export const erfinv = /* @__PURE__ */ mathFunction("erfinv", {
  real(x) {
    const a = x.abs();
    const size = x.dtype === "float64" ? refine(estimate(a), a) : estimate(a);
    return isNan(x)
      .or(a.gt(1))
      .select(NaN, copySign(a.eq(1).select(Infinity, size), x));
  },
});
