// Turns a routine's entry in a table into cases, across its options, dtypes, views and sizes.
import type { blas, GpuArray, Shape } from "../../../index.js";
import { BLAS_DTYPES } from "../../blas-storage.js";
import { sumsOf } from "../../bounds.js";
import { forDTypes, type Case, type ProfileName } from "../../case.js";
import { range, sizeOf, type HostArray } from "../../host-array.js";
import { times, type Element } from "../../numbers.js";
import { VIEWS, type ViewKind } from "../../placement.js";
import type { Trial } from "../../trial.js";

export type Float = blas.BlasDType;

export interface Settings {
  readonly uplo: blas.Uplo;
  readonly side: blas.Side;
  readonly diag: blas.Diag;
  readonly trans: blas.Transposition;
  readonly transB: blas.Transposition;
}

/** One call. Each routine says what its two sizes mean. */
export interface Problem extends Settings {
  readonly dtype: Float;
  readonly view: ViewKind;
  readonly batch: readonly number[];
  /** The order of the square matrix. */
  readonly n: number;
  readonly other: number;
}

export interface Routine {
  readonly name: string;
  /** The values that each of its options can take. */
  readonly choices: { readonly [K in keyof Settings]?: readonly Settings[K][] };
  /** The dtype that the quick tier tries it in, if any. */
  readonly quick?: Float;
  /** For the quick tier and the views, if small sizes would otherwise miss some of its kernels. */
  readonly profile?: ProfileName;
  /** By default all that BLAS has. */
  readonly dtypes?: readonly Float[];
  /** Whether a large one goes through the general product. */
  readonly hasLargeForm?: boolean;
  readonly check: (t: Trial, problem: Problem) => Promise<void>;
}

const DEFAULTS: Settings = {
  uplo: "lower",
  side: "left",
  diag: "nonunit",
  trans: "none",
  transB: "none",
};

const combinationsOf = ({ choices }: Routine): Settings[] =>
  Object.entries(choices).reduce(
    (partial, [option, values]) =>
      partial.flatMap((settings) => values.map((value) => ({ ...settings, [option]: value }))),
    [DEFAULTS],
  );

type Sizes = readonly (readonly [n: number, other: number])[];

const around = (edge: number, other: number): Sizes =>
  [-1, 0, 1].map((step) => [edge + step, other - step]);

/** Empty, tiny and prime, then either side of each edge that the profile gives a tile or a block. */
const EDGES: Record<ProfileName, Sizes> = {
  default: [
    [0, 3],
    [3, 0],
    [1, 1],
    [2, 5],
    [5, 1],
    ...around(16, 16),
    ...around(32, 32),
    ...around(64, 2),
    ...around(128, 2),
  ],
  gpu: [[7, 13], ...around(16, 8), ...around(64, 16), [13, 65], [129, 9]],
  stress: [...around(8, 16), ...around(16, 32), ...around(32, 8), [97, 3]],
  wide: [[35, 9]],
};

/** The cases of one routine. Options are crossed with dtypes and views, and take turns over sizes. */
export function casesOf(routine: Routine): Case[] {
  const { dtypes = BLAS_DTYPES, quick, profile } = routine;
  const name = `blas matrices: ${routine.name}`;
  const combinations = combinationsOf(routine);
  const narrow = dtypes.includes("float32") ? "float32" : "complex64";
  const crossed = (base: Omit<Problem, keyof Settings>): Problem[] =>
    combinations.map((settings) => ({ ...base, ...settings }));
  const inTurn = (t: Trial, dtype: Float, sizes: Sizes, from = combinations): Problem[] =>
    sizes.map(([n, other]) => ({
      dtype,
      view: "offset",
      batch: [],
      n,
      other,
      ...t.random.pick(from),
    }));
  const checking =
    (problems: (t: Trial) => Problem[]): Case["run"] =>
    async (t) => {
      for (const problem of problems(t)) await routine.check(t, problem);
    };

  return [
    ...(quick ? [quick] : []).map((dtype): Case => ({
      name: `${name} takes the last choice of each option (${dtype})`,
      profile,
      run: checking((t) => inTurn(t, dtype, [[70, 11]], combinations.slice(-1))),
    })),
    ...forDTypes(dtypes, [], (dtype) => ({
      name: `${name} spans several tiles`,
      run: checking((t) => inTurn(t, dtype, [[133, 5]])),
    })),
    ...forDTypes(dtypes, [], (dtype) => ({
      name: `${name} takes every combination of options, in batches`,
      profile: "stress",
      run: checking(() => crossed({ dtype, view: "offset", batch: [2], n: 35, other: 9 })),
    })),
    ...forDTypes(routine.hasLargeForm ? dtypes : [], [], (dtype) => ({
      name: `${name} goes through the general product when it is large`,
      profile: "stress",
      run: checking((t) => [
        ...(dtype === "complex64"
          ? crossed({ dtype, view: "offset", batch: [], n: 129, other: 32 })
          : []),
        ...inTurn(t, dtype, [
          [128, 32],
          [197, 33],
        ]).map((own) => ({ ...own, batch: [2] })),
      ]),
    })),
    ...VIEWS.filter((view) => view !== "offset").map((view): Case => ({
      name: `${name} takes every combination of options, in ${view} views`,
      tier: "full",
      profile,
      run: checking(() =>
        crossed({ dtype: narrow, view, batch: [], n: view === "contiguous" ? 36 : 34, other: 12 }),
      ),
    })),
    ...Object.entries(EDGES).map(([own, sizes]): Case => ({
      name: `${name} takes sizes on either side of each edge (${own} profile)`,
      tier: "full",
      profile: own as ProfileName,
      run: checking((t) => inTurn(t, narrow, sizes)),
    })),
  ];
}

/** A factor with an imaginary part where the dtype has one, and no rounding in any. */
export const factorFor = (dtype: Float, re: number): Element & blas.Coefficient =>
  dtype.startsWith("complex") ? { re, im: 0.75 } : re;

/** Where one matrix of a batch starts. An operand has all the batch axes, or none. */
const startOf = ({ shape }: HostArray, batch: readonly number[]): number =>
  shape.slice(0, -2).reduce((flat, length, axis) => flat * length + batch[axis], 0) *
  sizeOf(shape.slice(-2));

/** The terms of element `at` of `alpha · left · right`. */
export function productTerms(
  alpha: Element,
  left: HostArray,
  right: HostArray,
  at: readonly number[],
): Element[] {
  const [batch, [i, j]] = [at.slice(0, -2), at.slice(-2)];
  const [depth, columns] = right.shape.slice(-2);
  const [row, top] = [startOf(left, batch) + i * depth, startOf(right, batch) + j];
  return range(depth).map((p) =>
    times(alpha, times(left.values[row + p], right.values[top + p * columns])),
  );
}

/** Compares a result with the sums of its terms, under a bound that grows with their number. */
export function expectSums(
  t: Trial,
  problem: Problem,
  result: GpuArray,
  shape: Shape,
  terms: (at: number[]) => Element[],
): Promise<void> {
  const sums = sumsOf(problem.dtype, shape, (...at) => terms(at));
  return t.expect(result, sums.exact, { ...sums, label: JSON.stringify(problem) });
}
