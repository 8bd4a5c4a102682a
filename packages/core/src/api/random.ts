import type { FloatDType, IntegerDType } from "../dtype/dtypes.js";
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
  /** The integers from 0 to `n - 1` in random order, the same on every device. */
  permutation(n: number): GpuArray<"int32">;
  /** Frees the generator's state. Arrays that it made live on. */
  dispose(): void;
}
