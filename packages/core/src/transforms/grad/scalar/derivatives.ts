// The derivative of each built-in step. They are made of built-in steps, so they have derivatives too.
import { toDType } from "../../../ir/coerce.js";
import { variable } from "../../../ir/control.js";
import { byPrecision, isNan, signBit } from "../../../ir/maths/bits.js";
import { digamma } from "../../../ir/maths/digamma.js";
import { exp } from "../../../ir/maths/exponential.js";
import { BERNOULLI } from "../../../ir/maths/gamma.js";
import { cosh, sinh } from "../../../ir/maths/hyperbolic.js";
import { log } from "../../../ir/maths/logarithm.js";
import { sigmoid } from "../../../ir/maths/logistic.js";
import { hypot, sqrt } from "../../../ir/maths/roots.js";
import { cos, sin } from "../../../ir/maths/trigonometric.js";
import { primitive, type Value, type ValueLike } from "../../../ir/value.js";
import { range } from "../../../layout/shape.js";
import { rint } from "../../../ops/elementwise/rounding.js";

/** The cotangent of each operand, from `g`, that of the result `y`. Undefined stands for 0. */
type Derivative = (g: Value, y: Value, ...operands: Value[]) => (Value | undefined)[];

/**
 * `g · x`, where a `g` of 0 hides even NaN. The product comes last, to fuse into a sum. The variable
 * keeps all that `x` is made of out of the choice, which compilers would turn into a branch.
 */
const scaled = /* @__PURE__ */ primitive("mul", (g, x) =>
  g.eq(0).select(0, variable(x).get()).mul(g),
);

/** From partial derivatives. The product is guarded, so a cotangent of 0 hides even one that is NaN. */
const slopes =
  (partials: (y: Value, ...operands: Value[]) => Value | Value[]): Derivative =>
  (g, ...values) =>
    [partials(...values)].flat().map((partial) => scaled(g, partial));

const flat: Derivative = () => [];

const like = (x: Value, number: ValueLike): Value => toDType(number, x.dtype);
const over = (number: number, x: Value): Value => like(x, number).div(x);
const square = (x: Value): Value => x.mul(x);
const oneMinus = (x: Value): Value => like(x, 1).sub(x);

/** 1 − x², which keeps its digits near ±1. */
const slack = (x: Value): Value => oneMinus(x).mul(x.add(1));

const signOf = (x: Value): Value => isNan(x).select(NaN, x.gt(0).astype(x.dtype).sub(x.lt(0)));

/** `x / length`, or 0 where the length is. */
export const direction = (x: Value, length: Value): Value => length.eq(0).select(0, x.div(length));

/** Equal operands share the cotangent, and a NaN takes it all, as it does the result. */
const extreme =
  (beats: "gt" | "lt"): Derivative =>
  (g, _, a, b) =>
    [
      [a, b],
      [b, a],
    ].map(([own, other]) =>
      own.eq(other).select(g.mul(0.5), own[beats](other).or(isNan(own)).select(g, 0)),
    );

/** What is left of a division is `a` less a whole number of `b`. */
const rest = /* @__PURE__ */ slopes((y, a, b) => [like(y, 1), rint(y.sub(a).div(b))]);

/** ψ′, by climbing to where its asymptotic series is exact enough, and by reflection below 0. */
function trigamma(x: Value): Value {
  const z = x.lt(0).select(oneMinus(x), x);
  const [steps, terms] = byPrecision(x, [6, 3], [12, 7]);
  const r = over(1, z.add(steps));
  const series = BERNOULLI.slice(0, terms).reduceRight(
    (sum, b) => sum.add(b).mul(square(r)),
    like(x, 0),
  );
  const right = range(steps).reduceRight(
    (sum, k) => sum.add(square(over(1, z.add(k)))),
    r.mul(series.add(r.mul(0.5)).add(1)),
  );
  const poles = square(over(Math.PI, sin(x.sub(rint(x)).mul(Math.PI))));
  return x.lt(0).select(poles.sub(right), right);
}

