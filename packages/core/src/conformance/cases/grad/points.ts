// Gradients at the points where differences say nothing: ties, kinks, zeros and NaN.
import * as g from "../../../index.js";
import type { Case, Tier } from "../../case.js";
import { HostArray } from "../../host-array.js";
import { type Floats } from "./samples.js";

type Point = readonly [
  label: string,
  fn: (x: Floats) => g.GpuArray,
  at: number[],
  expected: number[],
];

const pointCase = (name: string, tier: Tier, points: readonly Point[]): Case => ({
  name: `grad: ${name}`,
  tier,
  async run(t) {
    for (const [label, fn, at, expected] of points) {
      using gradient = g.grad((x: Floats) => fn(x).sum())(t.device.array(at));
      await t.expect(gradient, HostArray.vector("float32", expected), { label, absolute: 1e-6 });
    }
  },
});

const second = (fn: (x: Floats) => g.GpuArray): typeof fn => g.grad((x: Floats) => fn(x).sum());
const rows = (x: Floats): Floats => x.reshape([2, -1]);

/** The first row, which has a NaN, is not picked. */
const secondRow = (y: g.GpuArray): g.GpuArray => g.where(y.device.array([[false], [true]]), y, 0);

const leastZero = g.reduction({ identity: 0, combine: (a, b) => a.max(b) });

const whole = (x: Floats, dtype: g.DType, values: number[]): g.GpuArray =>
  x.device.array(values, { dtype });

const ROWS = { axis: 1, keepdims: true };

