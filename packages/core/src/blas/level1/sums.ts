import { checkArray, checkOperand, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { isComplex, type FloatDType } from "../../dtype/dtypes.js";
import { DTypeError } from "../../errors.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { ONE, productFold, scaled, ZERO, type Factor } from "../../kernels/product.js";
import { reduceInto } from "../../kernels/reduce.js";
import { widened } from "../../kernels/reduction.js";
import {
  batchOf,
  commonDType,
  updateTarget,
  type AlphaOption,
  type BlasDType,
} from "../arguments.js";

const addScaled: Compute = ([alpha, x, y]) => [scaled(alpha, widened(x)).add(y)];

function planAxpy(planner: Planner, x: GpuArray, alpha: Factor, out: GpuArray): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { x, out });
  const batch = batchOf(operation, "x", x, [undefined]);
  updateTarget(planner, { alpha, beta: ONE, out }, dtype, [batch], x.shape.slice(-1));
  mapInto(planner, addScaled, [alpha, x, out], [out]);
  return out;
}

/** `out += alpha · x`. */
export function axpy<D extends BlasDType>(
  x: GpuArray<D>,
  options: AlphaOption & { readonly out: GpuArray<D> },
): GpuArray<D> {
  const { alpha = 1, out } = checkOptions("axpy", options, ["alpha", "out"]);
  const factor = checkOperand("axpy", "alpha", alpha);
  return run(
    "axpy",
    planAxpy,
    checkArray("axpy", "x", x),
    factor,
    checkArray("axpy", "out", out),
  ) as GpuArray<D>;
}

function planDot(planner: Planner, x: GpuArray, y: GpuArray, out: MaybeArray): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { x, y, out });
  if (isComplex(dtype)) {
    throw new DTypeError(`${operation}: x is ${dtype}. Use dotc to conjugate x, or dotu not to.`);
  }
  const batches = [
    batchOf(operation, "x", x, [undefined]),
    batchOf(operation, "y", y, x.shape.slice(-1)),
  ];
  const result = updateTarget(planner, { alpha: ONE, beta: ZERO, out }, dtype, batches, []);
  const inputs = [x.broadcastTo([...result.shape, ...x.shape.slice(-1)]), y];
  reduceInto(planner, productFold, { inputs, outputs: [result] }, [result.ndim]);
  return result;
}

/** `Σ x[i] · y[i]` of real vectors, as a 0-d array or one element for each of a batch. */
export function dot<D extends FloatDType>(
  x: GpuArray<D>,
  y: GpuArray<D>,
  options?: { readonly out?: GpuArray<D> },
): GpuArray<D> {
  const out = checkOut("dot", checkOptions("dot", options, ["out"]).out);
  return run(
    "dot",
    planDot,
    checkArray("dot", "x", x),
    checkArray("dot", "y", y),
    out,
  ) as GpuArray<D>;
}
