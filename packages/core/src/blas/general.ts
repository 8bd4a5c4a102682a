// Products of dense matrices, with matrices and with vectors.
import { checkArray, checkOptions, run } from "../api/arguments.js";
import type { GpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { multiplyInto } from "../kernels/product.js";
import {
  batchOf,
  checkTransposition,
  checkUpdate,
  commonDType,
  updateTarget,
  type BlasDType,
  type Transposition,
  type Update,
  type UpdateOptions,
} from "./arguments.js";
import { applyTransposition } from "./conjugate.js";

const ANY_MATRIX = [undefined, undefined];

function planGemm(
  planner: Planner,
  a: GpuArray,
  b: GpuArray,
  transA: Transposition,
  transB: Transposition,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { a, b, out: update.out });
  const batch = batchOf(operation, "a", a, ANY_MATRIX);
  const left = applyTransposition(a, transA);
  const [m, k] = left.shape.slice(-2);
  const batches = [
    batch,
    batchOf(operation, "b", b, transB === "none" ? [k, undefined] : [undefined, k]),
  ];
  const right = applyTransposition(b, transB);
  const out = updateTarget(planner, update, dtype, batches, [m, right.shape[right.ndim - 1]]);
  multiplyInto(planner, left, right, out, update.alpha, update.beta);
  return out;
}

/** `out = alpha · op(a) · op(b) + beta · out`. */
export function gemm<D extends BlasDType>(
  a: GpuArray<D>,
  b: GpuArray<D>,
  options?: UpdateOptions<D> & { readonly transA?: Transposition; readonly transB?: Transposition },
): GpuArray<D> {
  const checked = checkOptions("gemm", options, ["alpha", "beta", "out", "transA", "transB"]);
  const transA = checkTransposition("gemm", "transA", checked.transA);
  const transB = checkTransposition("gemm", "transB", checked.transB);
  return run(
    "gemm",
    planGemm,
    checkArray("gemm", "a", a),
    checkArray("gemm", "b", b),
    transA,
    transB,
    checkUpdate("gemm", checked),
  ) as GpuArray<D>;
}

function planGemv(
  planner: Planner,
  a: GpuArray,
  x: GpuArray,
  trans: Transposition,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { a, x, out: update.out });
  const batch = batchOf(operation, "a", a, ANY_MATRIX);
  const matrix = applyTransposition(a, trans);
  const [m, n] = matrix.shape.slice(-2);
  const out = updateTarget(planner, update, dtype, [batch, batchOf(operation, "x", x, [n])], [m]);
  multiplyInto(
    planner,
    matrix,
    x.slice("...", null),
    out.slice("...", null),
    update.alpha,
    update.beta,
  );
  return out;
}

/** `out = alpha · op(a) · x + beta · out`. */
export function gemv<D extends BlasDType>(
  a: GpuArray<D>,
  x: GpuArray<D>,
  options?: UpdateOptions<D> & { readonly trans?: Transposition },
): GpuArray<D> {
  const checked = checkOptions("gemv", options, ["alpha", "beta", "out", "trans"]);
  const trans = checkTransposition("gemv", "trans", checked.trans);
  return run(
    "gemv",
    planGemv,
    checkArray("gemv", "a", a),
    checkArray("gemv", "x", x),
    trans,
    checkUpdate("gemv", checked),
  ) as GpuArray<D>;
}
