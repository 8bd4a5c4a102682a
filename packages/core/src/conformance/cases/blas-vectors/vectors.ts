import { blas, type DType } from "../../../index.js";
import { sumsOf } from "../../bounds.js";
import type { Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import {
  bitsOf,
  conjugated,
  isComplex,
  magnitude,
  showElement,
  stored,
  times,
  toComplex,
  type Element,
} from "../../numbers.js";
import { combinations, factorsFor, inEveryDType, LAYOUTS, type Float } from "./coverage.js";

const CALLS = combinations({ shape: [[0], [1], [7], [255], [257], [3, 64]], layout: LAYOUTS });

const realOf = (dtype: Float): DType => `float${bitsOf(dtype)}` as DType;

const absoluteSum = (x: Element): number => Math.abs(toComplex(x).re) + Math.abs(toComplex(x).im);

export const cases: Case[] = [
  ...inEveryDType(
    "blas level 1: swap, copy, scal and axpy take any increment",
    async (t, dtype) => {
      const { alpha } = factorsFor(dtype);
      for (const { shape, layout } of CALLS) {
        const label = (routine: string): string => `${routine} of ${layout} ${showElement(shape)}`;
        const [x, y] = range(2).map(() => t.random.array(dtype, shape));
        const [u, v] = [y, x].map((host) => t.array<Float>(host, layout));
        blas.swap(u, v);
        await t.expect(u, x, { label: label("swap") });
        await t.expect(v, y, { label: label("swap") });
        await t.expect(blas.copy(u, { out: t.output(dtype, shape, "stepped") }), x, {
          label: label("copy"),
        });
        const added = sumsOf(dtype, shape, (...at) => [times(alpha, x.at(...at)), y.at(...at)]);
        await t.expect(blas.axpy(u, { alpha, out: v }), added.exact, {
          ...added,
          label: label("axpy"),
        });
        const scaled = sumsOf(dtype, shape, (...at) => [times(alpha, x.at(...at))]);
        await t.expect(blas.scal(u, { alpha, out: u }), scaled.exact, {
          ...scaled,
          label: label("scal"),
        });
      }
    },
  ),
  ...inEveryDType(
    "blas level 1: dot, dotu, dotc, asum and nrm2 take any increment",
    async (t, dtype) => {
      for (const { shape, layout } of CALLS) {
        const label = (routine: string): string => `${routine} of ${layout} ${showElement(shape)}`;
        const [batch, indices] = [shape.slice(0, -1), range(shape[shape.length - 1])];
        const [x, y] = [shape, shape.slice(-1)].map((own) => t.random.array(dtype, own));
        const [u, v] = [x, y].map((host) => t.array<never>(host, layout));
        for (const name of isComplex(dtype)
          ? (["dotu", "dotc"] as const)
          : (["dot", "dotc"] as const)) {
          const left = name === "dotc" ? x.map(conjugated) : x;
          const sums = sumsOf(dtype, batch, (...at) =>
            indices.map((i) => times(left.at(...at, i), y.at(i))),
          );
          const routine: typeof blas.dot = blas[name];
          await t.expect(routine(u, v), sums.exact, { ...sums, label: label(name) });
        }
        const sums = sumsOf(realOf(dtype), batch, (...at) =>
          indices.map((i) => absoluteSum(x.at(...at, i))),
        );
        await t.expect(blas.asum(u), sums.exact, { ...sums, label: label("asum") });
        const norms = x.reduce(realOf(dtype), [batch.length], (row) =>
          Math.hypot(...row.map(magnitude)),
        );
        await t.expect(blas.nrm2(u), norms, {
          ulps: dtype === "float16" ? 1 : 4 + indices.length / 2,
          label: label("nrm2"),
        });
      }
    },
  ),
  ...inEveryDType("blas level 1: iamax and iamin take the first of equals", async (t, dtype) => {
    for (const { shape, layout } of CALLS) {
      const part = (): number => t.random.integer(-20, 21);
      const x = HostArray.from(dtype, shape, () => stored({ re: part(), im: part() }, dtype));
      for (const extreme of ["max", "min"] as const) {
        const expected = x.reduce("int32", [shape.length - 1], (row) => {
          const sizes = row.map(absoluteSum);
          return Math.max(0, sizes.indexOf(Math[extreme](...sizes)));
        });
        const label = `ia${extreme} of ${layout} ${showElement(shape)}`;
        await t.expect(blas[`ia${extreme}`](t.array<Float>(x, layout)), expected, { label });
      }
    }
  }),
  {
    name: "blas level 1: NaN and infinity go where netlib sends them",
    tier: "full",
    async run(t) {
      const x = t.device.array([1, Infinity, NaN, NaN]);
      await t.holds(blas.iamax(x), 2);
      await t.holds(blas.iamin(x, { dtype: "int64" }), 2n);
      await t.holds(blas.scal(x, { alpha: 0 }), [0, NaN, NaN, NaN]);
      await t.holds(blas.axpy(x, { alpha: 0, out: t.device.ones(4) }), [1, 1, 1, 1]);
      const z = t.device.array([{ re: Infinity, im: 1 }], { dtype: "complex64" });
      for (const alpha of [2, t.device.array(2)])
        await t.holds(blas.scal(z, { alpha }), [{ re: Infinity, im: 2 }]);
    },
  },
  {
    name: "blas level 1: swap exchanges two columns of one matrix",
    tier: "full",
    async run(t) {
      const a = t.device.array(range(6), { shape: [2, 3] });
      blas.swap(a.slice(":", 0), a.slice(":", 2));
      blas.swap(a.slice(1), a.slice(1));
      await t.holds(a.reshape([6]), [2, 1, 0, 5, 4, 3]);
    },
  },
];
