import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import { checkDType, type DType } from "../../dtype/dtypes.js";
import type { SumOf } from "../../dtype/inference.js";
import { resultArray } from "../../kernels/operands.js";
import { checkCountable, widened } from "../../kernels/reduction.js";
import { scanInto, type Scan } from "../../kernels/scan.js";
import { variants } from "../../kernels/variants.js";
import { checkAxis } from "../../layout/shape.js";
import type { AxisOption } from "../indexing/selection.js";
import { sumDType, widenedFor } from "../reductions/sums.js";

type Method = "add" | "mul";

const running = variants((method: Method) =>
  variants((dtype: DType): Scan => ({
    map: ([x]) => [widened(x.astype(dtype))],
    identity: () => [method === "add" ? 0 : 1],
    combine: ([a], [b]) => [a[method](b)],
  })),
);

function planCumulative(
  planner: Planner,
  method: Method,
  x: GpuArray,
  given: unknown,
  wanted: DType | undefined,
  out: GpuArray | undefined,
): GpuArray {
  const source = given === undefined ? x.reshape(x.size) : x;
  const axis = given === undefined ? 0 : checkAxis(planner.operation, given, x.ndim);
  if (x.dtype === "bool" && !wanted) checkCountable(planner, [source], axis);
  const dtype = wanted ?? widenedFor(out, sumDType(x.dtype));
  const result = resultArray(planner, out, source.shape, dtype);
  scanInto(planner, running(method)(dtype), [source], [result], axis);
  return result;
}

/** A running total, with the dtype that `sum` would give. */
export type Cumulative = <
  D extends DType,
  T extends DType = SumOf<D>,
  Out extends MaybeArray = undefined,
>(
  x: GpuArray<D>,
  options?: AxisOption & DTypeOption<T> & OutOption<Out>,
) => Result<NoInfer<T>, Out>;

function cumulative(operation: string, method: Method): Cumulative {
  return ((x: unknown, options?: AxisOption & DTypeOption & OutOption) => {
    const { axis, dtype, out } = checkOptions(operation, options, ["axis", "dtype", "out"]);
    if (dtype !== undefined) checkDType(operation, dtype);
    const source = checkArray(operation, "x", x);
    return run(operation, planCumulative, method, source, axis, dtype, checkOut(operation, out));
  }) as Cumulative;
}

/** The running sum along an axis, or with no axis of `x` flattened. */
export const cumsum = cumulative("cumsum", "add");

/** The running product along an axis, or with no axis of `x` flattened. */
export const cumprod = cumulative("cumprod", "mul");
