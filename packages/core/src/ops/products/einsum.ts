import { checkArraysAndOptions, checkOut, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { checkDType, type DType } from "../../dtype/dtypes.js";
import { checkCast } from "../../dtype/promotion.js";
import { ArgumentError, show } from "../../errors.js";
import { along, planContraction } from "./contraction.js";
import { parseSubscripts } from "./subscripts.js";

/** As in NumPy. Choosing an order takes time cubic in their number. */
const MOST_OPERANDS = 64;

function planEinsum(
  planner: Planner,
  subscripts: string,
  arrays: readonly GpuArray[],
  dtype: DType | undefined,
  out: MaybeArray,
): GpuArray {
  const shapes = arrays.map(({ shape }) => shape);
  const operands = arrays.map((x) => {
    if (!dtype || dtype === x.dtype) return x;
    checkCast(planner.operation, x.dtype, dtype);
    return x.astype(dtype);
  });
  return planContraction(planner, operands, parseSubscripts(subscripts, shapes), out);
}

/**
 * Sums of products in Einstein's notation. Each operand has a letter for each axis, and the letters
 * that the result lacks are summed over. Operands are multiplied two at a time, in a cheap order.
 * One operand with nothing to sum gives a view, as in NumPy.
 *
 * @example
 * using scores = einsum("bhqd,bhkd->bhqk", queries, keys);
 */
export function einsum<A extends readonly GpuArray[]>(
  subscripts: string,
  ...arrays: A
): GpuArray<CommonOf<A>>;
export function einsum<
  A extends readonly GpuArray[],
  T extends DType = CommonOf<A>,
  Out extends MaybeArray = undefined,
>(
  subscripts: string,
  ...args: [...arrays: A, options: (DTypeOption<T> & OutOption<Out>) | undefined]
): Result<NoInfer<T>, Out>;
export function einsum(subscripts: unknown, ...args: unknown[]): GpuArray {
  if (typeof subscripts !== "string") {
    throw new ArgumentError(
      `einsum: the subscripts come first, as a string such as "ij,jk->ik", not ${show(subscripts)}.`,
    );
  }
  const [arrays, { dtype, out }] = checkArraysAndOptions<DTypeOption & OutOption>("einsum", args, [
    "dtype",
    "out",
  ]);
  if (dtype !== undefined) checkDType("einsum", dtype);
  if (arrays.length > MOST_OPERANDS) {
    throw new ArgumentError(
      `einsum: ${arrays.length} operands are over the limit of ${MOST_OPERANDS}. Use several calls.`,
    );
  }
  if (arrays.length === 1 && dtype === undefined && out === undefined) {
    const { inputs, output } = parseSubscripts(subscripts, [arrays[0].shape]);
    if (inputs[0].every((label) => output.includes(label)))
      return along("einsum", arrays[0], inputs[0], output);
  }
  return run("einsum", planEinsum, subscripts, arrays, dtype, checkOut("einsum", out));
}
