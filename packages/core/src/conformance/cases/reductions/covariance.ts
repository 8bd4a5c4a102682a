// `average`, `cov` and `corrcoef` against their definitions.
import {
  average,
  corrcoef,
  cov,
  DTypeError,
  jit,
  ShapeError,
  type DType,
  type GpuArray,
} from "../../../index.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import {
  conjugated,
  epsilonOf,
  FLOATS,
  isInexact,
  magnitude,
  minus,
  plus,
  stored,
  times,
  type Element,
} from "../../numbers.js";
import { download } from "../../placement.js";
import type { Trial } from "../../trial.js";
import { total, ulpsFor } from "./properties.js";

const inexact = (dtype: DType): DType => (isInexact(dtype) ? dtype : "float32");

const weightedMean = (x: readonly Element[], w: readonly number[]): Element =>
  times(x.map((own, k) => times(own, w[k])).reduce(plus, 0), 1 / total(w));

/** Elements that lie within a few units of `centre`. */
const near = (t: Trial, dtype: DType, shape: number[], centre: number): HostArray =>
  HostArray.from(dtype, shape, () =>
    stored(
      plus(centre, isInexact(dtype) ? t.random.element(dtype) : t.random.integer(0, 9)),
      dtype,
    ),
  );

/** NumPy's formula, for a row to each variable. */
function covarianceOf(
  x: HostArray,
  ddof: number,
  f?: readonly number[],
  a?: readonly number[],
): HostArray {
  const [variables, count] = x.shape;
  const w = range(count).map((k) => (f?.[k] ?? 1) * (a?.[k] ?? 1));
  const divisor = total(w) - (ddof * total(w.map((own, k) => own * (a?.[k] ?? 1)))) / total(w);
  const deviations = range(variables).map((i) => {
    const row = range(count).map((k) => minus(x.at(i, k), x.at(i, 1)));
    const mean = weightedMean(row, w);
    return row.map((own) => minus(own, mean));
  });
  return HostArray.from(inexact(x.dtype), [variables, variables], (i, j) => {
    const products = deviations[i].map((own, k) => times(own, conjugated(deviations[j][k])));
    return times(weightedMean(products, w), total(w) / divisor);
  });
}

const scaleAt = (c: HostArray, i: number, j: number): number =>
  Math.sqrt(magnitude(c.at(i, i)) * magnitude(c.at(j, j)));

/** Products of deviations cancel, so an error counts against the two variances. */
function expectMatrix(t: Trial, actual: GpuArray, c: HostArray, label: string): Promise<void> {
  const epsilon = epsilonOf(c.dtype === "float16" ? "float32" : c.dtype);
  const absolute = HostArray.from(c.dtype, c.shape, (i, j) => 16 * epsilon * scaleAt(c, i, j));
  return t.expect(actual, c, { label, ulps: 0.5, absolute });
}

const CENTRES = { float16: 100, float32: 1e5, float64: 1e12, complex64: 1e5, int32: 2e9 };

