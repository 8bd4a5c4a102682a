import { checkArray, checkInteger, checkOptions, results, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { checkDType, type DType, type IntegerDType } from "../../dtype/dtypes.js";
import type { SumOf } from "../../dtype/inference.js";
import { IndexError, ShapeError, show } from "../../errors.js";
import { copyOf } from "../../kernels/map.js";
import { checkCountable } from "../../kernels/reduction.js";
import { sameShape } from "../../layout/shape.js";
import { sumDType } from "../reductions/sums.js";
import { keysAt } from "./keys.js";
import { countKeys } from "./scatter.js";
import { checkIndices } from "./selection.js";

export interface BincountOptions<
  W extends DType = DType,
  T extends DType = DType,
> extends DTypeOption<T> {
  /** What each element adds to its bin, in place of 1. */
  readonly weights?: GpuArray<W>;
  /** The fewest bins. */
  readonly minlength?: number;
}

/** A copy of `x`, and its least and greatest elements if it has any, from one pass. */
const planSurvey = (planner: Planner, x: GpuArray): GpuArray[] => [
  copyOf(planner, x),
  ...(x.size > 0 ? [x.min(), x.max()] : []),
];

/** How many bins reach the greatest element. */
async function binsFor(extremes: readonly GpuArray[]): Promise<number> {
  const [low = 0, high = -1] = (await Promise.all(extremes.map((x) => x.item()))).map(Number);
  if (low >= 0) return high + 1;
  throw new IndexError(
    `bincount: there is no bin ${low}. Shift or clip the elements to 0 or more.`,
  );
}

/** The dtype in which to count the elements of `x`, or sum their weights: `sum`'s by default. */
export function countDType(
  planner: Planner,
  x: GpuArray,
  weights?: GpuArray,
  dtype?: DType,
): DType {
  const own = sumDType(weights?.dtype ?? "bool");
  if (!dtype && own === "int32") checkCountable(planner, [x], undefined);
  return dtype ?? own;
}

const planBincount = (
  planner: Planner,
  x: GpuArray,
  weights: GpuArray | undefined,
  bins: number,
  dtype: DType | undefined,
): GpuArray =>
  countKeys(planner, keysAt(x, bins), weights, [bins], countDType(planner, x, weights, dtype));

/**
 * How often each integer from 0 to the greatest occurs in a vector, or the sum of its `weights`.
 * It waits for the device to find the greatest; `addAt` counts into known bins without waiting.
 */
export async function bincount<W extends DType = "bool", T extends DType = SumOf<W>>(
  x: GpuArray<IntegerDType>,
  options?: BincountOptions<W, T>,
): Promise<GpuArray<NoInfer<T>>> {
  const checked = checkOptions("bincount", options, ["weights", "minlength", "dtype"]);
  const { weights, minlength = 0, dtype } = checked;
  const { shape } = checkIndices("bincount", "x", x);
  checkInteger("bincount", "minlength", minlength, 0);
  if (dtype !== undefined) checkDType("bincount", dtype);
  if (shape.length !== 1) {
    throw new ShapeError(`bincount: x has shape ${show(shape)}. Reshape it to a vector.`);
  }
  if (
    weights !== undefined &&
    !sameShape(checkArray("bincount", "weights", weights).shape, shape)
  ) {
    throw new ShapeError(
      `bincount: weights have shape ${show(weights.shape)}, but x has ${show(shape)}.`,
    );
  }
  // The caller may change or dispose the operands, or end their scope, during the wait.
  using survey = results(run("bincount", planSurvey, x).map((array) => array.keep()));
  using amounts = weights && run("bincount", copyOf, weights).keep();
  const count = Math.max(minlength, await binsFor(survey.slice(1)));
  return run("bincount", planBincount, survey[0], amounts, count, dtype) as GpuArray<T>;
}
