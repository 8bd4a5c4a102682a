import { blas, type GpuArray } from "../../../index.js";
import {
  bandStorage,
  DIAGS,
  matricesFrom,
  randomSquare,
  transposed,
  TRANSPOSITIONS,
  UPLOS,
  type Triangle,
} from "../../blas-storage.js";
import { sumsOf } from "../../bounds.js";
import type { Case } from "../../case.js";
import { HostArray, range } from "../../host-array.js";
import { showElement, times, type Element } from "../../numbers.js";
import { poisonOf, type ViewKind } from "../../placement.js";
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

type Routine = (a: GpuArray<Float>, x: GpuArray<Float>, options: never) => GpuArray;

/** One call: a matrix as stored and as it acts, and the options that say how the two relate. */
interface Problem {
  readonly routine: Routine;
  readonly storage: HostArray;
  readonly dense: HostArray;
  readonly options: object;
  /** Triangular routines take no factors, and work in place. */
  readonly isInPlace?: boolean;
}

async function checkProduct(t: Trial, problem: Problem, layout: ViewKind): Promise<void> {
  const { routine, storage, dense, options, isInPlace } = problem;
  const dtype = storage.dtype as Float;
  const [m, n] = dense.shape.slice(-2);
  const batch = dense.shape.slice(0, -2);
  const [x, y] = [n, m].map((length) => t.random.array(dtype, [...batch, length]));
  const { alpha, beta } = isInPlace ? { alpha: 1, beta: 0 } : factorsFor(dtype);
  const sums = sumsOf(dtype, y.shape, (...at) => {
    const terms = range(n).flatMap((j): Element[] => {
      const element = dense.at(...at, j);
      return element === 0 ? [] : [times(alpha, times(element, x.at(...at.with(-1, j))))];
    });
    return [...terms, times(beta, y.at(...at))];
  });
  const vector = t.array<Float>(x, t.random.pick(LAYOUTS));
  const update = isInPlace
    ? { out: vector }
    : { alpha, beta, out: t.array(y, t.random.pick(LAYOUTS)) };
  routine(t.array<Float>(storage, layout), vector, { ...options, ...update } as never);
  const label = `${showElement(options)} on ${layout} ${showElement(storage.shape)}`;
  await t.expect(update.out, sums.exact, { ...sums, label });
}

function bandProblem(
  t: Trial,
  dtype: Float,
  shape: readonly number[],
  kl: number,
  ku: number,
  trans: blas.Transposition,
): Problem {
  const a = matricesFrom(dtype, shape, (i, j) =>
    i - j <= kl && j - i <= ku ? t.random.element(dtype) : 0,
  );
  const options = { m: shape.at(-2), kl, ku, trans };
  return {
    routine: blas.gbmv,
    storage: bandStorage(a, kl, ku),
    dense: transposed(a, trans),
    options,
  };
}

const SQUARE = {
  symv: { structure: "symmetric", format: "general" },
  sbmv: { structure: "symmetric", format: "band" },
  spmv: { structure: "symmetric", format: "packed" },
  hemv: { structure: "hermitian", format: "general" },
  hbmv: { structure: "hermitian", format: "band" },
  hpmv: { structure: "hermitian", format: "packed" },
  trmv: { structure: "triangular", format: "general" },
  tbmv: { structure: "triangular", format: "band" },
  tpmv: { structure: "triangular", format: "packed" },
} as const satisfies Record<string, Partial<Triangle>>;

type SquareName = keyof typeof SQUARE;
const SQUARE_NAMES = Object.keys(SQUARE) as SquareName[];

type SquareOptions = Pick<Triangle, "uplo" | "diag" | "k"> & {
  readonly trans?: blas.Transposition;
};

function squareProblem(
  t: Trial,
  name: SquareName,
  dtype: Float,
  shape: readonly number[],
  options: SquareOptions,
): Problem {
  const { storage, dense } = randomSquare(t.random, dtype, shape, { ...SQUARE[name], ...options });
  const isInPlace = SQUARE[name].structure === "triangular";
  return {
    routine: blas[name],
    storage,
    dense: transposed(dense, options.trans ?? "none"),
    options,
    isInPlace,
  };
}

const optionsOf = (name: SquareName): SquareOptions[] =>
  SQUARE[name].structure === "triangular"
    ? combinations({ uplo: UPLOS, trans: TRANSPOSITIONS, diag: DIAGS })
    : combinations({ uplo: UPLOS });

/** Orders and bandwidths. A thread takes 8 steps at a time, and 4 or 32 threads may share a row. */
const SMALL = [
  [0, 1],
  [1, 0],
  [2, 3],
  [7, 1],
  [8, 7],
  [9, 8],
  [10, 9],
];
const LARGE = [
  [31, 0],
  [33, 32],
  [34, 2],
  [63, 16],
  [64, 33],
  [65, 5],
  [129, 128],
  [131, 129],
];

/** Rows, columns, kl and ku. */
const BANDS = [
  [0, 0, 0, 0],
  [0, 3, 1, 1],
  [3, 0, 1, 1],
  [1, 1, 0, 0],
  [5, 3, 7, 6],
  [7, 13, 0, 6],
  [13, 7, 2, 0],
  [31, 29, 3, 4],
  [40, 9, 4, 4],
  [65, 63, 16, 16],
  [255, 257, 2, 3],
  [131, 137, 60, 69],
];

