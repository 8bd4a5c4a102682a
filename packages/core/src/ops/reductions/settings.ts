import { ScalarArgument } from "../../api/launch.js";
import { ArgumentError, show } from "../../errors.js";

/** A numeric option, as an argument whose value can change with no new program. */
export function checkSetting(
  operation: string,
  name: string,
  value: unknown,
  least = -Infinity,
): ScalarArgument {
  if (typeof value === "number" && value >= least) return new ScalarArgument(value);
  const bound = least > -Infinity ? ` of at least ${least}` : "";
  throw new ArgumentError(`${operation}: ${name} must be a number${bound}, not ${show(value)}.`);
}
