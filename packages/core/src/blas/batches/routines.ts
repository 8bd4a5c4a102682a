// BLAS over lists of views. Problems take effect in list order, so an output may repeat.
import { checkFlag, checkOperand, checkOptions } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import { ONE } from "../../kernels/product.js";
import {
  checkAlpha,
  checkTransposition,
  type AlphaOption,
  type BlasDType,
  type Coefficient,
  type Transposition,
} from "../arguments.js";
import { generalMatrix, transposed, type Matrix } from "../formats.js";
import { axpy } from "../level1/index.js";
import { gemv, gerc, geru } from "../level2/index.js";
import { gemm } from "../level3/index.js";
import { runLists, type Factors } from "./lists.js";

type List<D extends BlasDType> = readonly GpuArray<D>[];

export interface ListOptions<D extends BlasDType> extends AlphaOption {
  /** The array that each problem updates. */
  readonly out: List<D>;
}

export interface ScaledListOptions<D extends BlasDType> extends ListOptions<D> {
  /** The factor of what `out` holds; 0 by default. An output that repeats is scaled each time. */
  readonly beta?: Coefficient;
}

const column = (x: GpuArray): GpuArray => x.slice(":", null);

const matrixOf = (routine: string, data: GpuArray, trans: Transposition = "none"): Matrix =>
  transposed(generalMatrix(routine, "a", data), trans);

const checkFactors = (routine: string, alpha: unknown, beta: unknown = 0): Factors => ({
  alpha: checkAlpha(routine, alpha),
  beta: checkOperand(routine, "beta", beta),
});

/** `out[i] += alpha · x[i]`, for lists of vectors. */
export function axpyBatch<D extends BlasDType>(x: List<D>, options: ListOptions<D>): List<D> {
  const name = "axpyBatch";
  const checked = checkOptions(name, options, ["alpha", "out"]);
  runLists({
    name,
    lists: [
      ["x", x, 1],
      ["out", checked.out, 1],
    ],
    ...checkFactors(name, checked.alpha, ONE),
    asProduct: ([x, out]) => ({ a: matrixOf(name, column(x)), out: column(out) }),
    solve: ([x, out], { alpha }) => axpy(x, { alpha, out }),
  });
  return options.out;
}

/** `out[i] += alpha · x[i] · y[i]ᵀ`, or with `conjugate` `y[i]ᴴ`, for lists of vectors and matrices. */
export function gerBatch<D extends BlasDType>(
  x: List<D>,
  y: List<D>,
  options: ListOptions<D> & { readonly conjugate?: boolean },
): List<D> {
  const name = "gerBatch";
  const checked = checkOptions(name, options, ["alpha", "out", "conjugate"]);
  const isConjugated = checkFlag(name, "conjugate", checked.conjugate ?? false);
  runLists({
    name,
    lists: [
      ["x", x, 1],
      ["y", y, 1],
      ["out", checked.out, 2],
    ],
    ...checkFactors(name, checked.alpha, ONE),
    asProduct: ([x, y, out]) => ({
      a: matrixOf(name, column(x)),
      b: matrixOf(name, column(y), isConjugated ? "conjugate" : "transpose"),
      out,
    }),
    solve: ([x, y, out], { alpha }) => (isConjugated ? gerc : geru)(x, y, { alpha, out }),
  });
  return options.out;
}

/** `out[i] = alpha · op(a[i]) · x[i] + beta · out[i]`, for lists of matrices and vectors. */
export function gemvBatch<D extends BlasDType>(
  a: List<D>,
  x: List<D>,
  options: ScaledListOptions<D> & { readonly trans?: Transposition },
): List<D> {
  const name = "gemvBatch";
  const checked = checkOptions(name, options, ["alpha", "beta", "out", "trans"]);
  const trans = checkTransposition(name, "trans", checked.trans);
  runLists({
    name,
    lists: [
      ["a", a, 2],
      ["x", x, 1],
      ["out", checked.out, 1],
    ],
    ...checkFactors(name, checked.alpha, checked.beta),
    asProduct: ([a, x, out]) => ({
      a: matrixOf(name, a, trans),
      b: matrixOf(name, column(x)),
      out: column(out),
    }),
    solve: ([a, x, out], factors) => gemv(a, x, { ...factors, trans, out }),
  });
  return options.out;
}

/** `out[i] = alpha · op(a[i]) · op(b[i]) + beta · out[i]`, for lists of matrices. */
export function gemmBatch<D extends BlasDType>(
  a: List<D>,
  b: List<D>,
  options: ScaledListOptions<D> & {
    readonly transA?: Transposition;
    readonly transB?: Transposition;
  },
): List<D> {
  const name = "gemmBatch";
  const checked = checkOptions(name, options, ["alpha", "beta", "out", "transA", "transB"]);
  const transA = checkTransposition(name, "transA", checked.transA);
  const transB = checkTransposition(name, "transB", checked.transB);
  runLists({
    name,
    lists: [
      ["a", a, 2],
      ["b", b, 2],
      ["out", checked.out, 2],
    ],
    ...checkFactors(name, checked.alpha, checked.beta),
    asProduct: ([a, b, out]) => ({
      a: matrixOf(name, a, transA),
      b: matrixOf(name, b, transB),
      out,
    }),
    solve: ([a, b, out], factors) => gemm(a, b, { ...factors, transA, transB, out }),
  });
  return options.out;
}
