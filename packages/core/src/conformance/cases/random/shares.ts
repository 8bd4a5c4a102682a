// The test of a distribution: how often something happens among many draws.
import type { Trial } from "../../trial.js";

export const COUNT = 100_000;

/** Checks that some trials passed a test with this probability, to five standard deviations. */
export function expectShare(
  t: Trial,
  label: string,
  share: number,
  passes: (i: number) => boolean,
  count = COUNT,
): void {
  let found = 0;
  for (let i = 0; i < count; i++) if (passes(i)) found++;
  const allowed = 5 * Math.sqrt((share * (1 - share)) / count);
  t.assert(
    Math.abs(found / count - share) <= allowed,
    `${label}: expected ${share}, got ${found / count}`,
  );
}
