// The routines that move and scale vectors.
import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { mapInto, passThrough, type Compute } from "../../kernels/map.js";
import { ONE, scaled, ZERO, type Factor } from "../../kernels/product.js";
import { widened } from "../../kernels/reduction.js";
import {
  checkAlpha,
  commonDType,
  lengthOf,
  updateTarget,
  type AccumulateOptions,
  type AlphaOption,
  type BlasDType,
  type Update,
} from "../arguments.js";
import { multiply } from "../factors.js";
import { checkPair, updatePair } from "./pairs.js";

/** The array for a result that has an element for each of `x`. */
function targetLike(planner: Planner, x: GpuArray, update: Update): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { x, out: update.out });
  return updateTarget(planner, update, dtype, { x: x.shape.slice(0, -1) }, [
    lengthOf(operation, "x", x),
  ]);
}

const exchange: Compute = ([x, y]) => [y, x];

function planSwap(planner: Planner, x: GpuArray, y: GpuArray): void {
  checkPair(planner.operation, x, y);
  updatePair(planner, exchange, x, y);
}

/** Exchanges the elements of `x` and `y`. */
export function swap<D extends BlasDType>(x: GpuArray<D>, y: GpuArray<D>): void {
  run("swap", planSwap, checkArray("swap", "x", x), checkArray("swap", "y", y));
}

function planCopy(planner: Planner, x: GpuArray, out: MaybeArray): GpuArray {
  const result = targetLike(planner, x, { alpha: ONE, beta: ZERO, out });
  mapInto(planner, passThrough, [x], [result]);
  return result;
}

/** `out = x`. */
export function copy<D extends BlasDType>(
  x: GpuArray<D>,
  options?: { readonly out?: GpuArray<D> },
): GpuArray<D> {
  const { out } = checkOptions("copy", options, ["out"]);
  return run("copy", planCopy, checkArray("copy", "x", x), checkOut("copy", out)) as GpuArray<D>;
}

const scale: Compute = ([alpha, x]) => [multiply(alpha, x)];

function planScal(planner: Planner, x: GpuArray, alpha: Factor, out: MaybeArray): GpuArray {
  const result = targetLike(planner, x, { alpha, beta: ZERO, out });
  mapInto(planner, scale, [alpha, x], [result]);
  return result;
}

/** `out = alpha · x`. As in netlib, this is a plain product: NaN stays NaN when `alpha` is 0. */
export function scal<D extends BlasDType>(
  x: GpuArray<D>,
  options?: AlphaOption & { readonly out?: GpuArray<D> },
): GpuArray<D> {
  const { alpha, out } = checkOptions("scal", options, ["alpha", "out"]);
  const vector = checkArray("scal", "x", x);
  return run(
    "scal",
    planScal,
    vector,
    checkAlpha("scal", alpha),
    checkOut("scal", out),
  ) as GpuArray<D>;
}

const addScaled: Compute = ([alpha, x, y]) => [scaled(alpha, widened(x)).add(y)];

function planAxpy(planner: Planner, x: GpuArray, alpha: Factor, out: GpuArray): GpuArray {
  targetLike(planner, x, { alpha, beta: ONE, out });
  mapInto(planner, addScaled, [alpha, x, out], [out]);
  return out;
}

/** `out += alpha · x`. */
export function axpy<D extends BlasDType>(
  x: GpuArray<D>,
  options: AccumulateOptions<D>,
): GpuArray<D> {
  const { alpha, out } = checkOptions("axpy", options, ["alpha", "out"]);
  const vector = checkArray("axpy", "x", x);
  return run(
    "axpy",
    planAxpy,
    vector,
    checkAlpha("axpy", alpha),
    checkArray("axpy", "out", out),
  ) as GpuArray<D>;
}
