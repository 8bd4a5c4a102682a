import { checkArray, checkOptions, checkOut, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf, Result } from "../../api/inference.js";
import { Positions } from "../../api/launch.js";
import { promote } from "../../dtype/promotion.js";
import { ShapeError, show } from "../../errors.js";
import { unify } from "../../ir/coerce.js";
import type { Value } from "../../ir/value.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { resultArray } from "../../kernels/operands.js";
import { widened } from "../../kernels/reduction.js";
import { broadcastShapes, checkAxis, range } from "../../layout/shape.js";
import { contiguous } from "../../layout/strides.js";
import { moveaxis } from "../shapes/views.js";
import { vectorsOf, type VectorOptions } from "./vecdot.js";

/** Component `i`, from all six of the operands'. That makes it a plain map, which fuses. */
const component: Compute = ([i, ...given]) => {
  const values = unify(...given.map(widened));
  const [a, b] = [values.slice(0, 3), values.slice(3)];
  const after = (vector: Value[], steps: number): Value =>
    i.eq(0).select(vector[steps], i.eq(1).select(vector[(steps + 1) % 3], vector[steps - 1]));
  const [forward, backward] = [after(a, 1).mul(after(b, 2)), after(a, 2).mul(after(b, 1))];
  return [forward.sub(backward)];
};

function planCross(
  planner: Planner,
  a: GpuArray,
  b: GpuArray,
  [axisa, axisb, axisc]: readonly number[],
  out: MaybeArray,
): GpuArray {
  const { operation } = planner;
  const vectors = vectorsOf(operation, [a, b], [axisa, axisb]);
  const shape = broadcastShapes(operation, [vectors[0].shape, vectors[1].shape]);
  if (shape.at(-1) !== 3) {
    throw new ShapeError(
      `${operation}: vectors must have 3 components, but axis ${axisa} of shape ${show(a.shape)} ` +
        `has ${shape.at(-1)}. Pass another { axis }, or pad them with zeros.`,
    );
  }
  const place = checkAxis(operation, axisc, shape.length);
  const lengths = shape.slice(0, -1).toSpliced(place, 0, 3);
  const result = resultArray(planner, out, lengths, promote(operation, a.dtype, b.dtype));
  const parts = vectors.flatMap((x) => range(3).map((i) => x.slice("...", i, null)));
  const inputs = [new Positions(contiguous([3])), ...parts];
  mapInto(planner, component, inputs, [moveaxis(result, place, -1)]);
  return result;
}

export interface CrossOptions<Out extends MaybeArray = MaybeArray> extends VectorOptions<Out> {
  /** The axis of the vectors in `a` alone, as `axisb` is in `b` and `axisc` in the result. `axis` overrides them. */
  readonly axisa?: number;
  readonly axisb?: number;
  readonly axisc?: number;
}

/** The cross product of each pair of vectors of 3 components. The other axes broadcast. */
export function cross<A extends GpuArray, B extends GpuArray, Out extends MaybeArray = undefined>(
  a: A,
  b: B,
  options?: CrossOptions<Out>,
): Result<CommonOf<[A, B]>, Out> {
  const name = "cross";
  const checked = checkOptions(name, options, ["axis", "axisa", "axisb", "axisc", "out"]);
  const { axis, axisa = -1, axisb = -1, axisc = -1, out } = checked;
  const axes = axis === undefined ? [axisa, axisb, axisc] : [axis, axis, axis];
  checkArray(name, "a", a);
  checkArray(name, "b", b);
  return run(name, planCross, a, b, axes, checkOut(name, out)) as Result<CommonOf<[A, B]>, Out>;
}
