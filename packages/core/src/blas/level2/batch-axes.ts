import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { collapseBatch, spread, withLayout } from "../../kernels/operands.js";
import type { Shape } from "../../layout/shape.js";

/**
 * Operands broadcast to one batch, under the fewest batch axes. There is always one at least, so a
 * single problem runs the program that a batch does. `rank` counts an operand's own last axes.
 */
export function overBatch(
  planner: Planner,
  batch: Shape,
  operands: readonly (readonly [array: GpuArray, rank: number])[],
): GpuArray[] {
  const layouts = operands.map(([array, rank]) =>
    spread(planner, array, [...batch, ...array.shape.slice(-rank)]),
  );
  return collapseBatch(layouts, batch.length).map((layout, i) =>
    withLayout(planner, operands[i][0], layout),
  );
}
