import { checkArray, checkInteger, checkOperand, checkOptions, run } from "../../api/arguments.js";
import { isGpuArray, type GpuArray, type Operand } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { CommonOf } from "../../api/inference.js";
import type { ScalarArgument } from "../../api/launch.js";
import { dtypeBeside } from "../../dtype/scalars.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { checkAxis } from "../../layout/shape.js";
import { planFull } from "../arrays/creation.js";
import { concatenate } from "../shapes/joining.js";
import { sliceAlong } from "../shapes/views.js";

type End = GpuArray | ScalarArgument | undefined;

/** Each order is a step of the plan. Long before this one, differences overflow every dtype. */
const HIGHEST_ORDER = 4096;

export interface DiffOptions<Before, After> {
  /** How many times to take differences; 1 by default. With 0, the result is a copy of `x` alone. */
  readonly n?: number;
  /** The last by default. */
  readonly axis?: number;
  /** Joined to the start of the axis first, as `append` is to its end. A scalar or 0-d array fills one layer. */
  readonly prepend?: Before;
  readonly append?: After;
}

function layersOf(planner: Planner, x: GpuArray, axis: number, end: End): GpuArray[] {
  const shape = x.shape.with(axis, 1);
  if (end === undefined) return [];
  if (!isGpuArray(end)) return [planFull(planner, shape, end, dtypeBeside(end.value, x.dtype))];
  if (end.ndim === 0) return [end.broadcastTo(shape)];
  if (end.ndim === x.ndim) return [end];
  throw new ShapeError(
    `${planner.operation}: shape ${show(end.shape)} cannot be joined to ${show(x.shape)}. ` +
      `Give it as many axes, or none.`,
  );
}

function planDiff(planner: Planner, x: GpuArray, n: number, axis: number, ends: End[]): GpuArray {
  if (n === 0) return x.copy();
  const [before, after] = ends.map((end) => layersOf(planner, x, axis, end));
  const pieces = [...before, x, ...after];
  let rest: GpuArray = pieces.length > 1 ? concatenate(pieces, { axis }) : x;
  const { shape, dtype } = rest;
  if (n >= shape[axis] || rest.size === 0)
    return planner.allocate(shape.with(axis, Math.max(0, shape[axis] - n)), dtype);
  if (n > HIGHEST_ORDER)
    throw new ArgumentError(`${planner.operation}: n is ${n}, over the limit of ${HIGHEST_ORDER}.`);
  for (let i = 0; i < n; i++) {
    const [later, earlier] = [{ start: 1 }, { stop: -1 }].map((part) =>
      sliceAlong(planner.operation, rest, axis, part),
    );
    rest = dtype === "bool" ? later.ne(earlier) : later.sub(earlier);
  }
  return rest;
}

/** Each element less the one before it along an axis. Integers wrap around, and bools give whether they differ. */
export function diff<
  A extends GpuArray,
  Before extends Operand | undefined = undefined,
  After extends Operand | undefined = undefined,
>(x: A, options?: DiffOptions<Before, After>): GpuArray<CommonOf<[A, Before, After]>> {
  const checked = checkOptions("diff", options, ["n", "axis", "prepend", "append"]);
  const { n = 1, axis: given = -1 } = checked;
  const axis = checkAxis("diff", given, checkArray("diff", "x", x).ndim);
  const ends = (["prepend", "append"] as const).map((name) =>
    checked[name] === undefined ? undefined : checkOperand("diff", name, checked[name]),
  );
  const result = run("diff", planDiff, x, checkInteger("diff", "n", n, 0), axis, ends);
  return result as GpuArray<CommonOf<[A, Before, After]>>;
}
