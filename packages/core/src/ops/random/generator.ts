import { checkArray, checkFlag, checkInteger, checkOptions, run } from "../../api/arguments.js";
import { DISPOSE, INTERNALS, isGpuArray, type GpuArray } from "../../api/array.js";
import type { Context } from "../../api/context.js";
import { ScalarArgument } from "../../api/launch.js";
import type {
  BetaOptions,
  BinomialOptions,
  ChoiceOptions,
  ExponentialOptions,
  GammaOptions,
  IntegersOptions,
  NormalOptions,
  PoissonOptions,
  RandomGenerator,
  RandomOptions,
  UniformOptions,
} from "../../api/random.js";
import { itemSize, type DType, type FloatDType, type IntegerDType } from "../../dtype/dtypes.js";
import { workingOf } from "../../dtype/promotion.js";
import { ArgumentError, DisposedError } from "../../errors.js";
import { checkShape } from "../../layout/shape.js";
import { planChoice, planPermutation, planShuffle } from "./choice.js";
import { binomialParameters, counts, GREATEST_COUNT, poissonParameters } from "./counts.js";
import * as distributions from "./distributions.js";
import { createState, planDraw, type Distribution } from "./draw.js";
import { beta, betaParameters, gamma, gammaParameters } from "./gamma.js";
import {
  checkFinite,
  checkFloatDType,
  checkIntegerDType,
  checkSeed,
  checkSize,
  checkUpTo,
  checkWhole,
} from "./parameters.js";

/** Counts go past this too seldom to matter. */
const reachOf = (mean: number): bigint => BigInt(Math.ceil(mean + 10 * Math.sqrt(mean)));

export class PhiloxGenerator implements RandomGenerator {
  declare [Symbol.dispose]: () => void;
  readonly seed: bigint;
  #state: GpuArray | undefined;

  constructor(context: Context, options?: RandomOptions) {
    this.seed = checkSeed(checkOptions("random", options, ["seed"]).seed);
    this.#state = createState(context, this.seed);
    this.#state[INTERNALS].hold();
  }

  uniform<D extends FloatDType>(shape: unknown, options?: UniformOptions<D>): GpuArray<D> {
    const checked = checkOptions("uniform", options, ["low", "high", "dtype"]);
    const { low: from = 0, high: to = 1 } = checked;
    const dtype = checkFloatDType("uniform", checked.dtype);
    const low = checkFinite("uniform", "low", from, dtype);
    const high = checkFinite("uniform", "high", to, dtype);
    if (low >= high) {
      throw new ArgumentError(`uniform: low ${from} must be less than high ${to}, in ${dtype}.`);
    }
    const span = checkFinite("uniform", "high - low", high - low, workingOf(dtype) as FloatDType);
    return this.#draw("uniform", distributions.uniform, shape, dtype, [low, high, span]);
  }

  normal<D extends FloatDType>(shape: unknown, options?: NormalOptions<D>): GpuArray<D> {
    const checked = checkOptions("normal", options, ["loc", "scale", "dtype"]);
    const { loc = 0, scale = 1 } = checked;
    const dtype = checkFloatDType("normal", checked.dtype);
    checkFinite("normal", "loc", loc, dtype);
    checkSize("normal", "scale", scale, dtype);
    return this.#draw("normal", distributions.normal, shape, dtype, [loc, scale]);
  }

  integers<D extends IntegerDType>(shape: unknown, options: IntegersOptions<D>): GpuArray<D> {
    const checked = checkOptions("integers", options, ["low", "high", "dtype"]);
    const { low: from = 0, high: to } = checked;
    const [low, high] = [checkWhole("integers", "low", from), checkWhole("integers", "high", to)];
    if (low >= high)
      throw new ArgumentError(`integers: low ${low} must be less than high ${high}.`);
    const dtype = checkIntegerDType("integers", low, high - 1n, checked.dtype);
    const bits = itemSize(dtype) === 8 ? 64 : 32;
    const parameters = distributions.integerParameters(low, high - low, bits);
    return this.#draw("integers", distributions.integers, shape, dtype, parameters);
  }

  exponential<D extends FloatDType>(shape: unknown, options?: ExponentialOptions<D>): GpuArray<D> {
    const checked = checkOptions("exponential", options, ["scale", "dtype"]);
    const { scale = 1 } = checked;
    const dtype = checkFloatDType("exponential", checked.dtype);
    checkSize("exponential", "scale", scale, dtype);
    return this.#draw("exponential", distributions.exponential, shape, dtype, [scale]);
  }

