// How the BLAS cases spread over dtypes, profiles, sizes and views.
import type { blas, Complex } from "../../../index.js";
import { BLAS_DTYPES } from "../../blas-storage.js";
import { forDTypes, type Case, type ProfileName } from "../../case.js";
import { isComplex } from "../../numbers.js";
import type { Trial } from "../../trial.js";

export type Float = blas.BlasDType;

/** Row-major and column-major order, and increments of -1 and 2. */
export const LAYOUTS = ["contiguous", "transposed", "reversed", "stepped"] as const;

/** Kernels differ by profile in their indexing, which no dtype changes, so a few pairings do. */
const PAIRINGS: readonly (readonly [ProfileName, Float])[] = [
  ["stress", "float16"],
  ["stress", "complex64"],
  ["gpu", "float32"],
  ["wide", "float32"],
];

type Check = (t: Trial, dtype: Float) => Promise<void>;

/** A full-tier case in every dtype, for routines whose engines have their own cases for profiles. */
export const inEveryDType = (name: string, run: Check): Case[] =>
  forDTypes(BLAS_DTYPES, [], (dtype) => ({ name, run: (t) => run(t, dtype) }));

/** A full-tier case in every dtype, and under every profile. */
export const everywhere = (name: string, run: Check): Case[] => [
  ...inEveryDType(name, run),
  ...PAIRINGS.map(([profile, dtype]): Case => ({
    name: `${name} (${dtype}, ${profile} profile)`,
    tier: "full",
    profile,
    run: (t) => run(t, dtype),
  })),
];

/** An `alpha` and a `beta` that every dtype holds exactly. */
export const factorsFor = (dtype: Float): Record<"alpha" | "beta", number | Complex> =>
  isComplex(dtype)
    ? { alpha: { re: 1.5, im: -0.5 }, beta: { re: -0.25, im: 2 } }
    : { alpha: 1.5, beta: -0.25 };

/** Every way to take one value for each key. */
export function combinations<T extends object>(choices: {
  readonly [K in keyof T]: readonly T[K][];
}): T[] {
  return Object.entries<readonly unknown[]>(choices).reduce<object[]>(
    (partial, [key, values]) =>
      partial.flatMap((some) => values.map((value) => ({ ...some, [key]: value }))),
    [{}],
  ) as T[];
}

/** The launches that `work` takes. */
export function launchesOf(t: Trial, work: () => unknown): number {
  const before = t.device.stats().launches;
  work();
  return t.device.stats().launches - before;
}
