// Differences, slopes, areas and heights of sampled curves.
import {
  ArgumentError,
  diff,
  DTypeError,
  gradient,
  interp,
  ShapeError,
  trapezoid,
  type GpuArray,
} from "../../../index.js";
import { exactly, sumsOf, type Bounded } from "../../bounds.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { epsilonOf, minus, plus, stored, times } from "../../numbers.js";

/** Unevenly spaced, and exact in every float dtype. */
const PLACES = [-1, -0.5, 0.5, 0.75, 2];

/** The slope at `x` of the polynomial through some points, as a weight for each of their heights. */
const slopeWeights = (xs: readonly number[], x: number): number[] =>
  xs.map((own, i) => {
    const others = xs.filter((_, j) => j !== i);
    const slope = others.length === 1 ? 1 : 2 * x - others[0] - others[1];
    return others.reduce((weight, other) => weight / (own - other), slope);
  });

export const curveCases: Case[] = [
  {
    name: "signal: diff, gradient, trapezoid and interp give NumPy's answers",
    async run(t) {
      const [x, y] = [t.device.array([0, 1, 2, 4]), t.device.array([1, 2, 4, 9])];
      await t.holds(diff(y), [1, 2, 5]);
      await t.holds(gradient(y)[0], [1, 1.5, 3.5, 5]);
      await t.holds(trapezoid(y, { x }), 17.5);
      await t.holds(interp(t.device.array([-1, 0.5, 2, 3, 5, NaN]), x, y), [
        1,
        1.5,
        4,
        6.5,
        9,
        NaN,
      ]);
    },
  },
  ...forDTypes(["bool", "uint8", "float16", "complex64"], [], (dtype) => ({
    name: "signal: diff rounds or wraps at each step",
    async run(t) {
      const host = t.random.array(dtype, [6, 3]);
      const step = (x: HostArray): HostArray =>
        HostArray.from(dtype, [x.shape[0] - 1, 3], (i, j) =>
          stored(minus(exactly(x.at(i + 1, j), dtype), exactly(x.at(i, j), dtype)), dtype),
        );
      // WGSL compilers may merge the two steps of float32 parts.
      const absolute = dtype === "complex64" ? 4 * epsilonOf(dtype) : 0;
      await t.expect(diff(t.array(host, "stepped"), { n: 2, axis: 0 }), step(step(host)), {
        absolute,
      });
    },
  })),
  {
    name: "signal: diff joins its ends first, and may leave nothing",
    tier: "full",
    async run(t) {
      const x = t.device.array([[1, 4, 9]], { dtype: "int32" });
      for (const prepend of [5, 7]) await t.holds(diff(x, { prepend }), [[1 - prepend, 3, 5]]);
      await t.holds(diff(x, { append: t.device.array(0.5), axis: 0 }), [[-0.5, -3.5, -8.5]]);
      await t.holds(diff(x, { prepend: x, n: 2 }), [[2, -13, 11, 2]]);
      await t.holds(diff(x, { n: 0 }), [[1, 4, 9]]);
      await t.holds(diff(x, { n: 2 ** 40 }), [[]]);
    },
  },
  ...forDTypes(["float16", "float32", "float64", "complex64"], [], (dtype) => ({
    name: "signal: gradient is the slope of a line or parabola through the neighbours",
    profile: dtype === "float32" ? "wide" : "default",
    async run(t) {
      const host = t.random.array(dtype, [5, 5]);
      const spacing = [0.25, t.device.array(PLACES)];
      const places = [range(5).map((i) => i / 4), PLACES];
      for (const edgeOrder of [1, 2] as const) {
        using slopes = gradient(t.array(host, "reversed"), { spacing, edgeOrder });
        for (const [axis, xs] of places.entries()) {
          const expected = HostArray.from(dtype, [5, 5], (...at) => {
            const i = at[axis];
            const count = i === 0 || i === 4 ? edgeOrder + 1 : 3;
            const first = Math.min(Math.max(i - 1, 0), 5 - count);
            return slopeWeights(xs.slice(first, first + count), xs[i])
              .map((weight, j) => times(host.at(...at.with(axis, first + j)), weight))
              .reduce(plus);
          });
          // Heights are below 1, and the weights' magnitudes add up to 16 at most.
          const absolute = 4 * 16 * epsilonOf(dtype === "float16" ? "float32" : dtype);
          await t.expect(slopes[axis], expected, { ulps: 0.5, absolute, label: `axis ${axis}` });
        }
      }
    },
  })),
  ...forDTypes(["float16", "float32", "float64", "complex64"], [], (dtype) => ({
    name: "signal: trapezoid sums strips",
    async run(t) {
      const y = t.random.array(dtype, [5, 3]);
      const area = (width: (i: number) => number): Bounded =>
        sumsOf(dtype, [3], (j) =>
          range(4).flatMap((i) => [i, i + 1].map((at) => times(y.at(at, j), width(i) / 2))),
        );
      const [even, uneven] = [area(() => 0.25), area((i) => PLACES[i + 1] - PLACES[i])];
      const [heights, x] = [t.array(y, "offset"), t.device.array(PLACES, { dtype })];
      await t.expect(trapezoid(heights, { dx: 0.25, axis: 0 }), even.exact, even);
      await t.expect(trapezoid(heights, { x, axis: 0 }), uneven.exact, uneven);
      await t.expect(trapezoid(heights.T, { x: x.broadcastTo([3, 5]) }), uneven.exact, uneven);
    },
  })),
  ...forDTypes(["float16", "float32", "float64", "complex64"], [], (dtype) => ({
    name: "signal: interp follows the lines between knots",
    profile: "wide",
    async run(t) {
      const real = dtype === "complex64" ? "float32" : dtype;
      const fp = t.random.array(dtype, [5]);
      const x = HostArray.from(real, [4, 16], (i, j) => (16 * i + j) / 16 - 1.5);
      const expected = x.map((point) => {
        if (point < -1 || point > 2) return point < 0 ? -7 : fp.at(4);
        const i = Math.max(
          1,
          PLACES.findIndex((knot) => knot >= point),
        );
        const share = (point - PLACES[i - 1]) / (PLACES[i] - PLACES[i - 1]);
        return plus(times(fp.at(i - 1), 1 - share), times(fp.at(i), share));
      }, dtype);
      const xp = t.array(HostArray.vector(real, PLACES), "reversed");
      const actual = interp(t.array(x, "transposed"), xp, t.array(fp, "stepped"), { left: -7 });
      const absolute = 4 * epsilonOf(dtype === "float16" ? "float32" : dtype);
      await t.expect(actual, expected, { ulps: 0.5, absolute });
    },
  })),
  {
    name: "signal: interp with infinities, repeated knots and a period",
    tier: "full",
    async run(t) {
      const of = (...values: number[]): GpuArray => t.device.array(values);
      const steep = of(Infinity, 1, -Infinity, -Infinity);
      await t.holds(interp(of(0.5, 1, 1.5, 2.5), of(0, 1, 2, 3), steep), [
        Infinity,
        1,
        -Infinity,
        -Infinity,
      ]);
      await t.holds(interp(of(-5, 0, 5), of(-Infinity, 0, 0, Infinity), of(1, 2, 3, 4)), [2, 3, 3]);
      await t.holds(interp(of(0, 1, 2), of(1), of(5), { right: NaN }), [5, 5, NaN]);
      await t.holds(interp(of(-2, 0, 11, 24), of(9, 5), of(10, 2), { period: -8 }), [4, 8, 6, 8]);
    },
  },
  {
    name: "signal: whole coordinates are subtracted before they are rounded",
    tier: "full",
    async run(t) {
      const start = 1_700_000_000_000n;
      const clock = t.device.array([start, start + 2n, start + 4n]);
      const y = t.device.array(Uint8Array.of(8, 4, 0));
      await t.holds(gradient(y, { spacing: clock, axis: 0 }), [-2, -2, -2]);
      await t.holds(trapezoid(y, { x: clock }), 16);
      await t.holds(interp(t.device.array(start + 1n), clock, y), 6);
      await t.holds(interp(Number(start) + 1, clock, y), 6);
      await t.holds(interp(t.device.array(start + 13n), clock, y, { period: 10 }), 2);
      await t.holds(interp(0.5, y.slice("::-1"), y), 7.5);
    },
  },
  {
    name: "signal: bad samples are named",
    run(t) {
      const [x, z] = [t.device.empty([2, 3]), t.device.empty(3, { dtype: "complex64" })];
      const row = x.slice(0);
      t.throws(ArgumentError, /diff: n must be/, () => diff(x, { n: -1 }));
      const long = row.slice(0).broadcastTo(2 ** 20);
      t.throws(ArgumentError, /diff: .*limit/, () => diff(long, { n: 5000 }));
      t.throws(ShapeError, /diff: .*0-D/, () => diff(row.slice(0)));
      t.throws(ShapeError, /diff: .*\[3\].*\[2, 3\]/, () => diff(x, { prepend: row }));
      t.throws(ShapeError, /needs 3 samples.*axis 0/, () => gradient(x, { edgeOrder: 2 }));
      t.throws(ShapeError, /vector of 2 coordinates/, () => gradient(x, { spacing: row }));
      t.throws(ArgumentError, /each of 1 axes, not 3/, () => gradient(row, { spacing: [1, 2, 4] }));
      t.throws(DTypeError, /gradient: spacing must be real/, () => gradient(row, { spacing: z }));
      t.throws(ShapeError, /trapezoid: x of shape \[3\]/, () => trapezoid(x, { x: row, axis: 0 }));
      t.throws(ArgumentError, /no use for dx/, () => trapezoid(x, { x, dx: 1 }));
      t.throws(ShapeError, /interp: .*\[3\] and \[2\]/, () => interp(x, row, row.slice(":2")));
      t.throws(DTypeError, /interp: xp must be real/, () => interp(x, z, z));
      t.throws(ArgumentError, /interp: period/, () => interp(x, row, row, { period: 0 }));
    },
  },
];
