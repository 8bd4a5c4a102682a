// What the cases are written with: seeded inputs, and comparisons in the 2-norm.
import { take, type DType, type GpuArray, type Shape } from "@gpuarray/core";
import type { CaseContext, ConformanceCase } from "@gpuarray/core/conformance";
import { show } from "@gpuarray/core/library";
import type { FftOptions } from "../arguments.js";
import { computedOf, isComplex, partBytes, partOf, spectralOf } from "../dtypes.js";
import * as library from "../index.js";
import { product, range } from "../integers.js";
import { byDefinition, halfOf, type HostArray, type Name } from "./definitions.js";

/** A sum for every output takes too long past this many terms, so then some are sampled. */
const MOST_TERMS = 2 ** 20;
const SAMPLES = 24;

export const epsilonOf = (dtype: DType): number => (partBytes(dtype) === 8 ? 2 ** -52 : 2 ** -23);

export class Experiment {
  readonly device: CaseContext["device"];
  readonly assert: CaseContext["assert"];
  readonly #owned: GpuArray[] = [];
  #state: number;

  constructor({ device, assert, seed }: CaseContext) {
    [this.device, this.assert, this.#state] = [device, assert, seed];
  }

  /** Uniform in [0, 1), from MurmurHash3's finaliser. */
  uniform(): number {
    let word = (this.#state = (this.#state + 0x9e3779b9) | 0);
    for (const factor of [0x85ebca6b, 0xc2b2ae35]) word = Math.imul(word ^ (word >>> 16), factor);
    return (word >>> 0) / 2 ** 32;
  }

  below(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** The result of `compute`, which is disposed when the case ends. */
  own(compute: () => GpuArray): GpuArray {
    this.#owned.push(this.device.scope(compute));
    return this.#owned[this.#owned.length - 1];
  }

  end(): void {
    for (const array of this.#owned) array.dispose();
  }

  random(shape: Shape, dtype: DType): GpuArray {
    const length = product(shape) * (isComplex(dtype) ? 2 : 1);
    const parts = Float64Array.from({ length }, () => 2 * this.uniform() - 1);
    return this.own(() => this.device.array(parts, { shape, dtype }));
  }

  async download(x: GpuArray): Promise<HostArray> {
    const data = Float64Array.from((await x.data()) as ArrayLike<number>, Number);
    if (isComplex(x.dtype)) return { shape: x.shape, parts: data };
    const parts = new Float64Array(2 * data.length);
    data.forEach((re, i) => (parts[2 * i] = re));
    return { shape: x.shape, parts };
  }

  /** The promise for transforms of `n` elements in all: a relative error of at most 2·log₂(n)·ε. */
  async expectNear(label: string, found: GpuArray, wanted: HostArray, n: number): Promise<void> {
    const { shape, parts } = await this.download(found);
    let [error, size] = [0, 0];
    wanted.parts.forEach((part, i) => {
      error += (parts[i] - part) ** 2;
      size += part ** 2;
    });
    const [units, bound] = [
      Math.sqrt(error && error / size) / epsilonOf(found.dtype),
      2 * Math.log2(n),
    ];
    this.assert(
      show(shape) === show(wanted.shape) && units <= bound,
      `${label}: expected shape ${show(wanted.shape)} within ${bound.toFixed(1)}ε, ` +
        `got ${show(shape)} off by ${units.toFixed(1)}ε`,
    );
  }

  /** Holds a transform along one axis to its definition, and gives its result. */
  async expectRight(name: Name, x: GpuArray, options: FftOptions = {}): Promise<GpuArray> {
    const { axis = x.ndim - 1, norm = "backward" } = options;
    const { n = name === "irfft" ? 2 * (x.shape[axis] - 1) : x.shape[axis] } = options;
    const label = `${name} of ${x.dtype} ${show(x.shape)} with ${JSON.stringify(options)}`;
    const y = this.own(() => library[name](x, options));
    const [count, isCosine] = [name === "rfft" ? halfOf(n) : n, name.endsWith("dct")];
    const dtype = (isCosine ? computedOf : name === "irfft" ? partOf : spectralOf)(x.dtype);
    this.assert(y.dtype === dtype && y.shape[axis] === count, `${label} gave ${show(y)}`);

    const samples = [0, count - 1, ...range(SAMPLES).map(() => this.below(count))];
    const only = x.size * count > MOST_TERMS ? samples : undefined;
    const wanted = byDefinition(name, await this.download(x), { n, axis, norm, only });
    const found = only ? this.own(() => take(y, only, { axis })) : y;
    await this.expectNear(label, found, wanted, isCosine ? 2 * n : n);
    return y;
  }

  async expectExactly(label: string, compute: () => GpuArray, wanted: unknown): Promise<void> {
    const [found, text] = [await this.own(compute).toArray(), wanted].map((x) => JSON.stringify(x));
    this.assert(found === text, `${label}: expected ${text}, got ${found}`);
  }

  expectError(kind: new (message: string) => Error, pattern: RegExp, attempt: () => unknown): void {
    let error: unknown = "no error";
    try {
      this.device.scope(() => void attempt());
    } catch (thrown) {
      error = thrown;
    }
    this.assert(
      error instanceof kind && pattern.test(error.message),
      `expected ${kind.name} matching ${String(pattern)}, got ${String(error)}`,
    );
  }
}

export type Settings = Pick<ConformanceCase, "tier" | "profile" | "needs">;

export const QUICK: Settings = {};

/** A CPU's own kernels are the quick tier's, so the full tier gives it a GPU's. */
export const FULL: Settings = { tier: "full", profile: "gpu" };

export const DOUBLE: Settings = { ...FULL, needs: { dtypes: ["complex128"] } };

export const caseOf = (
  name: string,
  settings: Settings,
  run: (e: Experiment) => Promise<void> | void,
): ConformanceCase => ({
  name: `fft: ${name}`,
  ...settings,
  async run(context) {
    const experiment = new Experiment(context);
    try {
      await run(experiment);
    } finally {
      experiment.end();
    }
  },
});
