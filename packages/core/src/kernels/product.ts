// The matrix product: the backend's vendor library where that takes it, else the all-pairs engine.
import { checkChoice } from "../api/arguments.js";
import { isGpuArray, type GpuArray, type Precision } from "../api/array.js";
import { asOneStep, type Planner } from "../api/context.js";
import { ScalarArgument } from "../api/launch.js";
import type { MatrixStrides } from "../backend/contract.js";
import { isComplex } from "../dtype/dtypes.js";
import { unify } from "../ir/coerce.js";
import { primitive, type Value } from "../ir/value.js";
import { range } from "../layout/shape.js";
import type { Layout } from "../layout/strides.js";
import { dtypesOf, partialSink, type Fold } from "./fold.js";
import { apartFrom } from "./map.js";
import { inBatches } from "./operands.js";
import { pairwiseInto } from "./pairwise.js";
import { RUN } from "./panel.js";
import { finalSink, keepAsIs, mergeSplits, reduceInto } from "./reduce.js";
import { widened } from "./reduction.js";

/** BLAS's `alpha` or `beta`: a scalar, or a 0-d array. */
export type Factor = GpuArray | ScalarArgument;

const guardedProduct = primitive("mul", (factor, x) => {
  // The zero in 1 + 0i would turn an infinite part into NaN.
  const product = isComplex(x.dtype) ? factor.eq(1).select(x, x.mul(factor)) : x.mul(factor);
  return factor.eq(0).select(0, product);
});

/** `factor · x`, where as BLAS demands a factor of 0 hides even NaN, and one of 1 changes nothing. */
export const scaled = (factor: Value, x: Value): Value =>
  guardedProduct(...unify(widened(factor), x));

/** `alpha · total + beta · previous`, from the extras that `scaling` chose. */
export function applyScaling(
  total: Value,
  [alpha, beta, previous]: readonly (Value | undefined)[],
): Value {
  const first = alpha ? scaled(alpha, total) : total;
  return beta && previous ? first.add(scaled(beta, widened(previous))) : first;
}

/** The fewest inputs that `applyScaling` needs. With beta 0, `out` is not among them. */
export function scaling(alpha: Factor, beta: Factor, out: GpuArray): Factor[] {
  if (isGpuArray(beta) || !beta.isZero) return [alpha, beta, out];
  return isGpuArray(alpha) || !alpha.isOne ? [alpha] : [];
}

/** A sum of products, with `scaling` as its extras. */
export const productFold: Fold = {
  map: ([a, b]) => [widened(a).mul(widened(b))],
  identity: () => [0],
  combine: ([a], [b]) => [a.add(b)],
  finish: ([total], { extras }) => [applyScaling(total, extras)],
  narrows: true,
};

/** Folds that change `productFold`'s terms are no plain products, so it does not claim to be one itself. */
const PRODUCTS: Readonly<Record<Precision, Fold>> = {
  full: { ...productFold, product: "full" },
  tf32: { ...productFold, product: "tf32" },
};

export const checkPrecision = (operation: string, given: unknown = "full"): Precision =>
  checkChoice(operation, "precision", given, ["full", "tf32"]);

export const ONE = new ScalarArgument(1);
export const ZERO = new ScalarArgument(0);

function accelerate(
  planner: Planner,
  operands: readonly GpuArray[],
  alpha: Factor,
  beta: Factor,
  precision: Precision,
): boolean {
  const { dtype, shape } = operands[2];
  const [m, n] = shape.slice(-2);
  const k = operands[0].shape[operands[0].ndim - 1];
  if (isGpuArray(alpha) || isGpuArray(beta) || alpha.isZero) return false;
  // The reduction engine streams a matrix past a vector, and a batch of tiny ones, faster.
  // An outer product is a map, which can fuse.
  if (Math.min(m, n, k) === 1 || m * n < 256) return false;
  if (operands.some((operand) => operand.dtype !== dtype || operand.size === 0)) return false;
  const [a, b, c] = inBatches(planner, operands, 2);
  if (c.ndim > 3) return false;
  const stridesOf = ({ strides: [batch, row, column] }: Layout): MatrixStrides => [
    batch,
    row,
    column,
  ];
  const product = {
    dtype,
    batch: c.shape[0],
    m,
    n,
    k,
    a: stridesOf(a),
    b: stridesOf(b),
    c: stridesOf(c),
    ...(precision === "tf32" && dtype === "float32" && { precision }),
  };
  return planner.accelerate(product, { a, b, c, alpha, beta });
}

/** The sums of `productFold` for the first input with each of the others. */
const productsFold: Fold = {
  map: ([shared, ...others]) => others.flatMap((other) => productFold.map([shared, other])),
  identity: (dtypes) => dtypes.map(() => 0),
  combine: (a, b) => a.map((total, i) => total.add(b[i])),
  finish: keepAsIs,
};

/** Whether rows are too few for a tile, and the matrix that they meet too large to read for each. */
const areFewRows = (rows: number, columns: number, depth: number): boolean =>
  rows > 1 && rows <= RUN && Math.min(columns, depth) >= 64;

/** A product whose few rows all take their terms from one reading of `b`. */
function multiplyRows(
  planner: Planner,
  [a, b, out]: readonly GpuArray[],
  factors: readonly [Factor, Factor],
): void {
  const [m, depth] = a.shape.slice(-2);
  const job = { inputs: [a, b], outputs: [out], extras: scaling(...factors, out) };
  const dtypes = dtypesOf(planner, productFold, job.inputs, job.extras);
  const sums = partialSink(planner, dtypes, out.shape, 1, "outer");
  const outputs = range(m).map((i) => sums.output[0].slice("...", i, ":", 0));
  const columns = swapLastAxes(b).broadcastTo([...outputs[0].shape, depth]);
  const rows = range(m).map((i) => a.slice("...", i, null, ":"));
  reduceInto(planner, productsFold, { inputs: [columns, ...rows], outputs }, [columns.ndim - 1]);
  mergeSplits(planner, productFold, dtypes, sums, finalSink(planner, job, depth));
}

/**
 * `out = alpha · a · b + beta · out`, for shapes `[..., m, k]`, `[..., k, n]` and `[..., m, n]`.
 * Batch axes broadcast to those of `out`, which may overlap the others.
 */
export const multiplyInto = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  a: GpuArray,
  b: GpuArray,
  out: GpuArray,
  alpha: Factor = ONE,
  beta: Factor = ZERO,
  precision: Precision = "full",
): void {
  const [left, right] = [a, b].map((operand) => apartFrom(planner, operand, [out]));
  if (accelerate(planner, [left, right, out], alpha, beta, precision)) return;
  const [m, n, depth] = [...out.shape.slice(-2), a.shape[a.ndim - 1]];
  if (areFewRows(m, n, depth)) return multiplyRows(planner, [left, right, out], [alpha, beta]);
  if (areFewRows(n, m, depth))
    return multiplyRows(planner, [right, left, out].map(swapLastAxes), [alpha, beta]);
  const job = {
    inputs: [left, swapLastAxes(right)],
    outputs: [out],
    extras: scaling(alpha, beta, out),
  } as const;
  pairwiseInto(planner, PRODUCTS[precision], job);
});

/** Each matrix of a batch, transposed. */
export function swapLastAxes<A extends GpuArray>(x: A): A {
  const axes = x.shape.map((_, axis) => axis);
  return x.transpose([...axes.slice(0, -2), ...axes.slice(-2).reverse()]) as A;
}
