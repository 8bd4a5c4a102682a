import {
  checkArray,
  checkChoice,
  checkOperand,
  checkOptions,
  checkOut,
  run,
} from "../../api/arguments.js";
import type { DTypeOption, GpuArray, MaybeArray, Operand, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { ScalarArgument } from "../../api/launch.js";
import { ShapeError, show } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import { unify } from "../../ir/coerce.js";
import { constant } from "../../ir/machine.js";
import { bisect } from "../../kernels/bisect.js";
import { apartFrom, mapInto, type Compute } from "../../kernels/map.js";
import { layoutOf, resultArray } from "../../kernels/operands.js";
import { checkCountable, checkIndexDType } from "../../kernels/reduction.js";
import { precedes, sortKey } from "../../kernels/sort-keys.js";

type Side = "left" | "right";

export interface SearchOptions<T extends IndexDType, Out extends MaybeArray>
  extends DTypeOption<T>, OutOption<Out> {
  /** Whether a value goes before the elements that equal it (the default), or after them. */
  readonly side?: Side;
}

const placeOf: Compute<{ sorted: GpuArray; side: Side }> = ([value], { sorted, side }) => {
  const length = sorted.length(0);
  const place = bisect(constant(0, length.dtype), length, (i) => {
    const [element, sought] = unify(sorted.at(i), value).map((x) => sortKey(x, "ascending"));
    return side === "left" ? precedes(element, sought) : precedes(sought, element).not();
  });
  return [place];
};

function planSearch(
  planner: Planner,
  sorted: GpuArray,
  values: GpuArray | ScalarArgument,
  side: Side,
  dtype: IndexDType,
  out: GpuArray | undefined,
): GpuArray {
  if (sorted.ndim !== 1) {
    throw new ShapeError(`searchsorted: sorted must be a vector, not shape ${show(sorted.shape)}.`);
  }
  if (dtype === "int32") checkCountable(planner, [sorted], 0);
  const result = resultArray(planner, out, layoutOf(values).shape, dtype);
  const extras = { sorted: apartFrom(planner, sorted, [result]), side };
  mapInto(planner, placeOf, [values], [result], extras);
  return result;
}

/** Where each value would go in an ascending vector to keep it in `sort`'s order, with NaN last. */
export function searchsorted<T extends IndexDType = "int32", Out extends MaybeArray = undefined>(
  sorted: GpuArray,
  values: Operand,
  options?: SearchOptions<T, Out>,
): Result<NoInfer<T>, Out> {
  const name = "searchsorted";
  const { side = "left", dtype, out } = checkOptions(name, options, ["side", "dtype", "out"]);
  return run(
    name,
    planSearch,
    checkArray(name, "sorted", sorted),
    checkOperand(name, "values", values),
    checkChoice(name, "side", side, ["left", "right"]),
    checkIndexDType(name, dtype),
    checkOut(name, out),
  ) as Result<T, Out>;
}
