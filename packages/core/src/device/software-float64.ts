import type { SoftwareFloat64 } from "../api/device.js";
import { float64Formulas } from "../ir/maths/float64/index.js";
import type { Target } from "../ir/nodes.js";
import { withoutDoubles } from "../ir/software/rewrite.js";

/** What a `SoftwareFloat64` is to core. */
export interface Extender {
  readonly extendTarget: (target: Target) => Target;
}

const extendTarget = (target: Target): Target => ({
  ...target,
  float64Formulas,
  withoutDoubles: (operation, kernel) => withoutDoubles(operation, kernel, target),
});

/**
 * Gives float64 and complex128 to a device that lacks them, by integer arithmetic. Results are IEEE 754's.
 *
 * @example
 * using gpu = await openDevice({ float64: softwareFloat64 });
 */
export const softwareFloat64 = { extendTarget } satisfies Extender as unknown as SoftwareFloat64;
