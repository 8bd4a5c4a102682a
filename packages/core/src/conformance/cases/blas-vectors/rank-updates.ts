import { blas, type GpuArray } from "../../../index.js";
import { randomSquare, triangleStorage, UPLOS, type Triangle } from "../../blas-storage.js";
import { sumsOf } from "../../bounds.js";
import type { Case } from "../../case.js";
import type { HostArray } from "../../host-array.js";
import {
  conjugated,
  isComplex,
  showElement,
  times,
  toComplex,
  type Element,
} from "../../numbers.js";
import { download, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";
import {
  combinations,
  everywhere,
  factorsFor,
  inEveryDType,
  launchesOf,
  LAYOUTS,
  type Float,
} from "./coverage.js";

const SYMMETRIC = {
  syr: { structure: "symmetric", format: "general" },
  spr: { structure: "symmetric", format: "packed" },
  her: { structure: "hermitian", format: "general" },
  hpr: { structure: "hermitian", format: "packed" },
} as const satisfies Record<string, Partial<Triangle>>;

type Name = keyof typeof SYMMETRIC;
const NAMES = Object.keys(SYMMETRIC) as Name[];

interface Call {
  readonly name: Name;
  readonly rank: number;
  readonly uplo: blas.Uplo;
  readonly layout: ViewKind;
  /** Batch axes and then the order. `y` is broadcast over the batch. */
  readonly shape: readonly number[];
}

async function checkSymmetric(t: Trial, dtype: Float, call: Call): Promise<void> {
  const { name, rank, uplo, layout, shape } = call;
  const triangle = { ...SYMMETRIC[name], uplo };
  const isHermitian = triangle.structure === "hermitian";
  const mirror = (z: Element): Element => (isHermitian ? conjugated(z) : z);
  const alpha = isHermitian && rank === 1 ? -1.5 : factorsFor(dtype).alpha;
  const { storage, dense } = randomSquare(
    t.random,
    dtype,
    [...shape, ...shape.slice(-1)],
    triangle,
  );
  const [x, y] = [shape, shape.slice(-1)].map((own) => t.random.array(dtype, own));
  const sums = sumsOf(dtype, dense.shape, (...at) => {
    const term = (factor: Element, u: HostArray, v: HostArray): Element =>
      times(factor, times(u.at(...at.slice(0, -1)), mirror(v.at(...at.toSpliced(-2, 1)))));
    return [
      dense.at(...at),
      ...(rank === 1 ? [term(alpha, x, x)] : [term(alpha, x, y), term(mirror(alpha), y, x)]),
    ];
  });

  const [u, v] = [x, y].map((vector) => t.array<Float>(vector, t.random.pick(LAYOUTS)));
  const options = { uplo, alpha, out: t.array<Float>(storage, layout) };
  const launches = launchesOf(t, () =>
    rank === 1 ? blas[name](u, options) : blas[`${name}2`](u, v, options),
  );
  const label = showElement(call);
  t.assert(launches <= 1, `${label}: ${launches} launches`);
  const absolute = triangleStorage(sums.absolute as HostArray, triangle, 0) as HostArray<number>;
  await t.expect(options.out, triangleStorage(sums.exact, triangle), { ...sums, absolute, label });
  if (isHermitian && triangle.format === "general" && shape.length === 1) {
    const result = await download(options.out);
    t.assert(
      x.values.every((_, i) => toComplex(result.at(i, i)).im === 0),
      `${label}: the diagonal is not real`,
    );
  }
}

const SHAPES = [[0], [1], [2], [7], [8], [2, 3, 5], [22], [23], [45]];

export const cases: Case[] = [
  ...inEveryDType("blas level 2: ger, geru and gerc add outer products", async (t, dtype) => {
    const { alpha } = factorsFor(dtype);
    const names = isComplex(dtype) ? (["geru", "gerc"] as const) : (["ger", "geru"] as const);
    const shape = [
      [0, 3],
      [3, 0],
      [1, 1],
      [7, 13],
      [8, 32],
      [2, 33, 5],
    ];
    for (const call of combinations({ name: names, shape, layout: LAYOUTS })) {
      const [a, x, y] = [call.shape, call.shape.slice(0, -1), call.shape.slice(-1)].map((own) =>
        t.random.array(dtype, own),
      );
      const row = call.name === "gerc" ? y.map(conjugated) : y;
      const sums = sumsOf(dtype, a.shape, (...at) => [
        a.at(...at),
        times(alpha, times(x.at(...at.slice(0, -1)), row.at(...at))),
      ]);
      const [out, u, v] = [a, x, y].map((host): GpuArray<never> => t.array(host, call.layout));
      const routine: typeof blas.ger = blas[call.name];
      routine(u, v, { alpha, out });
      await t.expect(out, sums.exact, { ...sums, label: showElement(call) });
    }
  }),
  ...NAMES.flatMap((name) =>
    everywhere(
      `blas level 2: ${name} and ${name}2 touch nothing but their triangle`,
      async (t, dtype) => {
        for (const call of combinations({ rank: [1, 2], uplo: UPLOS, shape: SHAPES })) {
          const isLarge = call.shape[0] > 8;
          for (const layout of isLarge ? [t.random.pick(LAYOUTS)] : LAYOUTS)
            await checkSymmetric(t, dtype, { name, layout, ...call });
        }
      },
    ),
  ),
  {
    name: "blas level 2: updates unfold either triangle",
    profile: "stress",
    async run(t) {
      for (const call of combinations({ uplo: UPLOS, shape: [[22], [2, 23]] })) {
        await checkSymmetric(t, "complex64", { name: "hpr", rank: 2, layout: "reversed", ...call });
        await checkSymmetric(t, "float16", { name: "syr", rank: 1, layout: "contiguous", ...call });
      }
    },
  },
  {
    name: "blas level 2: updates hide NaN when alpha is 0, and may read their own output",
    tier: "full",
    async run(t) {
      const [nans, out] = [
        t.device.full(2, NaN),
        t.device.array([
          [1, 2],
          [3, 4],
        ]),
      ];
      blas.ger(nans, nans, { alpha: 0, out });
      blas.syr2(nans, nans, { uplo: "lower", alpha: t.device.array(0), out });
      await t.holds(out, [
        [1, 2],
        [3, 4],
      ]);
      await t.holds(blas.syr(out.slice(0), { uplo: "upper", alpha: out.slice(0, 0), out }), [
        [2, 4],
        [3, 8],
      ]);
    },
  },
];
