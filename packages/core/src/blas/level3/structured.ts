// Products with a symmetric, Hermitian or triangular matrix.
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { apartFrom } from "../../kernels/map.js";
import type { BlasDType } from "../arguments.js";
import {
  fromLeft,
  runSided,
  type SidedArguments,
  type SidedSymmetricOptions,
  type SidedTriangularOptions,
} from "./sided.js";
import { multiplyStructured } from "./structured-product.js";

function planProduct(planner: Planner, ...args: SidedArguments): GpuArray {
  const [, , , { alpha, beta }] = args;
  const { matrix, source, target, out } = fromLeft(planner, ...args);
  const [data, right] = [matrix.data, source].map((x) => apartFrom(planner, x, [out]));
  multiplyStructured(planner, { matrix: { ...matrix, data }, source: right, target, alpha, beta });
  return out;
}

/**
 * `out = alpha · a · b + beta · out`, or with `b · a` when `side` is `"right"`, for a symmetric `a`
 * of which only the `uplo` triangle is stored.
 */
export function symm<D extends BlasDType>(
  a: GpuArray<D>,
  b: GpuArray<D>,
  options: SidedSymmetricOptions<D>,
): GpuArray<D> {
  return runSided("symm", "symmetric", planProduct, [a, b, options]);
}

/** `symm` for a Hermitian `a`. The imaginary parts of its diagonal are taken to be 0. */
export function hemm<D extends BlasDType>(
  a: GpuArray<D>,
  b: GpuArray<D>,
  options: SidedSymmetricOptions<D>,
): GpuArray<D> {
  return runSided("hemm", "hermitian", planProduct, [a, b, options]);
}

/**
 * `alpha · op(a) · b`, or `alpha · b · op(a)` when `side` is `"right"`, for the `uplo` triangle of
 * `a`. Nothing is multiplied by the zeros of the other triangle, so NaN in `b` does not spread there.
 */
export function trmm<D extends BlasDType>(
  a: GpuArray<D>,
  b: GpuArray<D>,
  options: SidedTriangularOptions<D>,
): GpuArray<D> {
  return runSided("trmm", "triangular", planProduct, [a, b, options]);
}
