// What the distributions that propose numbers until one is accepted have in common.
import type { DType } from "../../dtype/dtypes.js";
import { loop, variable, when } from "../../ir/control.js";
import { byPrecision, polynomial } from "../../ir/maths/bits.js";
import { log } from "../../ir/maths/logarithm.js";
import type { Value } from "../../ir/value.js";
import { range } from "../../layout/shape.js";
import type { Bits, Distribution } from "./draw.js";

/** At least one proposal in four is accepted, so that all fail less than once in 10³¹ elements. */
export const MOST_ATTEMPTS = 256;

/** A distribution that takes whole blocks, of four uint32s, for each element. */
export const byRejection = (
  sample: (bits: Bits, parameters: Value[], dtype: DType) => Value,
): Distribution =>
  Object.assign((...args: Parameters<Distribution>) => [sample(...args)], { perBlock: 1 as const });

/** The first proposal to be accepted, or else `fallback`. */
export function firstAccepted(
  fallback: Value[],
  propose: (attempt: Value) => [isAccepted: Value, ...proposal: Value[]],
): Value[] {
  const chosen = fallback.map((x) => variable(x, "chosen"));
  loop(MOST_ATTEMPTS, (attempt, exit) => {
    const [isAccepted, ...proposal] = propose(attempt.astype("uint32"));
    when(isAccepted, () => {
      chosen.forEach((own, i) => own.set(proposal[i]));
      exit();
    });
  });
  return chosen.map((own) => own.get());
}

/** ln(1 + x) - x. Huge parameters multiply it where `x` is tiny, so it must not cancel there. */
export function logCurvature(x: Value): Value {
  const series = range(byPrecision(x, 11, 25)).map((k) => -((-1) ** k) / (k + 2));
  return x
    .abs()
    .lt(0.25)
    .select(x.mul(x).mul(polynomial(x, series)), log(x.add(1)).sub(x));
}
