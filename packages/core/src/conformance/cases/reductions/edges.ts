// Extreme values, empty axes and bad arguments.
import {
  all,
  any,
  ArgumentError,
  countNonzero,
  DTypeError,
  logsumexp,
  maxAndArgmax,
  norm,
  prod,
  ShapeError,
  softmax,
  std,
  variance,
  type GpuArray,
  type ReduceOptions,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";

const float32 = (...values: number[]): HostArray => HostArray.vector("float32", values);

export const edgeCases: Case[] = [
  ...forDTypes(["float32", "float64"], ["float32"], (dtype) => ({
    name: "reductions: the Euclidean norm neither overflows nor underflows",
    async run(t) {
      const most = dtype === "float32" ? 124 : 1020;
      const rows = range(2 * most).flatMap((i) => [
        [3, -4, 0, 12].map((x) => x * 2 ** (i - most)),
        [1, 2 ** (i - most), 1, 1],
      ]);
      rows.push([0, 0, 0, 0], [1, -Infinity, 1e-30, 1], [1e30, NaN, 1, 1], [1e-30, NaN, 0, 0]);
      const host = new HostArray(dtype, [rows.length, 4], rows.flat());
      const expected = HostArray.vector(
        dtype,
        rows.map((row) => Math.hypot(...row)),
      );
      await t.expect(norm(t.array(host), { axis: 1 }), expected, { ulps: 3 });
    },
  })),
  {
    name: "reductions: norms of any order stay in range",
    tier: "full",
    async run(t) {
      const x = t.device.array([
        [1e30, -1e30],
        [1e-30, 1e-30],
        [0, 0],
        [0, 5],
        [Infinity, 5],
        [NaN, 0],
      ]);
      const root = 2 ** (1 / 8);
      await t.expect(
        norm(x, { axis: 1, ord: 8 }),
        float32(1e30 * root, 1e-30 * root, 0, 5, Infinity, NaN),
        { ulps: 4 },
      );
      await t.expect(
        norm(x, { axis: 1, ord: -8 }),
        float32(1e30 / root, 1e-30 / root, 0, 0, 5, NaN),
        { ulps: 4 },
      );
      const { compiles } = t.device.stats();
      t.equal(norm(x, { axis: 1, ord: 2.5, keepdims: true }).shape, [6, 1], "shape");
      t.equal(t.device.stats().compiles, compiles, "programs after a new order");
    },
  },
  {
    name: "reductions: variance loses nothing to a large mean",
    async run(t) {
      const x = t.device.array([
        [4, 7, 13, 16].map((offset) => 2 ** 23 + offset),
        [3e38, 3e38, 3e38, 3e38],
        [1, Infinity, 2, 3],
        [NaN, 1, 2, 3],
      ]);
      await t.expect(variance(x, { axis: 1 }), float32(22.5, 0, NaN, NaN), { ulps: 2 });
      await t.expect(variance(x, { axis: 1, ddof: 1 }), float32(30, 0, NaN, NaN), { ulps: 2 });
      await t.holds(variance(x, { axis: 1, ddof: 5 }), [Infinity, NaN, NaN, NaN]);
    },
  },
  {
    name: "reductions: integers and float16 are not rounded before their spread is taken",
    tier: "full",
    async run(t) {
      await t.holds(std(t.device.array([2 ** 31 - 1, 2 ** 31 - 5], { dtype: "int32" })), 2);
      await t.holds(std(t.device.array([2n ** 62n + 1n, 2n ** 62n + 7n])), 3);
      await t.holds(std(t.device.array([-60_000, 60_000], { dtype: "float16" })), 60_000);
    },
  },
  {
    name: "reductions: logsumexp and softmax of huge and infinite elements",
    async run(t) {
      const x = t.device.array([
        [1000, 1000],
        [-1000, -Infinity],
        [0, -20],
        [-Infinity, -Infinity],
        [Infinity, Infinity],
        [1, Infinity],
        [NaN, Infinity],
      ]);
      const small = Math.exp(-20);
      await t.expect(
        logsumexp(x, { axis: 1 }),
        float32(1000 + Math.LN2, -1000, Math.log1p(small), -Infinity, Infinity, Infinity, NaN),
        { ulps: 4 },
      );
      const shares = [
        0.5,
        0.5,
        1,
        0,
        1 / (1 + small),
        small / (1 + small),
        ...range(8).map(() => NaN),
      ];
      await t.expect(softmax(x, { axis: 1 }), new HostArray("float32", [7, 2], shares), {
        ulps: 4,
      });
    },
  },
  {
    name: "reductions: NaN is true and the greatest, and -0 is false",
    async run(t) {
      const x = t.device.array([
        [1, NaN, NaN],
        [-0, 0, 0],
        [0, 2, 2],
      ]);
      await t.holds(all(x, { axis: 1 }), [true, false, false]);
      await t.holds(countNonzero(x, { axis: 1, dtype: "int64" }), [3n, 0n, 2n]);
      using best = maxAndArgmax(x, { axis: -1, keepdims: true });
      await t.holds(best.values, [[NaN], [-0], [2]]);
      await t.holds(best.indices, [[1], [0], [1]]);
    },
  },
  {
    name: "reductions: no elements give each reduction's identity",
    tier: "full",
    async run(t) {
      const x = t.device.empty([1, 0]);
      const answers: [(x: GpuArray, options: ReduceOptions) => GpuArray, unknown][] = [
        [prod, 1],
        [all, true],
        [any, false],
        [countNonzero, 0],
        [variance, NaN],
        [norm, 0],
        [logsumexp, -Infinity],
      ];
      for (const [reduce, answer] of answers) await t.holds(reduce(x, { axis: 1 }), [answer]);
      await t.holds(norm(x, { ord: 3, axis: [0, 1] }), 0);
      await t.holds(softmax(x, { axis: 1 }), [[]]);
      await t.holds(std(x, { axis: 0 }), []);
    },
  },
  {
    name: "reductions: totals run in the dtype of out, where that is a wider float",
    tier: "full",
    async run(t) {
      const x = t.device.full(3, 60_000, { dtype: "float16" });
      await t.holds(x.sum({ out: t.output("float32", []) }), 180_000);
      await t.holds(prod(x.slice(":2"), { out: t.output("float32", []) }), 3.6e9);
      await t.holds(x.sum({ dtype: "float16", out: t.output("float32", []) }), Infinity);
      const halves = t.device.array([2048, 2050], { dtype: "float16" });
      await t.holds(halves.mean({ out: t.output("float32", []) }), 2049);
    },
  },
  {
    name: "reductions: bad arguments are refused by name",
    run(t) {
      const [x, empty] = [t.device.empty(3), t.device.empty(0)];
      t.throws(ShapeError, /maxAndArgmax: there is nothing/, () => maxAndArgmax(empty));
      t.throws(ShapeError, /norm: there is nothing/, () => norm(empty, { ord: -Infinity }));
      t.throws(ArgumentError, /norm: ord must be a number/, () => norm(x, { ord: "fro" as never }));
      t.throws(ArgumentError, /norm: .*matrix norm/, () => norm(x.slice(null), { ord: 1 }));
      t.throws(ArgumentError, /std: ddof.*NaN/, () => std(x, { ddof: NaN }));
      t.throws(ArgumentError, /softmax: no option/, () => softmax(x, { keepdims: true } as never));
      t.throws(DTypeError, /logsumexp: .*complex64/, () =>
        logsumexp(t.device.empty(3, { dtype: "complex64" })),
      );
      t.throws(DTypeError, /countNonzero: .*int64/, () =>
        countNonzero(x.broadcastTo([2 ** 30, 3])),
      );
    },
  },
];