export const covarianceCases: Case[] = [
  {
    name: "reductions: average takes weights along an axis, and cov a second table",
    async run(t) {
      const x = t.device.array([
        [0, 1, 2],
        [8, 4, 0],
      ]);
      using both = average(x, { axis: 1, weights: t.device.array([1, 1, 2]), returned: true });
      await t.holds(both.average, [1.25, 3]);
      await t.holds(both.sumOfWeights, [4, 4]);
      await t.holds(cov(x.slice(0), { y: x.slice(1) }), [
        [1, -4],
        [-4, 16],
      ]);
    },
  },
  ...forDTypes([...FLOATS, "complex64", "int32"] as const, [], (dtype) => ({
    name: "reductions: cov and corrcoef lose no digits to a large mean",
    async run(t) {
      const host = near(t, dtype, [17, 60], CENTRES[dtype]);
      const x = t.array(host, "padded");
      const c = covarianceOf(host, 1);
      await expectMatrix(t, cov(x), c, "cov");
      const r = HostArray.from(c.dtype, c.shape, (i, j) => times(c.at(i, j), 1 / scaleAt(c, i, j)));
      await expectMatrix(t, corrcoef(x), r, "corrcoef");
    },
  })),
  {
    name: "reductions: cov loses no digits to many observations",
    tier: "full",
    async run(t) {
      // Equal terms round the same way each time, which is the worst for a long sum.
      const [count, size] = [100_002, Math.fround(0.1)];
      const data = Float32Array.from({ length: 17 * count }, (_, i) => (i % 2 ? size : -size));
      const c = cov(t.device.array(data, { shape: [17, count] }), { bias: true });
      await t.expect(
        c,
        HostArray.from("float32", [17, 17], () => size ** 2),
        { ulps: 256 },
      );
    },
  },
  {
    name: "reductions: cov heeds weights, ddof and columns, though a weightless outlier comes first",
    tier: "full",
    async run(t) {
      const cloud = near(t, "float32", [3, 50], 1000);
      const host = HostArray.from("float32", cloud.shape, (i, k) => (k ? cloud.at(i, k) : 1e9));
      const f = range(50).map((k) => k % 4);
      const a = range(50).map((k) => Math.fround(k && t.random.uniform(0.1, 2)));
      const [fweights, aweights] = [t.device.array(f, { dtype: "int32" }), t.device.array(a)];
      const x = t.array(host);
      await expectMatrix(t, cov(x, { fweights, bias: true }), covarianceOf(host, 0, f), "fweights");
      await expectMatrix(t, cov(x, { aweights }), covarianceOf(host, 1, undefined, a), "aweights");
      const options = { y: x.slice(2), rowvar: false, fweights, aweights, ddof: 3, bias: true };
      await expectMatrix(
        t,
        cov(x.slice(":2").transpose(), options),
        covarianceOf(host, 3, f, a),
        "both",
      );
    },
  },
  {
    name: "reductions: correlations are symmetric, within ±1, and 1 on the diagonal, under jit too",
    tier: "full",
    async run(t) {
      const line = near(t, "float32", [60], 0);
      const host = HostArray.from("float32", [17, 60], (i, k) =>
        Math.fround((i - 8.3) * Number(line.at(k))),
      );
      for (const correlate of [corrcoef, jit((x: GpuArray) => corrcoef(x))]) {
        const r = (await download(correlate(t.array(host, "padded")))).map(Number);
        const isRight = (i: number, j: number): boolean =>
          r.at(i, j) === (i === j ? 1 : r.at(j, i)) &&
          Math.abs(r.at(i, j)) <= 1 &&
          Math.abs(r.at(i, j)) > 0.9999;
        t.assert(HostArray.from("bool", r.shape, isRight).values.every(Boolean), r.values.join());
      }
    },
  },
  {
    name: "reductions: corrcoef takes variables whose squares float32 cannot hold",
    tier: "full",
    async run(t) {
      const rows = [[1, 0, 0, -1].map((x) => x * 2 ** -90), [1, 1, -1, -1].map((x) => x * 2 ** 90)];
      const r = HostArray.from("float32", [2, 2], (i, j) => (i === j ? 1 : Math.SQRT1_2));
      await t.expect(corrcoef(t.device.array(rows)), r, { ulps: 4 });
    },
  },
  {
    name: "reductions: cov and average of very little, and what they refuse",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, 2, 6]);
      await t.holds(cov(x), 7);
      await t.holds(cov(x, { ddof: 3 }), Infinity);
      await t.holds(cov(x, { dtype: "complex64" }), { re: 7, im: 0 });
      await t.holds(cov(t.device.zeros([0, 3])), []);
      for (const little of [x.slice(0), x.slice(":0")]) await t.holds(cov(little), NaN);
      await t.holds(corrcoef(x, { y: t.device.ones(3) }), [
        [1, NaN],
        [NaN, NaN],
      ]);
      await t.holds(cov(x, { aweights: x.sub(2) }), NaN);
      await t.holds(average(x.slice(0)), 1);
      await t.holds(average(x.slice(":0")), NaN);
      await t.holds(average(x, { weights: x.sub(3) }), Infinity);

      const matrix = t.device.zeros([2, 3]);
      t.throws(ShapeError, /cov: expected vectors or matrices/, () => cov(matrix.slice(null)));
      t.throws(ShapeError, /\[2, 3\] and shape \[3\]/, () =>
        corrcoef(matrix, { y: x, rowvar: false }),
      );
      t.throws(ShapeError, /fweights .* 3 observations/, () => cov(x, { fweights: matrix }));
      t.throws(DTypeError, /cov: int32/, () => cov(x, { dtype: "int32" }));
      t.throws(ShapeError, /give their axis/, () => average(matrix, { weights: x }));
      t.throws(ShapeError, /\[2, 3\], or \[2\]/, () => average(matrix, { weights: x, axis: 0 }));
    },
  },
  ...forDTypes([...FLOATS, "complex64", "uint8"] as const, [], (dtype) => ({
    name: "reductions: average agrees with its definition",
    async run(t) {
      const host = near(t, dtype, [6, 3, 40], 200);
      const w = HostArray.from("uint8", [40, 6], () => t.random.integer(0, 256));
      const [x, weights] = [t.array(host, "padded"), t.array(w, "reversed")];
      const [result, axis] = [inexact(dtype), [2, 0]];
      const ulps = ulpsFor(result);
      await t.expect(
        average(x, { axis, weights }),
        host.reduce(result, axis, (row) => weightedMean(row, w.values)),
        { ulps },
      );
      using plain = average(x, { axis, returned: true });
      await t.expect(
        plain.average,
        host.reduce(result, axis, (row) =>
          weightedMean(
            row,
            row.map(() => 1),
          ),
        ),
        { ulps },
      );
      await t.expect(plain.sumOfWeights, HostArray.vector(result, [240, 240, 240]));
    },
  })),
];
