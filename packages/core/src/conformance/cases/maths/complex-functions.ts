// Every complex maths function beside its textbook definition, which fixed point can afford.
import * as library from "../../../index.js";
import type { Complex, DType, Value } from "../../../index.js";
import { HostArray, range } from "../../host-array.js";
import { roundTo } from "../../numbers.js";
import type { Random } from "../../random.js";
import * as real from "./fixed-point.js";
import { ONE, type Fixed } from "./fixed-point.js";
import { namesIn } from "./real-functions.js";

type Exact = readonly [re: Fixed, im: Fixed];

const UNIT: Exact = [ONE, 0n];

const add = ([a, b]: Exact, [c, d]: Exact): Exact => [a + c, b + d];
const neg = ([a, b]: Exact): Exact => [-a, -b];
const sub = (z: Exact, w: Exact): Exact => add(z, neg(w));
const half = ([a, b]: Exact): Exact => [a / 2n, b / 2n];
const timesI = ([a, b]: Exact): Exact => [-b, a];
const overI = ([a, b]: Exact): Exact => [b, -a];
const mul = ([a, b]: Exact, [c, d]: Exact): Exact => [(a * c - b * d) / ONE, (a * d + b * c) / ONE];

const div = ([a, b]: Exact, [c, d]: Exact): Exact => [
  real.div(a * c + b * d, c * c + d * d),
  real.div(b * c - a * d, c * c + d * d),
];

const exp = ([a, b]: Exact): Exact => mul([real.exp(a), 0n], [real.cos(b), real.sin(b)]);
const log = ([a, b]: Exact): Exact => [real.log((a * a + b * b) / ONE) / 2n, real.arctan2(b, a)];
const sqrt = (z: Exact): Exact => exp(half(log(z)));
const sinh = (z: Exact): Exact => half(sub(exp(z), exp(neg(z))));
const cosh = (z: Exact): Exact => half(add(exp(z), exp(neg(z))));
const tanh = (z: Exact): Exact => div(sinh(z), cosh(z));
const arcsinh = (z: Exact): Exact => log(add(z, sqrt(add(mul(z, z), UNIT))));
const arcsin = (z: Exact): Exact => overI(arcsinh(timesI(z)));
const arctanh = (z: Exact): Exact => half(sub(log(add(UNIT, z)), log(sub(UNIT, z))));

const DEFINITIONS = {
  exp,
  expm1: (z: Exact) => sub(exp(z), UNIT),
  log,
  log2: (z: Exact) => div(log(z), [real.log(2n * ONE), 0n]),
  log10: (z: Exact) => div(log(z), [real.log(10n * ONE), 0n]),
  log1p: (z: Exact) => log(add(z, UNIT)),
  sqrt,
  sin: (z: Exact) => overI(sinh(timesI(z))),
  cos: (z: Exact) => cosh(timesI(z)),
  tan: (z: Exact) => overI(tanh(timesI(z))),
  arcsin,
  arccos: (z: Exact) => sub([real.PI / 2n, 0n], arcsin(z)),
  arctan: (z: Exact) => overI(arctanh(timesI(z))),
  sinh,
  cosh,
  tanh,
  arcsinh,
  arccosh: (z: Exact) => log(add(z, mul(sqrt(add(z, UNIT)), sqrt(sub(z, UNIT))))),
  arctanh,
};

export type ComplexName = keyof typeof DEFINITIONS;

/** A zero becomes a speck of the same sign, which puts the point on its side of a cut. */
const exactPart = (x: number): Fixed => real.fixed(x === 0 ? Math.sign(1 / x) * 2 ** -150 : x);

const toExact = ({ re, im }: Complex): Exact => [exactPart(re), exactPart(im)];
const fromExact = ([re, im]: Exact): Complex => ({ re: real.rounded(re), im: real.rounded(im) });

export const COMPLEX_FUNCTIONS = namesIn(DEFINITIONS).map((name) => ({
  name,
  traced: (z: Value): Value => library[name](z),
  oracle: (z: Complex): Complex => fromExact(DEFINITIONS[name](toExact(z))),
}));

export const complexPower = (z: Complex, w: Complex): Complex =>
  fromExact(exp(mul(toExact(w), log(toExact(z)))));

/** Both sides of every cut, then `count` points, many of them near 0, ±1, ±i or the unit circle. */
export function pointsFor(random: Random, dtype: DType, count: number): HostArray<Complex> {
  const between = (low: number, high: number): number =>
    random.pick([-1, 1]) * 2 ** random.uniform(low, high);
  const polar = (r: number, angle: number): number[] => [r * Math.cos(angle), r * Math.sin(angle)];
  const regions = [
    () => [between(-40, 6), between(-40, 6)],
    () => [between(-3, 3), between(-3, 3)],
    () => [random.pick([-1, 1]) + between(-26, -1), between(-40, -1)],
    () => polar(1 + between(-26, -1), random.uniform(-4, 4)),
  ];
  const onAxis = [-3, -0.5, 0.5, 3].flatMap((x) => [0, -0].map((y) => [x, y]));
  const drawn = range(Math.ceil(count / 2)).map(() => random.pick(regions)());
  const points = [...onAxis, ...drawn]
    .map((parts) => parts.map((part) => roundTo(part, dtype)))
    .flatMap(([x, y]) => [
      { re: x, im: y },
      { re: y, im: x },
    ]);
  return HostArray.vector(dtype, points);
}
