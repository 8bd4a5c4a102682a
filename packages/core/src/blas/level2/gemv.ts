import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { multiplyInto } from "../../kernels/product.js";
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