  gamma<D extends FloatDType>(shape: unknown, options: GammaOptions<D>): GpuArray<D> {
    const checked = checkOptions("gamma", options, ["alpha", "scale", "dtype"]);
    const { scale = 1 } = checked;
    const dtype = checkFloatDType("gamma", checked.dtype);
    const alpha = checkSize("gamma", "alpha", checked.alpha, workingOf(dtype) as FloatDType);
    const parameters = gammaParameters(alpha, checkSize("gamma", "scale", scale, dtype));
    return this.#draw("gamma", gamma, shape, dtype, parameters);
  }

  beta<D extends FloatDType>(shape: unknown, options: BetaOptions<D>): GpuArray<D> {
    const checked = checkOptions("beta", options, ["a", "b", "dtype"]);
    const dtype = checkFloatDType("beta", checked.dtype);
    const [a, b] = (["a", "b"] as const).map((name) =>
      checkSize("beta", name, checked[name], workingOf(dtype) as FloatDType, "above"),
    );
    return this.#draw("beta", beta, shape, dtype, betaParameters(a, b));
  }

  poisson<D extends IntegerDType>(shape: unknown, options?: PoissonOptions<D>): GpuArray<D> {
    const checked = checkOptions("poisson", options, ["lam", "dtype"]);
    const { lam = 1 } = checked;
    const reach = reachOf(checkUpTo("poisson", "lam", lam, GREATEST_COUNT));
    const dtype = checkIntegerDType("poisson", 0n, reach, checked.dtype);
    return this.#draw("poisson", counts, shape, dtype, poissonParameters(lam));
  }

  binomial<D extends IntegerDType>(shape: unknown, options: BinomialOptions<D>): GpuArray<D> {
    const checked = checkOptions("binomial", options, ["n", "p", "dtype"]);
    const n = checkWhole("binomial", "n", checked.n);
    const p = checkUpTo("binomial", "p", checked.p, 1);
    const reach = reachOf(checkUpTo("binomial", "n", Number(n), GREATEST_COUNT) * p);
    const dtype = checkIntegerDType("binomial", 0n, n < reach ? n : reach, checked.dtype);
    return this.#draw("binomial", counts, shape, dtype, binomialParameters(n, p));
  }

  choice<D extends DType>(shape: unknown, options: ChoiceOptions<D>): GpuArray<D> {
    const checked = checkOptions("choice", options, ["a", "p", "replace", "axis"]);
    const { a, p, replace = true, axis = 0 } = checked;
    return run(
      "choice",
      planChoice,
      this.#stateFor("choice"),
      checkShape("choice", shape),
      isGpuArray(a) ? a : checkInteger("choice", "a, unless it is a GpuArray,", a, 0),
      p === undefined ? p : checkArray("choice", "p", p),
      checkFlag("choice", "replace", replace),
      axis,
    ) as GpuArray<D>;
  }

  shuffle(x: GpuArray, options?: { readonly axis?: number }): void {
    const { axis = 0 } = checkOptions("shuffle", options, ["axis"]);
    run("shuffle", planShuffle, this.#stateFor("shuffle"), checkArray("shuffle", "x", x), axis);
  }

  permutation(n: number): GpuArray<"int32"> {
    checkInteger("permutation", "n", n, 0);
    if (n >= 2 ** 31) throw new ArgumentError(`permutation: n must fit in int32, not ${n}.`);
    return run("permutation", planPermutation, this.#stateFor("permutation"), n);
  }

  dispose(): void {
    this.#state?.dispose();
    this.#state = undefined;
  }

  #stateFor(operation: string): GpuArray {
    if (this.#state) return this.#state;
    throw new DisposedError(
      `${operation}: the generator was disposed. device.random makes another.`,
    );
  }

  #draw<D extends DType>(
    operation: string,
    distribution: Distribution,
    shape: unknown,
    dtype: DType,
    parameters: readonly (number | bigint)[],
  ): GpuArray<D> {
    return run(
      operation,
      planDraw,
      this.#stateFor(operation),
      distribution,
      checkShape(operation, shape),
      dtype,
      parameters.map((parameter) => new ScalarArgument(parameter)),
    ) as GpuArray<D>;
  }

  static {
    this.prototype[DISPOSE] = function (this: PhiloxGenerator) {
      this.dispose();
    };
  }
}
