import type { DType, FloatDType, IntegerDType } from "../dtype/dtypes.js";
import type { Shape } from "../layout/shape.js";
import type { DTypeOption, GpuArray } from "./array.js";

export interface RandomOptions {
  /** An integer from 0 to 2⁶⁴ - 1. By default it comes from the system's entropy. */
  readonly seed?: number | bigint;
}

export interface UniformOptions<D extends FloatDType = FloatDType> extends DTypeOption<D> {
  /** The least possible result; 0 by default. */
  readonly low?: number;
  /** What every result is less than; 1 by default. */
  readonly high?: number;
}

export interface NormalOptions<D extends FloatDType = FloatDType> extends DTypeOption<D> {
  /** The mean; 0 by default. */
  readonly loc?: number;
  /** The standard deviation; 1 by default. */
  readonly scale?: number;
}

export interface IntegersOptions<D extends IntegerDType = IntegerDType> extends DTypeOption<D> {
  /** The least possible result; 0 by default. */
  readonly low?: number | bigint;
  /** One more than the greatest possible result. */
  readonly high: number | bigint;
}

export interface ExponentialOptions<D extends FloatDType = FloatDType> extends DTypeOption<D> {
  /** What each result is multiplied by; 1 by default. */
  readonly scale?: number;
}

export interface GammaOptions<D extends FloatDType = FloatDType> extends ExponentialOptions<D> {
  /** What NumPy calls `shape`. The mean is `alpha · scale`. */
  readonly alpha: number;
}

export interface BetaOptions<D extends FloatDType = FloatDType> extends DTypeOption<D> {
  /** Above 0, as is `b`. The mean is `a / (a + b)`. */
  readonly a: number;
  readonly b: number;
}

export interface PoissonOptions<D extends IntegerDType = IntegerDType> extends DTypeOption<D> {
  /** The mean, up to 10¹⁸; 1 by default. */
  readonly lam?: number;
}

export interface BinomialOptions<D extends IntegerDType = IntegerDType> extends DTypeOption<D> {
  /** The number of trials, up to 10¹⁸. */
  readonly n: number | bigint;
  /** The chance that each succeeds. */
  readonly p: number;
}

export interface ChoiceOptions<D extends DType = DType> {
  /** An array whose slices along `axis` are picked, or a count of the integers from 0 that are. */
  readonly a: GpuArray<D> | number;
  /** A weight for each item, by default equal. They need not sum to 1. Bad ones make reads reject. */
  readonly p?: GpuArray;
  /** Whether an item can be picked again; true by default. */
  readonly replace?: boolean;
  /** 0 by default. */
  readonly axis?: number;
}

/**
 * A stream of random arrays. The nth depends only on the seed, on n and on its own arguments.
 * A generator belongs to no scope: it lives until it, or its device, is disposed.
 */
export interface RandomGenerator extends Disposable {
  /** Makes another generator repeat this one from its start. */
  readonly seed: bigint;
  /** Floats spread evenly over [low, high), with the same bits on every device. */
  uniform<D extends FloatDType = "float32">(
    shape: Shape | number,
    options?: UniformOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Normally distributed floats. Devices agree on them to within rounding. */
  normal<D extends FloatDType = "float32">(
    shape: Shape | number,
    options?: NormalOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Integers in [low, high), each exactly as likely as the next, and the same on every device. */
  integers<D extends IntegerDType = "int32">(
    shape: Shape | number,
    options: IntegersOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Exponentially distributed floats, whose mean is `scale`. */
  exponential<D extends FloatDType = "float32">(
    shape: Shape | number,
    options?: ExponentialOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Floats with a density in proportion to `x^(alpha - 1) · exp(-x / scale)`. */
  gamma<D extends FloatDType = "float32">(
    shape: Shape | number,
    options: GammaOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Floats from 0 to 1, with a density in proportion to `x^(a - 1) · (1 - x)^(b - 1)`. */
  beta<D extends FloatDType = "float32">(
    shape: Shape | number,
    options: BetaOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Counts of independent events, of which `lam` are expected. */
  poisson<D extends IntegerDType = "int32">(
    shape: Shape | number,
    options?: PoissonOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Counts of the successes in `n` independent trials. */
  binomial<D extends IntegerDType = "int32">(
    shape: Shape | number,
    options: BinomialOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Random picks from `a`. For an array, `shape` takes the place of `axis` in its shape. */
  choice<D extends DType = "int32">(
    shape: Shape | number,
    options: ChoiceOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** Puts the slices of `x` along `axis` (0) in random order, in place. */
  shuffle(x: GpuArray, options?: { readonly axis?: number }): void;
  /** The integers from 0 to `n - 1` in random order, the same on every device. */
  permutation(n: number): GpuArray<"int32">;
  /** Frees the generator's state. Arrays that it made live on. */
  dispose(): void;
}
