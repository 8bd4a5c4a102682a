import { blas } from "../../../index.js";
import { BLAS_DTYPES } from "../../blas-storage.js";
import { sumsOf } from "../../bounds.js";
import { forDTypes, type Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import {
  bitsOf,
  conjugated,
  FLOATS,
  isComplex,
  magnitude,
  stored,
  times,
  toComplex,
  type Element,
} from "../../numbers.js";
import type { Trial } from "../../trial.js";
import { combinations, factorsFor, LAYOUTS, type Float } from "./coverage.js";

type Real = (typeof FLOATS)[number];

/** `[h11, h21, h12, h22]` for one problem of a batch. */
type Transform = (batch: number) => Element[];

/** Checks that `apply` multiplies four pairs of vectors by their 2 × 2 matrices. */
async function checkTransform(
  t: Trial,
  dtype: Float,
  h: Transform,
  apply: (...pair: [never, never]) => void,
): Promise<void> {
  for (const { n, layout } of combinations({ n: [0, 1, 67], layout: LAYOUTS })) {
    const [x, y] = range(2).map(() => t.random.array(dtype, [4, n]));
    const pair = [x, y].map((host) => t.array(host, layout));
    apply(...(pair as [never, never]));
    for (const row of range(2)) {
      const sums = sumsOf(dtype, [4, n], (b, i) => [
        times(h(b)[row], x.at(b, i)),
        times(h(b)[row + 2], y.at(b, i)),
      ]);
      await t.expect(pair[row], sums.exact, {
        ...sums,
        label: `row ${row} of ${layout} [4, ${n}]`,
      });
    }
  }
}

/** `r`, `c`, `s` and `z` by their definitions. */
function givens(a: Element, b: Element): Element[] {
  const [sizeA, sizeB] = [a, b].map(magnitude);
  if (sizeB === 0) return [a, 1, 0, 0];
  const length = Math.hypot(sizeA, sizeB);
  if (typeof a === "number" && typeof b === "number") {
    const r = length * Math.sign(sizeA > sizeB ? a : b);
    return [r, a / r, b / r, sizeA > sizeB ? b / r : a === 0 ? 1 : r / a];
  }
  const phase = sizeA === 0 ? toComplex(1) : times(a, 1 / sizeA);
  return [times(phase, length), sizeA / length, times(phase, times(conjugated(b), 1 / length))];
}

/** `[d1, d2, x1, y1]`, and then the new `d1`, `d2` and `x1` and `param`, all worked by hand. */
const MODIFIED = [
  [
    [1, 1, 2, 1],
    [0.8, 0.8, 2.5, 0, 1, -0.5, 0.5, 1],
  ],
  [
    [2, 1, 1, 2],
    [2 / 3, 4 / 3, 3, 1, 1, -1, 1, 0.5],
  ],
  [
    [3, 2, 5, 0],
    [3, 2, 5, -2, 1, 0, 0, 1],
  ],
  [
    [-1, 2, 5, 1],
    [0, 0, 0, -1, 0, 0, 0, 0],
  ],
  [
    [1, -4, 1, 1],
    [0, 0, 0, -1, 0, 0, 0, 0],
  ],
  [
    [1, -1, 2, 1],
    [4 / 3, -4 / 3, 1.5, 0, 1, -0.5, -0.5, 1],
  ],
];

/** The same, with weights that have to be rescaled, once or twice. */
const RESCALED = [
  [
    [2 ** 30, 2 ** 30, 2, 1],
    [51.2, 51.2, 2.5 * 4096, -1, 4096, -2048, 2048, 4096],
  ],
  [
    [2 ** -50, 2 ** -50, 1, 2],
    [0.2, 0.2, 2.5 * 2 ** -24, -1, 2 ** -25, -(2 ** -24), 2 ** -24, 2 ** -25],
  ],
];

export const cases: Case[] = [
  ...forDTypes(BLAS_DTYPES, [], (dtype) => ({
    name: "blas level 1: rot takes one rotation, or one for each of a batch",
    async run(t) {
      const matrix = (c: Element, s: Element): Element[] => [c, times(-1, conjugated(s)), s, c];
      const s = factorsFor(dtype).alpha;
      await checkTransform(
        t,
        dtype,
        () => matrix(0.75, s),
        (x, y) => blas.rot(x, y, { c: 0.75, s }),
      );
      const [cs, ss] = [`float${bitsOf(dtype)}` as Real, dtype].map((own) =>
        t.random.array(own, [4]),
      );
      await checkTransform(
        t,
        dtype,
        (b) => matrix(cs.at(b), ss.at(b)),
        (x, y) => blas.rot(x, y, { c: t.array(cs), s: t.array(ss) }),
      );
    },
  })),
  ...forDTypes(FLOATS, [], (dtype) => ({
    name: "blas level 1: rotm ignores the elements that its flag implies",
    async run(t) {
      const params = [
        [-1, 2, 3, 4, 5],
        [0, NaN, 3, 4, NaN],
        [1, 2, NaN, NaN, 5],
        [-2, NaN, NaN, NaN, NaN],
      ];
      const matrices = [
        [2, 3, 4, 5],
        [1, 3, 4, 1],
        [2, -1, 1, 5],
        [1, 0, 0, 1],
      ];
      const param = t.device.array(params, { dtype });
      await checkTransform(
        t,
        dtype,
        (b) => matrices[b],
        (x, y) => blas.rotm(x, y, param),
      );
    },
  })),
  ...forDTypes(BLAS_DTYPES, ["float32"], (dtype) => ({
    name: "blas level 1: rotg keeps netlib's signs, and neither overflows nor underflows",
    async run(t) {
      const far = 2 ** { 16: 10, 32: 100, 64: 900 }[bitsOf(dtype) as 16 | 32 | 64];
      const edges = [0, 3, -3, 4, -4].map((x) => stored(x, dtype));
      const pairs = [
        ...edges.flatMap((a) => edges.map((b) => [a, b])),
        ...[1, far, 1 / far].flatMap((scale) =>
          range(9).map(() =>
            range(2).map(() => stored(times(t.random.element(dtype), scale), dtype)),
          ),
        ),
      ];
      const inputs = range(2).map((i) =>
        HostArray.vector(
          dtype,
          pairs.map((pair) => pair[i]),
        ),
      );
      using rotation = blas.rotg(t.array<Real>(inputs[0]), t.array<Real>(inputs[1], "reversed"));
      const names = ["r", "c", "s", "z"] as const;
      t.equal(Object.keys(rotation), names.slice(0, isComplex(dtype) ? 3 : 4));
      for (const [i, [label, result]] of Object.entries(rotation).entries()) {
        const own = label === "c" ? (`float${bitsOf(dtype)}` as Real) : dtype;
        const expected = HostArray.vector(
          own,
          pairs.map(([a, b]) => givens(a, b)[i]),
        );
        await t.expect(result as never, expected, {
          ulps: dtype === "float16" ? 1 : 12,
          label,
          inputs,
        });
      }
    },
  })),
  ...forDTypes(FLOATS, ["float32"], (dtype) => ({
    name: "blas level 1: rotmg takes each of its branches",
    async run(t) {
      const rows = dtype === "float16" ? MODIFIED : [...MODIFIED, ...RESCALED];
      const columnOf = (side: number, i: number): HostArray =>
        HostArray.vector(
          dtype,
          rows.map((row) => row[side][i]),
        );
      const [d1, d2, x1, y1] = range(4).map((i) => t.array<Real>(columnOf(0, i)));
      using made = blas.rotmg(d1, d2, x1, y1);
      for (const [i, label] of (["d1", "d2", "x1"] as const).entries()) {
        await t.expect(made[label], columnOf(1, i), { ulps: 4, label });
      }
      await t.expect(
        made.param,
        HostArray.from(dtype, [rows.length, 5], (row, i) => rows[row][1][3 + i]),
        { ulps: 4, label: "param" },
      );
    },
  })),
];
