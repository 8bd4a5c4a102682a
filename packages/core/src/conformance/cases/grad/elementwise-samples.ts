import * as g from "../../../index.js";
import { of, type Floats, type Sample, type Samples } from "./samples.js";

type Unary = (x: Floats) => Floats;

/** Each of some functions, where `domain` moves the elements to. */
const each = (domain: Unary, functions: Record<string, Unary>): Samples =>
  Object.fromEntries(
    Object.entries(functions).map(([name, fn]) => [name, [of("5", (x) => fn(domain(x)))]]),
  );

const pairs = (fn: (a: Floats, b: Floats) => Floats): Sample[] => [of("2x3 3", fn)];

const { abs, arcsinh, arctan, cbrt, conj, cos, cosh, erf, erfc, exp, exp2, expm1, negative } = g;
const { positive, real, sigmoid, sin, sinh, softplus, square, tanh } = g;
const { arccos, arccosh, arcsin, arctanh, erfinv, tan, log, log10, log1p, log2, reciprocal, sqrt } =
  g;

/** Between two poles on each side of 0. */
const offPoles = (fn: Unary): Sample[] => [
  of("4", (x) => [fn(x.add(2.2)), fn(x.mul(0.3).sub(1.5))]),
];

export const ELEMENTWISE: Samples = {
  ...each((x) => x.mul(2), { abs, arcsinh, arctan, conj, cos, cosh, erf, erfc, exp, exp2, expm1 }),
  ...each((x) => x.mul(2), {
    negative,
    positive,
    real,
    sigmoid,
    sin,
    sinh,
    softplus,
    square,
    tanh,
  }),
  ...each((x) => x.mul(0.8), { arccos, arcsin, arctanh, erfinv, tan }),
  ...each((x) => x.add(2.2), { arccosh, log, log10, log1p, log2, reciprocal, sqrt }),
  ...each((x) => x.sub(1.5), { cbrt }),
  gamma: offPoles(g.gamma),
  lgamma: offPoles(g.lgamma),
  digamma: offPoles(g.digamma),
  add: pairs(g.add),
  subtract: pairs(g.subtract),
  multiply: [...pairs(g.multiply), of("3", (x) => x.mul(x).mul(3))],
  divide: pairs((a, b) => g.divide(a, b.add(2))),
  power: [...pairs((a, b) => g.power(a.add(2), b)), of("4", (x) => [x.pow(2), x.pow(3), x.pow(0)])],
  maximum: pairs(g.maximum),
  minimum: pairs(g.minimum),
  hypot: pairs((a, b) => g.hypot(a.sub(1.5), b)),
  arctan2: pairs((a, b) => g.arctan2(a.add(1.5), b)),
  logaddexp: pairs(g.logaddexp),
  copysign: pairs(g.copysign),
  fmod: pairs((a, b) => g.fmod(a.mul(5), b.add(2))),
  remainder: pairs((a, b) => g.remainder(a.mul(5), b.add(2))),
  softThreshold: pairs((a, b) => g.softThreshold(a, b.abs().mul(0.3))),
  where: pairs((a, b) => g.where(a.gt(b), a.mul(b), b)),
  clip: [of("3x3 3 -", (x, low, high) => g.clip(x, low.sub(0.5), high.add(0.5)))],
  nanToNum: [of("6", (x) => g.nanToNum(g.where(x.gt(0.5), NaN, x)))],
  elementwise: [
    of("2x3 3", (a, b) =>
      g.elementwise((x, y, k) => [
        g.exp(x.mul(k)).div(y.add(2)),
        x.gt(y).select(x, y.mul(x)),
        x.lt(0),
      ])(a, b, 0.5),
    ),
  ],
};

/** Their gradients are 0, and they must not hide that of what they are multiplied by. */
export const FLAT: Samples = {
  ...Object.fromEntries(
    (["angle", "ceil", "floor", "imag", "rint", "sign", "trunc"] as const).map((name) => [
      name,
      [of("5", (x) => x.mul((g[name] as Unary)(x.mul(3)).add(4)))],
    ]),
  ),
  round: [of("5", (x) => x.mul(g.round(x, { decimals: 1 })))],
  floorDivide: pairs((a, b) => a.mul(g.floorDivide(a.mul(5), b.add(2)))),
};
