import { checkArray, checkInteger, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { checkAxes, checkShape, range, sameShape, type Axes } from "../../layout/shape.js";
import { pickAxes } from "../../layout/strides.js";
import { planContraction } from "./contraction.js";

export interface TensordotOptions<Out extends MaybeArray = MaybeArray> extends OutOption<Out> {
  /** The axes of `a` and those of `b` to sum over, or a count (2): so many last ones of `a`, and first ones of `b`. */
  readonly axes?: number | readonly [ofA: Axes, ofB: Axes];
}

function pairedAxes(a: GpuArray, b: GpuArray, axes: unknown): number[][] {
  if (Array.isArray(axes) && axes.length === 2)
    return [a, b].map(({ ndim }, i) => checkAxes("tensordot", [axes[i]].flat(), ndim));
  if (typeof axes !== "number") {
    throw new ArgumentError(
      `tensordot: axes must be a count, or a pair of the axes of a and of b, not ${show(axes)}.`,
    );
  }
  if (checkInteger("tensordot", "axes", axes, 0) <= Math.min(a.ndim, b.ndim))
    return [range(axes).map((i) => a.ndim - axes + i), range(axes)];
  throw new ShapeError(
    `tensordot: shapes ${show(a.shape)} and ${show(b.shape)} do not each have ${axes} axes to ` +
      `sum over. Pass a smaller { axes }.`,
  );
}

function planTensordot(
  planner: Planner,
  a: GpuArray,
  b: GpuArray,
  axes: unknown,
  out: MaybeArray,
): GpuArray {
  const [ofA, ofB] = pairedAxes(a, b, axes);
  if (!sameShape(pickAxes(a, ofA).shape, pickAxes(b, ofB).shape)) {
    throw new ShapeError(
      `tensordot: axes ${show(ofA)} of shape ${show(a.shape)} and axes ${show(ofB)} of shape ` +
        `${show(b.shape)} must have the same lengths.`,
    );
  }
  // Each axis is labelled by its place among those of both arrays.
  const inputs = [range(a.ndim), range(b.ndim).map((i) => ofA[ofB.indexOf(i)] ?? a.ndim + i)];
  const output = inputs.flat().filter((label) => !ofA.includes(label));
  const lengths = output.map((label) => [...a.shape, ...b.shape][label]);
  const shape = checkShape("tensordot", lengths);
  return planContraction(planner, [a, b], { inputs, output, shape }, out);
}

/** Sums products over pairs of axes. The result has the other axes of `a`, and then those of `b`. */
export function tensordot<
  A extends GpuArray,
  B extends GpuArray,
  Out extends MaybeArray = undefined,
>(a: A, b: B, options?: TensordotOptions<Out>): Result<CommonOf<[A, B]>, Out> {
  const name = "tensordot";
  const { axes = 2, out } = checkOptions(name, options, ["axes", "out"]);
  checkArray(name, "a", a);
  checkArray(name, "b", b);
  return run(name, planTensordot, a, b, axes, checkOut(name, out)) as Result<CommonOf<[A, B]>, Out>;
}
