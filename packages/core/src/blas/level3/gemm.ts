import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray, Precision, PrecisionOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { checkPrecision, multiplyInto } from "../../kernels/product.js";
import {
  ANY_MATRIX,
  batchOf,
  checkTransposition,
  checkUpdate,
  commonDType,
  updateTarget,
  type BlasDType,
  type Transposition,
  type Update,
  type UpdateOptions,
} from "../arguments.js";
import { applyTransposition } from "../conjugate.js";
import { alphaOfSum } from "../factors.js";

function planGemm(
  planner: Planner,
  a: GpuArray,
  b: GpuArray,
  transA: Transposition,
  transB: Transposition,
  update: Update,
  precision: Precision,
): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { a, b, out: update.out });
  const batch = batchOf(operation, "a", a, ANY_MATRIX);
  const left = applyTransposition(a, transA);
  const [m, k] = left.shape.slice(-2);
  const batches = {
    a: batch,
    b: batchOf(operation, "b", b, transB === "none" ? [k, undefined] : [undefined, k]),
  };
  const right = applyTransposition(b, transB);
  const out = updateTarget(planner, update, dtype, batches, [m, right.shape[right.ndim - 1]]);
  multiplyInto(planner, left, right, out, alphaOfSum(update.alpha, k), update.beta, precision);
  return out;
}

/** `out = alpha · op(a) · op(b) + beta · out`. */
export function gemm<D extends BlasDType>(
  a: GpuArray<D>,
  b: GpuArray<D>,
  options?: UpdateOptions<D> &
    PrecisionOption & { readonly transA?: Transposition; readonly transB?: Transposition },
): GpuArray<D> {
  const checked = checkOptions("gemm", options, [
    "alpha",
    "beta",
    "out",
    "transA",
    "transB",
    "precision",
  ]);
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
    checkPrecision("gemm", checked.precision),
  ) as GpuArray<D>;
}
