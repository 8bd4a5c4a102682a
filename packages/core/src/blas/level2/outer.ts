// The routines that add an outer product to a general matrix.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { FloatDType } from "../../dtype/dtypes.js";
import { toDType } from "../../ir/coerce.js";
import { conjugate } from "../../ir/complex-parts.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { scaled, type Factor } from "../../kernels/product.js";
import { widened } from "../../kernels/reduction.js";
import {
  accumulationTarget,
  checkAlpha,
  checkReal,
  commonDType,
  lengthOf,
  type AccumulateOptions,
  type BlasDType,
} from "../arguments.js";

/** As in netlib, `alpha` meets `y` first, so it can bring an `x · y` that is out of range back in. */
const addProduct: Compute = (values) => {
  const [alpha, x, y, a] = values.map(widened);
  return [toDType(alpha, a.dtype).eq(0).select(a, scaled(alpha, y).mul(x).add(a))];
};

const addConjugateProduct: Compute = ([alpha, x, y, a], extras) =>
  addProduct([alpha, x, conjugate(y), a], extras);

export function planGer(
  planner: Planner,
  x: GpuArray,
  y: GpuArray,
  isConjugated: boolean,
  alpha: Factor,
  out: GpuArray,
): GpuArray {
  const { operation } = planner;
  commonDType(operation, { x, y, out });
  const core = [lengthOf(operation, "x", x), lengthOf(operation, "y", y)];
  accumulationTarget(
    planner,
    alpha,
    out,
    { x: x.shape.slice(0, -1), y: y.shape.slice(0, -1) },
    core,
  );
  const inputs = [alpha, x.slice("...", null), y.slice("...", null, ":"), out];
  mapInto(planner, isConjugated ? addConjugateProduct : addProduct, inputs, [out]);
  return out;
}

type Outer<Allowed extends BlasDType> = <D extends Allowed>(
  x: GpuArray<D>,
  y: GpuArray<D>,
  options: AccumulateOptions<D>,
) => GpuArray<D>;

const outer =
  (routine: "ger" | "geru" | "gerc"): Outer<BlasDType> =>
  (x, y, options) => {
    const { alpha, out } = checkOptions(routine, options, ["alpha", "out"]);
    const [column, row] = [checkArray(routine, "x", x), checkArray(routine, "y", y)];
    if (routine === "ger") checkReal(routine, column.dtype, "y");
    const update = [checkAlpha(routine, alpha), checkArray(routine, "out", out)] as const;
    return run(routine, planGer, column, row, routine === "gerc", ...update) as typeof x;
  };

/** `out += alpha · x · yᵀ`, for real vectors. */
export const ger: Outer<FloatDType> = outer("ger");

/** `out += alpha · x · yᵀ`. */
export const geru = outer("geru");

/** `out += alpha · x · yᴴ`. */
export const gerc = outer("gerc");
