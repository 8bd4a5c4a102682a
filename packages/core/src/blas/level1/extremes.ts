// The routines that find where a vector is largest or smallest.
import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { Positions } from "../../api/launch.js";
import { DTypeError } from "../../errors.js";
import type { IndexDType } from "../../ir/builder.js";
import { indexedFold, type Extreme } from "../../kernels/extremes.js";
import type { Fold } from "../../kernels/fold.js";
import { checkCountable, checkIndexDType, planReduction } from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { contiguous } from "../../layout/strides.js";
import { commonDType, lengthOf, type BlasDType } from "../arguments.js";
import { absoluteSum } from "./sums.js";

const positionFold = variants((extreme: Extreme) =>
  variants((dtype: IndexDType): Fold => {
    const fold = indexedFold(extreme)(dtype);
    return {
      ...fold,
      map: ([x, index]) => fold.map([absoluteSum(x), index]),
      finish: ([, index], { count }) => [count.eq(0).select(0, index)],
    };
  }),
);

function planPosition(
  planner: Planner,
  extreme: Extreme,
  x: GpuArray,
  dtype: IndexDType,
  out: MaybeArray,
): GpuArray {
  const { operation } = planner;
  commonDType(operation, { x });
  if (out && out.dtype !== dtype) {
    throw new DTypeError(`${operation}: out is ${out.dtype}, but the result is ${dtype}.`);
  }
  const indices = new Positions(contiguous([lengthOf(operation, "x", x)]));
  if (dtype === "int32") checkCountable(planner, [x], -1);
  const options = { axis: -1, keepdims: false, outs: out && [out] };
  return planReduction(planner, positionFold(extreme)(dtype), [x, indices], options)[0];
}

type Position = <T extends IndexDType = "int32">(
  x: GpuArray<BlasDType>,
  options?: { readonly dtype?: T; readonly out?: GpuArray<NoInfer<T>> },
) => GpuArray<NoInfer<T>>;

function position(extreme: Extreme): Position {
  const routine = `ia${extreme}`;
  return ((x, options) => {
    const { dtype, out } = checkOptions(routine, options, ["dtype", "out"]);
    const indexDType = checkIndexDType(routine, dtype);
    return run(
      routine,
      planPosition,
      extreme,
      checkArray(routine, "x", x),
      indexDType,
      checkOut(routine, out),
    );
  }) as Position;
}

/** The index of the first element with the greatest `|re| + |im|`, or of the first NaN; 0 if `x` is empty. */
export const iamax = position("max");

/** The index of the first element with the least `|re| + |im|`, or of the first NaN; 0 if `x` is empty. */
export const iamin = position("min");
