import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { promote } from "../../dtype/promotion.js";
import { resultArray } from "../../kernels/operands.js";
import { checkShape } from "../../layout/shape.js";
import { multiply } from "../elementwise/arithmetic.js";

function planOuter(planner: Planner, a: GpuArray, b: GpuArray, out: MaybeArray): GpuArray {
  const { operation } = planner;
  const shape = checkShape(operation, [a.size, b.size]);
  const result = resultArray(planner, out, shape, promote(operation, a.dtype, b.dtype));
  return multiply(a.reshape([a.size, 1]), b.reshape(b.size), { out: result });
}

/** The matrix of every product `a[i] · b[j]`. Operands are flattened, and neither is conjugated. */
export function outer<A extends GpuArray, B extends GpuArray, Out extends MaybeArray = undefined>(
  a: A,
  b: B,
  options?: OutOption<Out>,
): Result<CommonOf<[A, B]>, Out> {
  const out = checkOut("outer", checkOptions("outer", options, ["out"]).out);
  const result = run(
    "outer",
    planOuter,
    checkArray("outer", "a", a),
    checkArray("outer", "b", b),
    out,
  );
  return result as Result<CommonOf<[A, B]>, Out>;
}
