import { ArgumentError, blas, DTypeError, ShapeError } from "../../../index.js";
import { BLAS_DTYPES, transposed, TRANSPOSITIONS } from "../../blas-storage.js";
import { sumsOf } from "../../bounds.js";
import { forDTypes, type Case } from "../../case.js";
import { times } from "../../numbers.js";

type Float = blas.BlasDType;

export const scaledCases: Case[] = [
  ...forDTypes(BLAS_DTYPES, [], (dtype) => ({
    name: "blas extras: had scales and adds the products of broadcast vectors",
    async run(t) {
      for (const n of [0, 1, 7, 257]) {
        const [x, y, c] = [[3, n], [n], [3, n]].map((shape) => t.random.array(dtype, shape));
        const [alpha, beta] = [t.random.element(dtype), t.random.element(dtype)];
        const sums = sumsOf(dtype, [3, n], (b, i) => [
          times(alpha, times(x.at(b, i), y.at(i))),
          times(beta, c.at(b, i)),
        ]);
        const out = blas.had(t.array<Float>(x, "reversed"), t.array<Float>(y, "stepped"), {
          alpha: alpha as blas.Coefficient,
          beta: beta as blas.Coefficient,
          out: t.array<Float>(c, "stepped"),
        });
        await t.expect(out, sums.exact, { ...sums, label: `n = ${n}` });
      }
    },
  })),
  ...forDTypes(BLAS_DTYPES, [], (dtype) => ({
    name: "blas extras: omatcopy scales, transposes and conjugates",
    async run(t) {
      for (const trans of TRANSPOSITIONS) {
        for (const shape of [
          [0, 3],
          [2, 5, 7],
          [3, 33, 17],
        ]) {
          const a = t.random.array(dtype, shape);
          const expected = transposed(a, trans).map((element) => times(-2, element));
          const out = t.output(dtype, expected.shape, "offset");
          blas.omatcopy(t.array<Float>(a, "stepped"), { alpha: -2, trans, out });
          await t.expect(out, expected, { label: `${trans} of ${shape.join("×")}` });
        }
      }
    },
  })),
  {
    name: "blas extras: had and omatcopy work in place, and a factor of 0 hides NaN",
    async run(t) {
      const a = t.device.array([1, 2, 3, 4], { shape: [2, 2] });
      await t.holds(blas.omatcopy(a, { trans: "transpose", out: a }).reshape(4), [1, 3, 2, 4]);
      await t.holds(blas.had(a, a.T, { beta: 1, out: a }).reshape(4), [2, 9, 8, 20]);
      const nans = t.device.full([1, 2], NaN);
      await t.holds(blas.omatcopy(nans, { alpha: 0 }), [[0, 0]]);
      await t.holds(blas.had(nans, nans, { alpha: 0, beta: 2, out: a.slice(":1") }), [[4, 18]]);
      await t.holds(blas.had(a.slice(1), a.slice(1), { out: nans }), [[64, 400]]);
    },
  },
  {
    name: "blas extras: errors of had and omatcopy name the routine and the argument",
    run(t) {
      const [a, x] = [t.device.empty([3, 4]), t.device.empty(3)];
      t.throws(ShapeError, /had: y must have shape \[\.\.\., 3\]/, () => blas.had(x, a));
      t.throws(DTypeError, /had: x is int32/, () => blas.had(x.astype("int32") as never, x));
      t.throws(ShapeError, /omatcopy: a must/, () => blas.omatcopy(x));
      t.throws(ShapeError, /omatcopy: out must have shape \[\.\.\., 4, 3\]/, () =>
        blas.omatcopy(a, { trans: "transpose", out: a }),
      );
      t.throws(ArgumentError, /omatcopy: no option "beta"/, () =>
        blas.omatcopy(a, { beta: 1 } as never),
      );
    },
  },
];
