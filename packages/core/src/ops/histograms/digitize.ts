import { checkFlag, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { IndexDType } from "../../ir/builder.js";
import { constant } from "../../ir/machine.js";
import { bisect } from "../../kernels/bisect.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { checkCountable, checkIndexDType, widened } from "../../kernels/reduction.js";
import {
  areFalling,
  checkedCopy,
  checkEdges,
  checkReal,
  uploadEdges,
  type Edges,
} from "./edges.js";

export interface DigitizeOptions<T extends IndexDType, Out extends MaybeArray>
  extends DTypeOption<T>, OutOption<Out> {
  /** Whether a bin holds its greater edge, in place of its lesser. */
  readonly right?: boolean;
}

const edgesPassed: Compute<{ edges: GpuArray; right: boolean }> = ([x], { edges, right }) => {
  const [length, falls] = [edges.length(0), areFalling(edges)];
  const passed = bisect(constant(0, length.dtype), length, (i) => {
    const isBelow = widened(x)[right ? "le" : "lt"](widened(edges.at(i)));
    return isBelow.eq(falls);
  });
  return [passed];
};

function planDigitize(
  planner: Planner,
  x: GpuArray,
  bins: GpuArray,
  right: boolean,
  dtype: IndexDType,
  out: GpuArray | undefined,
): GpuArray {
  if (dtype === "int32") checkCountable(planner, [bins], 0);
  const result = resultArray(planner, out, x.shape, dtype);
  const edges = checkedCopy(planner, bins, "monotonic");
  mapInto(planner, edgesPassed, [x], [result], { edges, right });
  return result;
}

/**
 * The bin of each element: `i` if it lies between edges `i - 1` and `i`, and 0 or the number of
 * edges beyond their ends. The edges may rise or fall, and NaN is above them all.
 */
export function digitize<T extends IndexDType = "int32", Out extends MaybeArray = undefined>(
  x: GpuArray,
  bins: Edges,
  options?: DigitizeOptions<T, Out>,
): Result<NoInfer<T>, Out> {
  const name = "digitize";
  const { right = false, dtype, out } = checkOptions(name, options, ["right", "dtype", "out"]);
  using listed = uploadEdges(name, checkReal(name, "x", x), bins, "monotonic");
  return run(
    name,
    planDigitize,
    x,
    listed ?? checkEdges(name, bins),
    checkFlag(name, "right", right),
    checkIndexDType(name, dtype),
    checkOut(name, out),
  ) as Result<T, Out>;
}
