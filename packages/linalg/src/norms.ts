import {
  customVjp,
  vjp,
  all,
  isfinite,
  logicalAnd,
  logicalNot,
  logicalOr,
  norm,
  ShapeError,
  where,
} from "@gpuarray/core";
import type { DType, GpuArray, RealOf } from "@gpuarray/core";
import { checkChoice, checkFlag, checkOptions, show } from "@gpuarray/core/library";
import { invert } from "./algorithms/lu.js";
import { decomposeSingular } from "./algorithms/spectral.js";
import { noFailures } from "./algorithms/systems.js";
import { checkMatrix, checkSquare } from "./arguments.js";
import { singularValues, svdvals } from "./decompositions.js";
import { computedDType, type Computed } from "./dtypes.js";
import { inDType, sidesOf } from "./matrices.js";
import { fallible, UNCONVERGED, type CheckOption } from "./routine.js";

const ORDERS = ["fro", "nuc", 1, -1, 2, -2, Infinity, -Infinity] as const;

/**
 * The Frobenius norm; the sum of the singular values; or the greatest, and if negative the least, of
 * the sums of the columns' sizes (1), the singular values (2) or the sums of the rows' sizes (Infinity).
 */
type Order = "fro" | "nuc" | number;

function normOf(
  given: GpuArray,
  ord: Order,
  singular = singularValues,
): { value: GpuArray; failed: GpuArray } {
  const a = inDType(given, computedDType(given.dtype));
  if (ord === "fro" || a.size === 0)
    return { value: norm(a, { axis: [-2, -1] }), failed: noFailures(a) };
  const extreme = (x: GpuArray): GpuArray => x[Number(ord) > 0 ? "max" : "min"]({ axis: -1 });
  if (ord !== "nuc" && Math.abs(ord) !== 2) {
    const sums = a.abs().sum({ axis: Math.abs(ord) === 1 ? -2 : -1 });
    return { value: extreme(sums), failed: noFailures(a) };
  }
  const { s, failed } = singular(a);
  return { value: ord === "nuc" ? s.sum({ axis: -1 }) : extreme(s), failed };
}

interface NormOptions extends CheckOption {
  /** `"fro"` by default. */
  readonly ord?: Order;
  readonly keepdims?: boolean;
}

const runNorm = customVjp(
  fallible("matrixNorm", UNCONVERGED, (a: GpuArray, ord: Order, keepdims: boolean) => {
    const { value, failed } = normOf(a, ord);
    return { value: keepdims ? value.slice("...", null, null) : value, failed };
  }),
  (g, _, check, a, ord) => {
    const ruled = (own: GpuArray): ReturnType<typeof singularValues> => ({
      s: svdvals(own, { check: check !== false }),
      failed: noFailures(own),
    });
    const plain = (own: GpuArray): GpuArray => normOf(own, ord, ruled).value.reshape(g.value.shape);
    return [null, ...vjp(plain, [a], g.value).grad];
  },
);

/** A norm of each matrix. That of an empty one is 0. */
export function matrixNorm<D extends DType>(
  a: GpuArray<D>,
  options?: NormOptions,
): GpuArray<RealOf<Computed<D>>>;
export function matrixNorm(a: GpuArray, options?: NormOptions): GpuArray {
  const name = "matrixNorm";
  const {
    check,
    ord = "fro",
    keepdims = false,
  } = checkOptions(name, options, ["ord", "keepdims", "check"]);
  const order = checkChoice(name, "ord", ord, ORDERS);
  return runNorm(check, checkMatrix(name, "a", a), order, checkFlag(name, "keepdims", keepdims))
    .value;
}

const isSpectral = (p: Order): boolean => p === 2 || p === -2;

const runCond = fallible("cond", UNCONVERGED, (a: GpuArray, p: Order) => {
  if (isSpectral(p)) {
    const { values: s, failed } = decomposeSingular(a, "none");
    const [greatest, least] = [s.slice("...", 0), s.slice("...", -1)];
    return {
      value: where(greatest.eq(0), Infinity, p === 2 ? greatest.div(least) : least.div(greatest)),
      failed,
    };
  }
  const [{ value, failed }, inverse] = [normOf(a, p), invert(a)];
  const product = value.mul(normOf(inverse.x, p).value);
  // An inverse that overflows is as good as none.
  const isSingular = logicalOr(
    inverse.failed,
    logicalNot(all(isfinite(inverse.x), { axis: [-2, -1] })),
  );
  return { value: where(logicalAnd(isSingular, isfinite(value)), Infinity, product), failed };
});

interface CondOptions extends CheckOption {
  /** An `ord` of `matrixNorm`, by default 2. Only 2 and −2 take matrices that are not square. */
  readonly p?: Order;
}

/** The condition number ‖a‖·‖a⁻¹‖ of each matrix. That of a singular one is ∞, or with rounding about 1/ε or more. */
export function cond<D extends DType>(
  a: GpuArray<D>,
  options?: CondOptions,
): GpuArray<RealOf<Computed<D>>>;
export function cond(a: GpuArray, options?: CondOptions): GpuArray {
  const { check, p = 2 } = checkOptions("cond", options, ["p", "check"]);
  const order = checkChoice("cond", "p", p, ORDERS);
  if (sidesOf((isSpectral(order) ? checkMatrix : checkSquare)("cond", "a", a)).includes(0))
    throw new ShapeError(`cond: a matrix of shape ${show(a.shape)} is empty, and has none.`);
  return runCond(check, a, order).value;
}
