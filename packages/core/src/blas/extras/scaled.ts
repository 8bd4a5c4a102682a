// The extras that scale each element on its own.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { conjugate } from "../../ir/complex-parts.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { applyScaling, scaling, swapLastAxes } from "../../kernels/product.js";
import { widened } from "../../kernels/reduction.js";
import {
  ANY_MATRIX,
  batchOf,
  checkTransposition,
  checkUpdate,
  commonDType,
  updateTarget,
  type AlphaOption,
  type BlasDType,
  type Transposition,
  type Update,
  type UpdateOptions,
} from "../arguments.js";

const scaledProduct: Compute = ([x, y, ...factors]) => [
  applyScaling(widened(x).mul(widened(y)), factors),
];

function planHad(planner: Planner, x: GpuArray, y: GpuArray, update: Update): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { x, y, out: update.out });
  const length = x.shape.slice(-1);
  const batches = {
    x: batchOf(operation, "x", x, [undefined]),
    y: batchOf(operation, "y", y, length),
  };
  const out = updateTarget(planner, update, dtype, batches, length);
  mapInto(planner, scaledProduct, [x, y, ...scaling(update.alpha, update.beta, out)], [out]);
  return out;
}

/** The Hadamard product of two vectors: `out[i] = alpha · x[i] · y[i] + beta · out[i]`. */
export function had<D extends BlasDType>(
  x: GpuArray<D>,
  y: GpuArray<D>,
  options?: UpdateOptions<D>,
): GpuArray<D> {
  const update = checkUpdate("had", checkOptions("had", options, ["alpha", "beta", "out"]));
  const operands = [checkArray("had", "x", x), checkArray("had", "y", y)] as const;
  return run("had", planHad, ...operands, update) as GpuArray<D>;
}

const scaledCopy: Compute<Transposition> = ([x, ...factors], trans) => [
  applyScaling(widened(trans === "conjugate" ? conjugate(x) : x), factors),
];

function planOmatcopy(
  planner: Planner,
  a: GpuArray,
  trans: Transposition,
  update: Update,
): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { a, out: update.out });
  const batch = batchOf(operation, "a", a, ANY_MATRIX);
  const source = trans === "none" ? a : swapLastAxes(a);
  const out = updateTarget(planner, update, dtype, { a: batch }, source.shape.slice(-2));
  mapInto(planner, scaledCopy, [source, ...scaling(update.alpha, update.beta, out)], [out], trans);
  return out;
}

export interface OmatcopyOptions<D extends BlasDType> extends AlphaOption {
  readonly trans?: Transposition;
  /** Where the result goes. It is never read, and may be `a` itself. */
  readonly out?: GpuArray<D>;
}

/** A scaled copy of a matrix: `out = alpha · op(a)`. */
export function omatcopy<D extends BlasDType>(
  a: GpuArray<D>,
  options?: OmatcopyOptions<D>,
): GpuArray<D> {
  const checked = checkOptions("omatcopy", options, ["alpha", "trans", "out"]);
  return run(
    "omatcopy",
    planOmatcopy,
    checkArray("omatcopy", "a", a),
    checkTransposition("omatcopy", "trans", checked.trans),
    checkUpdate("omatcopy", checked),
  ) as GpuArray<D>;
}
