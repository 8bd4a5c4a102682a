import { isGpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import { ArgumentError } from "../../errors.js";
import type { Grid } from "../../ir/nodes.js";
import { copyOf } from "../map.js";
import { overlaps } from "../operands.js";
import type { Definition } from "./definition.js";
import { isWritten, type KernelOperand } from "./params.js";

/** The body of every launch of a user's kernel. */
export function planLaunch(
  planner: Planner,
  definition: Definition,
  operands: readonly KernelOperand[],
  groups: Grid,
  groupSize: Grid,
): void {
  const { name, paramList: params } = definition;
  params.forEach((param, i) => definition.check(param, operands[i]));
  const needsCopy = operands.map((operand, i) => {
    const writer = params.find((param, j) => {
      const other = operands[j];
      return (
        j !== i &&
        isWritten(param) &&
        isGpuArray(operand) &&
        isGpuArray(other) &&
        overlaps(operand, other)
      );
    });
    if (!writer || !isWritten(params[i])) return writer !== undefined;
    throw new ArgumentError(
      `${name}: ${params[i].name} and ${writer.name} may overlap, and the kernel may change both. ` +
        `Pass separate arrays.`,
    );
  });
  if (groups.includes(0)) return;
  const apart = operands.map((x, i) => (needsCopy[i] && isGpuArray(x) ? copyOf(planner, x) : x));
  definition.stage(planner, apart, groups, groupSize);
}
