// Whole powers, and the exponential.
import type { DType, GpuArray } from "@gpuarray/core";
import { checkFlag, checkInteger, checkOptions } from "@gpuarray/core/library";
import { exponentiate, SQUARINGS_OF_LARGE } from "./algorithms/exponential.js";
import { checkSquare } from "./arguments.js";
import { computedDType, type Computed } from "./dtypes.js";
import { copyByRows, identityLike, inDType } from "./matrices.js";
import { fallible, type CheckOption } from "./routine.js";
import { inverting } from "./solves.js";

const runInverse = inverting("matrixPower");

/** Frees each power as soon as the next is made. */
function raise(base: GpuArray, exponent: number): GpuArray {
  if (exponent <= 1) return copyByRows(exponent === 1 ? base : identityLike(base));
  using root = raise(base, Math.floor(exponent / 2));
  if (exponent % 2 === 0) return root.matmul(root);
  using square = root.matmul(root);
  return square.matmul(base);
}

/** Each matrix to a whole power, by repeated squaring. A negative one is a power of the inverse. */
export function matrixPower<D extends DType>(
  a: GpuArray<D>,
  n: number,
  options?: CheckOption,
): GpuArray<Computed<D>>;
export function matrixPower(a: GpuArray, n: number, options?: CheckOption): GpuArray {
  const { check = true } = checkOptions("matrixPower", options, ["check"]);
  checkSquare("matrixPower", "a", a);
  checkInteger("matrixPower", "n", n);
  checkFlag("matrixPower", "check", check);
  return a.device.scope(() =>
    raise(n < 0 ? runInverse(check, a).x : inDType(a, computedDType(a.dtype)), Math.abs(n)),
  );
}

const runExpm = fallible(
  "expm",
  `is too large to square back in ${SQUARINGS_OF_LARGE} steps`,
  exponentiate,
);

/** The exponential of each matrix, by scaling and squaring. */
export function expm<D extends DType>(a: GpuArray<D>, options?: CheckOption): GpuArray<Computed<D>>;
export function expm(a: GpuArray, options?: CheckOption): GpuArray {
  const { check } = checkOptions("expm", options, ["check"]);
  return runExpm(check, checkSquare("expm", "a", a)).x;
}
