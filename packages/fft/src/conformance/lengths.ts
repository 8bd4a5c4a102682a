// Each way to transform a line, against the definitions and by its properties.
import type { DType } from "@gpuarray/core";
import type { ConformanceCase } from "@gpuarray/core/conformance";
import { NORMS } from "../arguments.js";
import { partOf } from "../dtypes.js";
import { fft, ifft, nextFastLen, type FftOptions } from "../index.js";
import { range } from "../integers.js";
import { halfOf, turn } from "./definitions.js";
import {
  caseOf,
  DOUBLE,
  epsilonOf,
  FULL,
  QUICK,
  type Experiment,
  type Settings,
} from "./experiment.js";

type Check = (e: Experiment, n: number, dtype: DType) => Promise<unknown>;

/** Short lines come in batches that end in the middle of a tile. */
const batchFor = (n: number): number => (n <= 64 ? 131 : n <= 2 ** 14 ? 3 : 1);

const optionsFor = (e: Experiment, n: number): FftOptions => ({ n, norm: NORMS[e.below(3)] });

const complex: Check = async (e, n, dtype) => {
  const x = e.random([batchFor(n), n], dtype);
  for (const name of ["fft", "ifft"] as const) await e.expectRight(name, x, optionsFor(e, n));
};

const real: Check = async (e, n, dtype) => {
  await e.expectRight("rfft", e.random([batchFor(n), n], partOf(dtype)), optionsFor(e, n));
  await e.expectRight("irfft", e.random([batchFor(n), halfOf(n)], dtype), optionsFor(e, n));
};

const cosine: Check = async (e, n, dtype) => {
  const x = e.random([batchFor(n), n], dtype);
  for (const name of ["dct", "idct"] as const) await e.expectRight(name, x, optionsFor(e, n));
};

const normOf = (parts: Float64Array): number =>
  Math.sqrt(parts.reduce((sum, part) => sum + part ** 2, 0));

/** These see every element, where a long line's definition is only sampled. */
const properties: Check = async (e, n, dtype) => {
  const x = e.random([n], dtype);
  const [given, y] = [await e.download(x), await e.expectRight("fft", x, { norm: "ortho" })];
  const back = e.own(() => ifft(y, { norm: "ortho" }));
  await e.expectNear(`the round trip of ${n}`, back, given, n * n);

  const { shape, parts } = await e.download(y);
  const drift = Math.abs(normOf(parts) / normOf(given.parts) - 1);
  e.assert(drift <= 2 * Math.log2(n) * epsilonOf(dtype), `the norm of ${n} drifted by ${drift}`);

  const shift = 1 + e.below(n - 1);
  for (const k of range(n)) {
    const [[re, im], [c, s]] = [parts.subarray(2 * k), turn(k * shift, n)];
    parts.set([re * c - im * s, re * s + im * c], 2 * k);
  }
  const rolled = given.parts.map((_, i) => given.parts[(i + 2 * (n - shift)) % (2 * n)]);
  const shifted = e.own(() => fft(e.device.array(rolled, { dtype }), { norm: "ortho" }));
  await e.expectNear(`a shift of ${n} by ${shift}`, shifted, { shape, parts }, n * n);
};

const complexInEveryWay: Check = async (...args) => {
  await complex(...args);
  await properties(...args);
};

const over = (
  name: string,
  settings: Settings,
  check: Check,
  lengths: readonly number[] | ((e: Experiment) => number[]),
  dtype: DType = settings === DOUBLE ? "complex128" : "complex64",
): ConformanceCase =>
  caseOf(name, settings, async (e) => {
    for (const n of typeof lengths === "function" ? lengths(e) : lengths) await check(e, n, dtype);
  });

/** One length from each of some ranges that grow sixteenfold. */
const spread = (e: Experiment): number[] =>
  [6, 10, 14].map((least) => Math.ceil(2 ** (least + 4 * e.uniform())));

const ON_GPU: Settings = { profile: "gpu" };

export const lengthCases: ConformanceCase[] = [
  over("complex rows, with a GPU's kernels", ON_GPU, complex, [240]),
  over("real rows of a prime length, twice over", QUICK, real, [2 * 37]),
  over("cosines of real rows", QUICK, cosine, [6], "float32"),

  ...range(8).map((eighth) => {
    const lengths = range(8).map((i) => 8 * eighth + i + 1);
    return over(
      `every length from ${lengths[0]} to ${lengths[7]}`,
      FULL,
      complexInEveryWay,
      lengths,
    );
  }),
  over("rows of three stages", FULL, complex, [1000, 1024]),
  over("rows whose parts take turns in shared memory", FULL, complexInEveryWay, [8192]),
  over("rows that are longer than shared memory", FULL, complexInEveryWay, [13_125, 16_384]),
  over("prime rows in one pass", FULL, complex, [1009, 2053]),
  over("a spread of fast lengths", FULL, properties, (e) => spread(e).map((n) => nextFastLen(n))),
  over("a spread of any lengths", FULL, properties, spread),
  over("rows of three passes", FULL, properties, [13 ** 5]),
  over("rows, with the device's own profile", { tier: "full" }, complex, [17, 1001, 1024, 4096]),
  over("short real rows", FULL, real, [1, 2, 3, 4, 6, 15, 37]),
  over("real rows of one pass", FULL, real, [1024, 2 ** 14]),
  over("real rows of several passes", FULL, real, [2 ** 15]),
  over("a spread of real rows", FULL, real, (e) => [1 + e.below(64), 2 * (33 + e.below(500))]),
  over("cosines of real rows of each kind", FULL, cosine, [1, 5, 74, 2 ** 15], "float32"),
  over("cosines of complex rows", FULL, cosine, [12]),
  over("complex128 rows", DOUBLE, complex, [3, 37, 4096, 30_030]),
  over("float64 rows", DOUBLE, real, [600]),
  over("cosines of float64 rows", DOUBLE, cosine, [30], "float64"),
];
