import { checkArray, checkFlag, checkOptions, checkOut, run } from "../../api/arguments.js";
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
import { sliceAlong } from "../shapes/views.js";
import { sumDType, widenedFor } from "../reductions/sums.js";

type Method = "add" | "mul";

const IDENTITIES = { add: 0, mul: 1 };

const running = variants((method: Method) =>
  variants((dtype: DType): Scan => ({
    map: ([x]) => [widened(x.astype(dtype))],
    identity: () => [IDENTITIES[method]],
    combine: ([a], [b]) => [a[method](b)],
  })),
);

export function planCumulative(
  planner: Planner,
  method: Method,
  x: GpuArray,
  given: unknown,
  wanted: DType | undefined,
  includeInitial: boolean,
  out: GpuArray | undefined,
): GpuArray {
  const source = given === undefined ? x.reshape(x.size) : x;
  const axis = given === undefined ? 0 : checkAxis(planner.operation, given, x.ndim);
  if (x.dtype === "bool" && !wanted) checkCountable(planner, [source], axis);
  const dtype = wanted ?? widenedFor(out, sumDType(x.dtype));
  const start = Number(includeInitial);
  const result = resultArray(
    planner,
    out,
    source.shape.with(axis, start + source.shape[axis]),
    dtype,
  );
  const totals = sliceAlong(planner.operation, result, axis, { start });
  scanInto(planner, running(method)(dtype), [source], [totals], axis);
  if (includeInitial) sliceAlong(planner.operation, result, axis, 0).assign(IDENTITIES[method]);
  return result;
}

export interface CumulativeOptions extends AxisOption {
  /** Starts with the total of no elements, which makes the axis one longer. */
  readonly includeInitial?: boolean;
}

/** A running total, with the dtype that `sum` would give. */
export type Cumulative = <
  D extends DType,
  T extends DType = SumOf<D>,
  Out extends MaybeArray = undefined,
>(
  x: GpuArray<D>,
  options?: CumulativeOptions & DTypeOption<T> & OutOption<Out>,
) => Result<NoInfer<T>, Out>;

function cumulative(operation: string, method: Method): Cumulative {
  return ((x: unknown, options?: CumulativeOptions & DTypeOption & OutOption) => {
    const checked = checkOptions(operation, options, ["axis", "dtype", "includeInitial", "out"]);
    const { axis, dtype, includeInitial = false, out } = checked;
    checkFlag(operation, "includeInitial", includeInitial);
    if (dtype !== undefined) checkDType(operation, dtype);
    const source = checkArray(operation, "x", x);
    return run(
      operation,
      planCumulative,
      method,
      source,
      axis,
      dtype,
      includeInitial,
      checkOut(operation, out),
    );
  }) as Cumulative;
}

/** The running sum along an axis, or with no axis of `x` flattened. */
export const cumsum = cumulative("cumsum", "add");

/** The running product along an axis, or with no axis of `x` flattened. */
export const cumprod = cumulative("cumprod", "mul");
