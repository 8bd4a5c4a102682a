import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { spread, withLayout } from "../../kernels/operands.js";
import { range, type Shape } from "../../layout/shape.js";
import { collapse, pickAxes } from "../../layout/strides.js";

/**
 * Operands broadcast to one batch, under the fewest batch axes. There is always one at least, so a
 * single problem runs the program that a batch does. `rank` counts an operand's own last axes.
 */
export function overBatch(
  planner: Planner,
  batch: Shape,
  operands: readonly (readonly [array: GpuArray, rank: number])[],
): GpuArray[] {
  const batches = operands.map(([array, rank]) =>
    pickAxes(spread(planner, array, [...batch, ...array.shape.slice(-rank)]), range(batch.length)),
  );
  return collapse(batches).map(({ shape, strides, offset }, i) => {
    const [array, rank] = operands[i];
    return withLayout(planner, array, {
      shape: [...shape, ...array.shape.slice(-rank)],
      strides: [...strides, ...array.strides.slice(-rank)],
      offset,
    });
  });
}