export const pointCases: Case[] = [
  pointCase("kinks, ties and branches not taken", "quick", [
    ["norm", (x) => g.norm(x), [0, 0, 0], [0, 0, 0]],
    ["max", (x) => x.max(), [5, 5, 1], [0.5, 0.5, 0]],
    ["where", (x) => g.where(x.gt(0), g.sqrt(x), 0), [-1, 0, 4], [0, 0, 0.25]],
    ["sin² twice", second((x) => g.square(g.sin(x))), [0], [2]],
  ]),

  pointCase("equal extremes share alike", "full", [
    [
      "min",
      (x) => rows(x).min({ axis: 1 }),
      [1, 1, 1, 1, 2, 0, 0, 3],
      [0.25, 0.25, 0.25, 0.25, 0, 0.5, 0.5, 0],
    ],
    ["maximum", (x) => g.maximum(x, 0), [-1, 0, 2], [0, 0.5, 1]],
    ["maximum of one array", (x) => g.maximum(x, x), [3], [1]],
    ["a NaN", (x) => x.max(), [1, NaN, 2], [0, 1, 0]],
    ["nanmax", (x) => g.nanmax(x), [2, NaN, 2], [0.5, 0, 0.5]],
    [
      "maximumAt",
      (x) => g.maximumAt(x.slice(":1").copy(), [0, 0, 0], x.slice("1:")),
      [4, 4, 1, 4],
      [1 / 3, 1 / 3, 0, 1 / 3],
    ],
  ]),

  pointCase("lengths are flat at 0", "full", [
    ["abs", (x) => x.abs(), [0, -0, -2], [0, 0, -1]],
    ["hypot", (x) => g.hypot(x, g.flip(x)), [0, 0], [0, 0]],
    ["3-norm", (x) => g.norm(x, { ord: 3 }), [0, 0], [0, 0]],
    ["std", (x) => g.std(x), [2, 2], [0, 0]],
    ["cdist", (x) => g.cdist(rows(x), rows(x)), [0, 0, 3, 4], [-1.2, -1.6, 1.2, 1.6]],
    ["a norm whose squares overflow", (x) => g.norm(x), [3e30, 4e30], [0.6, 0.8]],
    ["and underflow", (x) => g.norm(x), [3e-30, 4e-30], [0.6, 0.8]],
  ]),

  pointCase("zeros in products and powers", "full", [
    ["one zero", (x) => g.prod(x), [2, 0, 3], [0, 6, 0]],
    ["two zeros", (x) => g.prod(x), [0, 0, 3], [0, 0, 0]],
    ["two zeros, twice", second((x) => g.prod(x)), [0, 0, 3], [3, 3, 0]],
    ["cumprod", (x) => g.cumprod(x), [2, 0, 3], [1, 8, 0]],
    ["x⁰", (x) => x.pow(0), [0], [0]],
    ["0ˣ", (x) => g.power(0, x), [2], [0]],
    ["x², twice", second((x) => x.pow(2)), [0, -1], [2, 2]],
    ["a residual of 0, twice", second((x) => g.square(g.exp(x).sub(1))), [0], [2]],
    [
      "alpha",
      (x) => g.blas.axpy(x.slice("1:"), { alpha: x.slice(0), out: x.slice("1:").copy() }),
      [0, 2, 3],
      [5, 1, 1],
    ],
  ]),

  pointCase("a cotangent of 0 hides NaN", "full", [
    ["a product", (x) => secondRow(rows(x).mul(rows(x))), [NaN, Infinity, 1, 2], [0, 0, 2, 4]],
    [
      "softmax",
      (x) => secondRow(g.softmax(rows(x), { axis: 1 }).slice(":", ":1")),
      [NaN, 0, 0, 0],
      [0, 0, 0.25, -0.25],
    ],
    [
      "logsumexp",
      (x) => secondRow(g.logsumexp(rows(x), ROWS)),
      [-Infinity, -Infinity, 0, -Infinity],
      [0, 0, 1, 0],
    ],
    ["variance", (x) => secondRow(g.variance(rows(x), ROWS)), [NaN, 0, 1, 3], [0, 0, -1, 1]],
    ["norm", (x) => secondRow(g.norm(rows(x), ROWS)), [NaN, 0, 3, 4], [0, 0, 0.6, 0.8]],
    ["prod", (x) => secondRow(g.prod(rows(x), ROWS)), [NaN, 1, 3, 4], [0, 0, 4, 3]],
    ["log, twice", second((x) => g.where(x.gt(0), g.log(x), 0)), [0, -1, 2], [0, 0, -0.25]],
  ]),

  pointCase("integer samples neither wrap nor round", "full", [
    [
      "heights",
      (x) => g.interp(x, whole(x, "int8", [0, 1]), whole(x, "uint8", [9, 5])),
      [0.5],
      [-4],
    ],
    [
      "knots",
      (x) => g.interp(whole(x, "int32", [17e8 + 1]), whole(x, "int32", [17e8, 17e8 + 4]), x),
      [0, 0],
      [0.75, 0.25],
    ],
    [
      "coordinates",
      (x) =>
        g.gradient(x, { axis: 0, spacing: whole(x, "uint32", [0, 1, 3]), edgeOrder: 2 }).slice(0),
      [1, 2, 3],
      [-4 / 3, 1.5, -1 / 6],
    ],
  ]),

  pointCase("rules of one's own", "full", [
    [
      "a forward function that differentiates",
      g.customVjp(second((x) => x.mul(x)) as (x: Floats) => Floats, (own) => [own.mul(5)]),
      [1, 2],
      [5, 5],
    ],
    [
      "keys with dots",
      (x) =>
        g.customVjp(
          (own: Record<"w" | "w.b", Floats>) => own["w.b"].mul(3),
          (own) => [{ w: null, "w.b": own.mul(3) }],
        )({ w: x, "w.b": x }),
      [1],
      [3],
    ],
  ]),

  pointCase("constants", "full", [
    ["stopGradient", (x) => x.mul(g.stopGradient(x)), [2, 3], [2, 3]],
    [
      "in a kernel",
      (x) => g.elementwise((a) => a.mul(g.stopGradient(a.mul(a))))(x),
      [2, 3],
      [4, 9],
    ],
    ["an index", (x) => g.take(x, g.argmax(x)).mul(g.argmax(x)), [1, 2, 5], [0, 0, 2]],
    ["a result that ignores it", (x) => x.device.ones(2), [1], [0]],
    ["round, with no digits to lose", (x) => g.round(x, { decimals: 6 }), [1.5, 100], [0, 0]],
    ["an identity that wins", (x) => leastZero(x), [-1, -2], [0, 0]],
    ["no elements", (x) => x.slice(":0"), [1], [0]],
  ]),

  {
    ...pointCase("sums of float32 in float64", "full", [
      ["dsdot", (x) => g.blas.dsdot(x, g.flip(x)), [2, 3], [6, 4]],
      ["sdsdot", (x) => g.blas.sdsdot(x, x, { sb: x.slice(0) }), [2, 3], [5, 6]],
      ["astype", (x) => g.square(x.astype("float64")).astype("float16"), [2, 3], [4, 6]],
    ]),
    needs: { dtypes: ["float64"] },
  },
];
