// Scaling by powers of two, which is exact, so that squares neither overflow nor vanish.
import { elementwise, exp2, floor, isfinite, log2, where, type GpuArray } from "@gpuarray/core";
import { computedDType, precisionOf, realOf } from "../dtypes.js";
import { largerPart } from "../kernels/scalars.js";
import { inDType } from "../matrices.js";

/** The exponent of a size, as a float. That of 0, ∞ or NaN is 0. */
export const exponentOf = elementwise(
  (size) =>
    isfinite(size)
      .and(size.gt(0))
      .select(floor(log2(size)), 0),
  {
    name: "scale",
  },
);

/** `x · 2^exponent`, in two steps, as the factor may not fit. Neither is infinite, so 0 stays 0. */
export const scaleBy = elementwise(
  (x, exponent) => {
    const least = precisionOf(exponent.dtype).leastExponent;
    const half = floor(exponent.mul(0.5));
    const factors = [half, exponent.sub(half)].map((own) => exp2(own.max(least).min(-least)));
    return x.mul(factors[0]).mul(factors[1]);
  },
  { name: "scale" },
);

const sizeOf = elementwise(largerPart, { name: "scale" });

export interface Scaled {
  /** The largest element along the axes is near 1. */
  readonly scaled: GpuArray;
  /** What `scaleBy` undoes that with, and what it is the exponent of. Both keep the axes. */
  readonly exponent: GpuArray;
  readonly largest: GpuArray;
}

export function scaleDown(a: GpuArray, axis: number[]): Scaled {
  const x = inDType(a, computedDType(a.dtype));
  const shape = a.shape.map((length, own) => (axis.includes(own - a.ndim) ? 1 : length));
  const largest =
    a.size > 0
      ? sizeOf(x).max({ axis, keepdims: true })
      : a.device.zeros(shape, { dtype: realOf(x.dtype) });
  const exponent = exponentOf(largest);
  return { scaled: scaleBy(x, exponent.neg()), exponent, largest };
}

export interface Iterated {
  /** A vector for each matrix. */
  readonly values: GpuArray;
  readonly failed: GpuArray;
}

/**
 * Runs an iteration on matrices that are scaled to about 1. One that is not finite fails, and zeros
 * stand in for it. The true values are the ones given, times 2 to the `exponent`.
 */
export function iterateScaled<R extends Iterated>(
  a: GpuArray,
  iterate: (scaled: GpuArray) => R,
): R & { readonly exponent: GpuArray } {
  const { scaled, exponent, largest } = scaleDown(a, [-2, -1]);
  const isFinite = isfinite(largest);
  const result = iterate(where(isFinite, scaled, 0));
  return {
    ...result,
    // A large matrix of zeros comes out with values near ε.
    values: where(largest.slice("...", 0).eq(0), 0, result.values),
    exponent: exponent.slice("...", 0),
    failed: where(isFinite.slice("...", 0, 0), result.failed, 1),
  };
}
