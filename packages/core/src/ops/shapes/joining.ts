import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { promoteTogether } from "../../dtype/promotion.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { copyAll } from "../../kernels/copies.js";
import { apartFrom } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { checkAxis, checkShape, sameShape } from "../../layout/shape.js";
import { expandDims, sliceAlong } from "./views.js";

function checkArrays(operation: string, arrays: unknown): GpuArray[] {
  if (Array.isArray(arrays) && arrays.length > 0) {
    return Array.from(arrays, (array) => checkArray(operation, "each item of the list", array));
  }
  throw new ArgumentError(
    `${operation}: expected a list of one array or more, not ${show(arrays)}.`,
  );
}

function planConcatenate(
  planner: Planner,
  given: readonly GpuArray[],
  givenAxis: number | null,
  out: MaybeArray,
): GpuArray {
  const { operation } = planner;
  const arrays = givenAxis === null ? given.map((array) => array.reshape(array.size)) : given;
  const [first] = arrays;
  const axis = checkAxis(operation, givenAxis ?? 0, first.ndim);
  const misfit = arrays.find(
    ({ ndim, shape }) =>
      ndim !== first.ndim || !sameShape(shape.with(axis, 0), first.shape.with(axis, 0)),
  );
  if (misfit) {
    throw new ShapeError(
      `${operation}: shapes ${show(first.shape)} and ${show(misfit.shape)} may differ only ` +
        `along axis ${axis}.`,
    );
  }
  const length = arrays.reduce((total, { shape }) => total + shape[axis], 0);
  const shape = checkShape(operation, first.shape.with(axis, length));
  const dtypes = arrays.map(({ dtype }) => dtype);
  const result = resultArray(planner, out, shape, promoteTogether(operation, dtypes));

  let stop = 0;
  const copies = arrays.map((array) => {
    const start = stop;
    stop += array.shape[axis];
    // Any array that lies in `out` is set aside before the first copy can reach it.
    const from = apartFrom(planner, array, [result]);
    return { from, to: sliceAlong(operation, result, axis, { start, stop }) };
  });
  copyAll(planner, copies);
  return result;
}

/** Joins arrays along an existing `axis` (0). With `axis: null` they are flattened first. */
export function concatenate<
  const A extends readonly GpuArray[],
  Out extends MaybeArray = undefined,
>(
  arrays: A,
  options?: OutOption<Out> & { readonly axis?: number | null },
): Result<CommonOf<A>, Out> {
  const checked = checkArrays("concatenate", arrays);
  const { axis = 0, out } = checkOptions("concatenate", options, ["axis", "out"]);
  const result = run("concatenate", planConcatenate, checked, axis, checkOut("concatenate", out));
  return result as Result<CommonOf<A>, Out>;
}

function planStack(
  planner: Planner,
  arrays: readonly GpuArray[],
  givenAxis: number,
  out: MaybeArray,
): GpuArray {
  const { operation } = planner;
  const [first] = arrays;
  const misfit = arrays.find(({ shape }) => !sameShape(shape, first.shape));
  if (misfit) {
    throw new ShapeError(
      `${operation}: shapes ${show(first.shape)} and ${show(misfit.shape)} must be equal. ` +
        `concatenate joins along an existing axis.`,
    );
  }
  const axis = checkAxis(operation, givenAxis, first.ndim + 1);
  const layers = arrays.map((array) => expandDims(array, { axis }));
  return planConcatenate(planner, layers, axis, out);
}

/** Joins arrays of one shape along a new axis, which is `axis` (0) of the result. */
export function stack<const A extends readonly GpuArray[], Out extends MaybeArray = undefined>(
  arrays: A,
  options?: OutOption<Out> & { readonly axis?: number },
): Result<CommonOf<A>, Out> {
  const checked = checkArrays("stack", arrays);
  const { axis = 0, out } = checkOptions("stack", options, ["axis", "out"]);
  const result = run("stack", planStack, checked, axis, checkOut("stack", out));
  return result as Result<CommonOf<A>, Out>;
}