const SHAPES = [
  [0, 0],
  [0, 3],
  [3, 0],
  [1, 1],
  [7, 13],
  [33, 31],
  [3, 131],
  [65, 2],
];

export const cases: Case[] = [
  ...inEveryDType("blas level 2: gemv takes every trans, order and increment", async (t, dtype) => {
    for (const { shape, trans, layout } of combinations({
      shape: SHAPES,
      trans: TRANSPOSITIONS,
      layout: LAYOUTS,
    })) {
      const a = t.random.array(dtype, shape);
      await checkProduct(
        t,
        { routine: blas.gemv, storage: a, dense: transposed(a, trans), options: { trans } },
        layout,
      );
    }
  }),
  ...everywhere("blas level 2: gbmv reads nothing but the band", async (t, dtype) => {
    for (const { band, trans } of combinations({ band: BANDS, trans: TRANSPOSITIONS })) {
      const [m, n, kl, ku] = band;
      const problem = bandProblem(t, dtype, [m, n], kl, ku, trans);
      for (const layout of m > 100 ? LAYOUTS.slice(0, 2) : LAYOUTS)
        await checkProduct(t, problem, layout);
    }
  }),
  ...SQUARE_NAMES.flatMap((name) =>
    everywhere(`blas level 2: ${name} reads nothing but its triangle`, async (t, dtype) => {
      const check = async (
        [n, k]: number[],
        options: SquareOptions,
        layouts: readonly ViewKind[],
      ): Promise<void> => {
        const problem = squareProblem(
          t,
          name,
          dtype,
          [n, n],
          SQUARE[name].format === "band" ? { ...options, k } : options,
        );
        for (const layout of layouts) await checkProduct(t, problem, layout);
      };
      for (const options of optionsOf(name))
        for (const size of SMALL) await check(size, options, LAYOUTS);
      for (const size of LARGE)
        await check(size, t.random.pick(optionsOf(name)), LAYOUTS.slice(0, 2));
    }),
  ),
  {
    name: "blas level 2: stripes follow rows, columns and diagonals, and merge their splits",
    profile: "stress",
    async run(t) {
      await checkProduct(t, bandProblem(t, "float32", [2, 70, 67], 2, 3, "none"), "contiguous");
      await checkProduct(t, bandProblem(t, "float32", [70, 67], 2, 3, "none"), "transposed");
      await checkProduct(
        t,
        squareProblem(t, "hpmv", "complex64", [37, 37], { uplo: "lower" }),
        "reversed",
      );
      await checkProduct(
        t,
        squareProblem(t, "trmv", "float16", [19, 19], { uplo: "upper", diag: "unit" }),
        "contiguous",
      );
    },
  },
  {
    name: "blas level 2: products broadcast over a batch in no more launches",
    tier: "full",
    profile: "gpu",
    async run(t) {
      const problemsOf = (batch: number[]): Problem[] => [
        bandProblem(t, "float32", [...batch, 19, 17], 2, 1, "transpose"),
        ...SQUARE_NAMES.map((name) =>
          squareProblem(t, name, "float32", [...batch, 19, 19], {
            uplo: "lower",
            ...(SQUARE[name].format === "band" && { k: 2 }),
          }),
        ),
      ];
      for (const problem of problemsOf([2, 3])) await checkProduct(t, problem, "stepped");
      for (const { routine, storage, options } of problemsOf([])) {
        const [a, x] = [
          t.array<Float>(storage),
          t.array<Float>(t.random.array("float32", [5, 19])),
        ];
        const single = launchesOf(t, () => routine(a, x.slice(4), options as never));
        t.assert(
          launchesOf(t, () => routine(a, x, options as never)) <= single,
          `launches for ${showElement(options)}`,
        );
        await t.holds(
          routine(a, x, options as never).slice(4),
          await routine(a, x.slice(4), options as never).toArray(),
        );
      }
    },
  },
  {
    name: "blas level 2: a factor of 0 hides NaN from every product",
    tier: "full",
    async run(t) {
      const filled = (shape: readonly number[], value: Element): HostArray =>
        HostArray.from("float32", shape, () => value);
      const problems = [
        bandProblem(t, "float32", [5, 5], 1, 1, "none"),
        squareProblem(t, "symv", "float32", [5, 5], { uplo: "upper" }),
        squareProblem(t, "hpmv", "float32", [5, 5], { uplo: "lower" }),
      ];
      for (const { routine, storage, dense, options } of problems) {
        const call = (a: HostArray, y: number, update: object): GpuArray =>
          routine(t.array(a), t.array(filled([5], 1)), {
            ...options,
            ...update,
            out: t.array(filled([5], y)),
          } as never);
        const rowSums = sumsOf("float32", [5], (i) => range(5).map((j) => dense.at(i, j)));
        for (const zero of [0, t.device.array(0)]) {
          await t.expect(call(storage, NaN, { beta: zero }), rowSums.exact, rowSums);
          await t.expect(
            call(filled(storage.shape, poisonOf("float32")), 2, { alpha: zero, beta: 3 }),
            filled([5], 6),
          );
        }
      }
    },
  },
];