const bell = (x: Value): Value => exp(square(x).neg()).mul(2 / Math.sqrt(Math.PI));

const table = (): Record<string, Derivative> => ({
  same: (g) => [g],
  stopGradient: flat,
  whole: flat,
  floorDivide: flat,
  select: (g, _, test) => [undefined, test.select(g, 0), test.select(0, g)],
  neg: (g) => [g.neg()],
  add: (g) => [g, g],
  sub: (g) => [g, g.neg()],
  mul: (g, _, a, b) =>
    a.parts[0] === b.parts[0] ? [scaled(g.add(g), a)] : [scaled(g, b), scaled(g, a)],
  div: slopes((y, _, b) => [over(1, b), y.mul(over(1, b)).neg()]),
  // The inner guards make x⁰ flat in x, and 0ᵇ flat in b.
  pow: slopes((y, a, b) => [scaled(b, a.pow(b.sub(1))), scaled(y, log(a))]),
  abs: slopes((_, x) => signOf(x)),
  min: extreme("lt"),
  max: extreme("gt"),
  fmod: rest,
  remainder: rest,
  copysign: (g, y, x) => [scaled(g, signBit(y).select(signOf(x).neg(), signOf(x)))],
  softThreshold: (g, y, x, threshold) =>
    [g, scaled(g, signOf(x).neg())].map((own) => y.eq(0).and(threshold.ne(0)).select(0, own)),

  sqrt: slopes((y) => over(0.5, y)),
  length: slopes((y) => direction(like(y, 0.5), y)),
  geometricMean: slopes((y, a, b) => [a, b].map((x) => y.div(x).mul(0.5))),
  cbrt: slopes((y) => over(1 / 3, square(y))),
  hypot: slopes((y, a, b) => [direction(a, y), direction(b, y)]),

  exp: slopes((y) => y),
  exp2: slopes((y) => y.mul(Math.LN2)),
  expm1: slopes((_, x) => exp(x)),
  log: slopes((_, x) => over(1, x)),
  log2: slopes((_, x) => over(Math.LOG2E, x)),
  log10: slopes((_, x) => over(Math.LOG10E, x)),
  log1p: slopes((_, x) => over(1, x.add(1))),
  logaddexp: slopes((_, a, b) => [sigmoid(a.sub(b)), sigmoid(b.sub(a))]),
  sigmoid: slopes((y) => y.mul(oneMinus(y))),
  softplus: slopes((_, x) => sigmoid(x)),

  sin: slopes((_, x) => cos(x)),
  cos: slopes((_, x) => sin(x).neg()),
  tan: slopes((y) => square(y).add(1)),
  arcsin: slopes((_, x) => over(1, sqrt(slack(x)))),
  arccos: slopes((_, x) => over(-1, sqrt(slack(x)))),
  arctan: slopes((_, x) => over(1, square(x).add(1))),
  arctan2: slopes((_, y, x) => [x, y.neg()].map((side) => side.div(hypot(x, y)).div(hypot(x, y)))),
  sinh: slopes((_, x) => cosh(x)),
  cosh: slopes((_, x) => sinh(x)),
  tanh: slopes(slack),
  arcsinh: slopes((_, x) => over(1, hypot(x, 1))),
  arccosh: slopes((_, x) => over(1, sqrt(x.sub(1)).mul(sqrt(x.add(1))))),
  arctanh: slopes((_, x) => over(1, slack(x))),

  erf: slopes((_, x) => bell(x)),
  erfc: slopes((_, x) => bell(x).neg()),
  erfinv: slopes((y) => over(1, bell(y))),
  gamma: slopes((y, x) => y.mul(digamma(x))),
  lgamma: slopes((_, x) => digamma(x)),
  digamma: slopes((_, x) => trigamma(x)),
});

let derivatives: Record<string, Derivative | undefined> | undefined;

export const derivativeOf = (name: string): Derivative | undefined =>
  (derivatives ??= table())[name];
