import type { SoftwareFloat64 } from "../api/device.js";
import { float64Formulas } from "../ir/maths/float64/index.js";
import { withoutDoubles } from "../ir/software/rewrite.js";

/**
 * Gives float64 and complex128 to a device that lacks them, by integer arithmetic. Results are IEEE 754's.
 *
 * @example
 * using gpu = await openDevice({ float64: softwareFloat64 });
 */
export const softwareFloat64: SoftwareFloat64 = {
  name: "softwareFloat64",
  extend: (target) => ({
    ...target,
    float64Formulas,
    withoutDoubles: (operation, kernel) => withoutDoubles(operation, kernel, target),
  }),
};
