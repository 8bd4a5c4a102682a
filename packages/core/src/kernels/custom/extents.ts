import type { Grid } from "../../ir/nodes.js";
import { ArgumentError, show } from "../../errors.js";

const isCount = (n: unknown, least: number): n is number =>
  Number.isSafeInteger(n) && (n as number) >= least;

/** An `Extent` along all three axes. */
export function checkExtent(operation: string, name: string, value: unknown, least: number): Grid {
  if (isCount(value, least)) return [value, 1, 1];
  if (Array.isArray(value) && value.length <= 3) {
    const counts: readonly unknown[] = value;
    const [x, y, z] = [
      counts[0],
      counts.length > 1 ? counts[1] : 1,
      counts.length > 2 ? counts[2] : 1,
    ];
    if (isCount(x, least) && isCount(y, least) && isCount(z, least)) return [x, y, z];
  }
  throw new ArgumentError(
    `${operation}: ${name} must be an integer of at least ${least}, or a list of one to three, ` +
      `not ${show(value)}.`,
  );
}
