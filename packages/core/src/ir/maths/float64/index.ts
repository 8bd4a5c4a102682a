// The maths operators in float64, for a target that has none of its own. Such a target names this
// table, so that no other bundle holds it.
import { constant, raw } from "../../machine.js";
import type { Float64Formulas, MathOperator } from "../../nodes.js";
import { repeat, variable, when } from "../../control.js";
import { range } from "../../../layout/shape.js";
import type { Value } from "../../value.js";
import { angleOf, otherLeg } from "../angles.js";
import {
  copySign,
  isFinite,
  isInfinite,
  isNan,
  opaque,
  polynomial,
  scaleByPowerOfTwo,
} from "../bits.js";
import { expExtended, ln2, ln2Parts, SERIES as EXPONENTIAL, wideExpm1 } from "../exponential.js";
import { Extended } from "../extended.js";
import { arccoshOf, arcsinhOf, arctanhOf, coshOf, sinhOf } from "../hyperbolic.js";
import { inDomain, logExtended, logPlus } from "../logarithm.js";
import { powerOf } from "../power.js";
import { sqrt } from "../roots.js";
import { cosine, sine } from "./trigonometric.js";

type Formula = (...operands: Value[]) => Value;

const double = (x: number): Value => constant(x, "float64");

/** `result`, or `x` itself where a function x + O(x²) rounds to that. It keeps the sign of zero. */
const unlessTiny = (x: Value, result: Value): Value =>
  x
    .abs()
    .ge(2 ** -54)
    .select(result, x);

/** An odd function with slope 1 at zero, from its formula for positive arguments. */
const odd =
  (positive: Formula): Formula =>
  (x) =>
    unlessTiny(x, copySign(positive(x.abs()), x));

function exp(x: Value): Value {
  const clamped = x.gt(-750).select(x.lt(750).select(x, 750), -750);
  const n = raw("rint", x.dtype, clamped.mul(Math.LOG2E));
  const [high, low] = ln2Parts(x);
  const r = opaque(clamped.sub(n.mul(high))).sub(n.mul(low));
  const near = polynomial(r, [1, 1, ...EXPONENTIAL.slice(0, 12)]);
  return isNan(x).select(x, scaleByPowerOfTwo(near, raw("cast", "int32", n)));
}

/** Each factor comes with what a float64 leaves of it. */
const scaledLog =
  (factor: number, excess: number): Formula =>
  (x) =>
    inDomain(x, logExtended(x).mul(Extended.constant(factor, x.dtype, excess)).high);

function log1p(x: Value): Value {
  const { high, low } = Extended.sum(double(1), x);
  return unlessTiny(x, logPlus(high, low.div(high)));
}

function cbrt(x: Value): Value {
  const root = expExtended(
    logExtended(x.abs()).mul(Extended.constant(1 / 3, x.dtype, 2 ** -54 / 3)),
  );
  return isFinite(x).and(x.ne(0)).select(copySign(root, x), x);
}

function hypot(a: Value, b: Value): Value {
  const largest = a.abs().max(b.abs());
  const pick = (ifLarge: number): Value =>
    largest.gt(2 ** 450).select(ifLarge, largest.lt(2 ** -450).select(1 / ifLarge, double(1)));
  const [x, y] = [a, b].map((side) => opaque(side.mul(pick(2 ** -600))));
  const root = opaque(sqrt(x.mul(x).add(y.mul(y)))).mul(pick(2 ** 600));
  return isInfinite(a).or(isInfinite(b)).select(Infinity, root);
}

/** Long division, a bit at a time. Each subtraction is exact. */
function fmod(a: Value, b: Value): Value {
  const isDefined = isFinite(a).and(b.abs().gt(0));
  const [dividend, divisor] = [a, b].map((x) => isDefined.select(x.abs(), 1));
  const [rest, step] = [variable(dividend, "rest"), variable(divisor, "step")];
  repeat((exit) => {
    when(step.get().mul(2).gt(dividend), exit);
    step.set(step.get().mul(2));
  });
  repeat((exit) => {
    const [left, by] = [rest.get(), step.get()];
    rest.set(left.ge(by).select(left.sub(by), left));
    when(by.le(divisor), exit);
    step.set(by.mul(0.5));
  });
  return isDefined.select(copySign(rest.get(), a), NaN);
}

/** (arctan t − t) / t³ for |t| ≤ ½, in powers of t². */
const ARCTANGENT = /* @__PURE__ */ range(24).map((k) => (-1) ** (k + 1) / (2 * k + 3));

/** π/2 − Math.PI/2. */
const RIGHT_ANGLE_EXCESS = 6.123233995736766e-17;

/** The arctangent of `q`, from 0 to 1. Above ½ it is measured from π/4. */
function arctanToOne(q: Value): Value {
  const isHigh = q.gt(0.5);
  const t = isHigh.select(q.sub(1).div(q.add(1)), q);
  const tail = t.mul(t.mul(t)).mul(polynomial(t.mul(t), ARCTANGENT));
  const [high, low] = [Math.PI / 4, RIGHT_ANGLE_EXCESS / 2].map((part) =>
    isHigh.select(double(part), 0),
  );
  return opaque(high.add(opaque(t.add(opaque(tail.add(low))))));
}

const atan2: Formula = (y, x) => angleOf(y, x, arctanToOne, RIGHT_ANGLE_EXCESS);

function tanh(a: Value): Value {
  const grown = wideExpm1(a.min(20).mul(2));
  return grown.div(grown.add(2));
}

const formulas = (): Record<MathOperator, Formula> => ({
  exp,
  exp2: (x) => expExtended(ln2(x.dtype).mul(new Extended(x.max(-1100).min(1100)))),
  expm1: (x) => unlessTiny(x, wideExpm1(x)),
  log: (x) => logPlus(x),
  log2: scaledLog(Math.LOG2E, 2.0355273740931033e-17),
  log10: scaledLog(Math.LOG10E, 1.098319650216765e-17),
  log1p,
  pow: powerOf,
  cbrt,
  hypot,
  fmod,
  sin: (x) => unlessTiny(x, sine(x)),
  cos: cosine,
  tan: (x) => unlessTiny(x, sine(x).div(cosine(x))),
  asin: (x) => unlessTiny(x, atan2(x, otherLeg(x))),
  acos: (x) => atan2(otherLeg(x), x),
  atan: (x) => unlessTiny(x, atan2(x, double(1))),
  atan2,
  sinh: odd(sinhOf),
  cosh: coshOf,
  tanh: odd(tanh),
  asinh: odd(arcsinhOf),
  acosh: arccoshOf,
  atanh: odd(arctanhOf),
});

/** For `Target.float64Formulas`. Each is within 4 ULP for all arguments. */
export const float64Formulas = ((operator: MathOperator): Formula =>
  formulas()[operator]) as unknown as Float64Formulas;
