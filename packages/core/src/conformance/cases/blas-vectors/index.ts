import { ArgumentError, blas, DTypeError, ShapeError, type DType } from "../../../index.js";
import { sumsOf } from "../../bounds.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { COMPLEXES, conjugated, FLOATS, times, type Element } from "../../numbers.js";
import { poisonOf } from "../../placement.js";

type Float = blas.BlasDType;

const DTYPES = [...FLOATS, ...COMPLEXES];
const TRANSPOSITIONS = ["none", "transpose", "conjugate"] as const;

/** Element (i, j) of what `trans` makes of a matrix. */
const entryOf = (
  entry: (i: number, j: number) => Element,
  trans: blas.Transposition,
  i: number,
  j: number,
): Element =>
  trans === "none" ? entry(i, j) : trans === "transpose" ? entry(j, i) : conjugated(entry(j, i));

export const cases: Case[] = [
  ...forDTypes(DTYPES, ["float32"], (dtype: DType) => ({
    name: "blas: gemm and gemv scale, add and transpose",
    async run(t) {
      const [a, b, c] = range(3).map(() => t.random.array(dtype, [24, 24]));
      for (const trans of TRANSPOSITIONS) {
        const sums = sumsOf(dtype, [24, 24], (i, j) => [
          times(-0.5, c.at(i, j)),
          ...range(24).map((p) =>
            times(
              2,
              times(
                entryOf((r, s) => a.at(r, s), trans, i, p),
                b.at(p, j),
              ),
            ),
          ),
        ]);
        const out = blas.gemm(t.array<Float>(a), t.array<Float>(b), {
          transA: trans,
          alpha: 2,
          beta: -0.5,
          out: t.array<Float>(c),
        });
        await t.expect(out, sums.exact, { ...sums, label: `gemm ${trans}` });
        const column = blas.gemv(t.array<Float>(a), t.array<Float>(b).T, {
          trans,
          alpha: 2,
          beta: -0.5,
          out: t.array<Float>(c).T,
        });
        await t.expect(column.T, sums.exact, { ...sums, label: `a batch of gemv ${trans}` });
      }
    },
  })),
  ...forDTypes(DTYPES, ["float32", "complex64"], (dtype: DType) => ({
    name: "blas: gbmv never reads the corners of the band",
    async run(t) {
      const [m, n, kl, ku] = [300, 290, 2, 3];
      const ab = HostArray.from(dtype, [kl + ku + 1, n], (d, j) =>
        d + j - ku >= 0 && d + j - ku < m ? t.random.element(dtype) : poisonOf(dtype),
      );
      const entry = (i: number, j: number): Element => ab.at(ku + i - j, j);
      for (const trans of TRANSPOSITIONS) {
        const [rows, columns, before, after] = trans === "none" ? [m, n, kl, ku] : [n, m, ku, kl];
        const x = t.random.array(dtype, [2, columns]);
        const sums = sumsOf(dtype, [2, rows], (batch, i) =>
          range(columns)
            .filter((j) => j >= i - before && j <= i + after)
            .map((j) => times(entryOf(entry, trans, i, j), x.at(batch, j))),
        );
        const out = t.output(dtype as Float, [2, rows], "stepped");
        blas.gbmv(t.array<Float>(ab), t.array<Float>(x, "reversed"), { m, kl, ku, trans, out });
        await t.expect(out, sums.exact, { ...sums, label: trans });
      }
    },
  })),
  {
    name: "blas: gbmv of 100,000 unknowns needs no dense copy",
    async run(t) {
      const ab = t.device.array([[-1], [2], [-1]]).broadcastTo([3, 100_000]);
      const result = blas.gbmv(ab, t.device.ones(100_000), { kl: 1, ku: 1 });
      await t.expect(
        result,
        HostArray.from("float32", [100_000], (i) => Number(i === 0 || i === 99_999)),
      );
      await t.holds(blas.gbmv(ab.slice(":", ":0"), t.device.empty(0), { kl: 1, ku: 1 }), []);
    },
  },
  {
    name: "blas: dot and axpy keep their scalars on the device",
    async run(t) {
      const alpha = blas.dot(t.device.array([1, 2]), t.device.array([4, -1]));
      for (const n of [1, 4, 255, 257]) {
        const out = t.array<"float32">(HostArray.from("float32", [n], () => 1));
        blas.axpy(t.device.array(range(n)), { alpha, out });
        await t.expect(
          out,
          HostArray.from("float32", [n], (i) => 2 * i + 1),
        );
      }
    },
  },
  {
    name: "blas: a factor of 0 hides NaN",
    async run(t) {
      const { device } = t;
      await t.holds(
        blas.gemv(device.array([[2]]), device.array([3]), {
          alpha: 2,
          beta: 0,
          out: device.array([NaN]),
        }),
        [12],
      );
      const [nans, ones] = [device.full([20, 20], NaN), device.ones([20, 20])];
      const filled = (value: number): HostArray => HostArray.from("float32", [20, 20], () => value);
      await t.expect(blas.gemm(nans, nans, { alpha: 0, beta: 3, out: ones.copy() }), filled(3));
      await t.expect(
        blas.gemm(ones, ones, { beta: device.array(0), out: nans.copy() }),
        filled(20),
      );
      await t.expect(blas.gemm(ones, ones, { out: nans }), filled(20));
      await t.expect(
        blas.gemm(ones.slice(":", ":0"), ones.slice(":0"), { beta: 1, out: ones }),
        filled(1),
      );
    },
  },
  {
    name: "blas: errors name the routine and the argument",
    run(t) {
      const [a, x] = [t.device.empty([3, 4]), t.device.empty(3)];
      t.throws(ShapeError, /gemv: x must have shape \[\.\.\., 4\]/, () => blas.gemv(a, x));
      t.throws(ShapeError, /gbmv: ab must have shape \[\.\.\., 2, any\]/, () =>
        blas.gbmv(a, x, { kl: 1, ku: 0 }),
      );
      t.throws(ShapeError, /axpy: alpha/, () => blas.axpy(x, { alpha: x, out: x }));
      t.throws(ArgumentError, /gemm: beta/, () => blas.gemm(a, a.T, { beta: 1 }));
      t.throws(ArgumentError, /gemm: transA/, () => blas.gemm(a, a, { transA: "T" as never }));
      t.throws(DTypeError, /dot: y is float16/, () =>
        blas.dot(x, t.device.empty(3, { dtype: "float16" }) as never),
      );
      const z = t.device.empty(3, { dtype: "complex64" }) as never;
      t.throws(DTypeError, /dotc.*dotu/, () => blas.dot(z, z));
    },
  },
];
