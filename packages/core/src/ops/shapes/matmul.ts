import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type {
  GpuArray,
  MaybeArray,
  OutOption,
  Precision,
  PrecisionOption,
} from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { promote } from "../../dtype/promotion.js";
import { ShapeError, show } from "../../errors.js";
import { resultArray } from "../../kernels/operands.js";
import { checkPrecision, multiplyInto, ONE, ZERO } from "../../kernels/product.js";
import { broadcastShapes } from "../../layout/shape.js";

function planMatmul(
  planner: Planner,
  a: GpuArray,
  b: GpuArray,
  out: MaybeArray,
  precision: Precision,
): GpuArray {
  const { operation } = planner;
  const left = a.ndim === 1 ? a.slice(null) : a;
  const right = b.ndim === 1 ? b.slice(":", null) : b;
  if (a.ndim === 0 || b.ndim === 0 || left.shape.at(-1) !== right.shape.at(-2)) {
    throw new ShapeError(
      `${operation}: shapes ${show(a.shape)} and ${show(b.shape)} do not multiply. The first one's ` +
        `last axis must match the second one's rows.`,
    );
  }
  const batch = broadcastShapes(operation, [left.shape.slice(0, -2), right.shape.slice(0, -2)]);
  const shape = [...batch, ...a.shape.slice(-2, -1), ...(b.ndim > 1 ? b.shape.slice(-1) : [])];
  const result = resultArray(planner, out, shape, promote(operation, a.dtype, b.dtype));
  multiplyInto(
    planner,
    left,
    right,
    result.slice("...", a.ndim > 1 ? ":" : null, b.ndim > 1 ? ":" : null),
    ONE,
    ZERO,
    precision,
  );
  return result;
}

/**
 * The matrix product. Leading axes are batch axes and broadcast. A 1-D operand is a row on the left
 * and a column on the right, and that axis is left out of the result.
 */
export function matmul<A extends GpuArray, B extends GpuArray, Out extends MaybeArray = undefined>(
  a: A,
  b: B,
  options?: OutOption<Out> & PrecisionOption,
): Result<CommonOf<[A, B]>, Out> {
  const { out, precision } = checkOptions("matmul", options, ["out", "precision"]);
  const result = run(
    "matmul",
    planMatmul,
    checkArray("matmul", "a", a),
    checkArray("matmul", "b", b),
    checkOut("matmul", out),
    checkPrecision("matmul", precision),
  );
  return result as Result<CommonOf<[A, B]>, Out>;
}
