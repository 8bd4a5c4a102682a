// Poisson and binomial counts. A proposal is the mode plus a distance that is drawn in integers, so
// that every count can occur however large it is. Only its odds are judged in float32.
//
// Each side of the mode is cut into steps, within one of which the probability falls at least
// fourfold. Both distributions are log-concave, so it then does so within every later step. Steps
// are proposed with those odds, and the counts within a step evenly.
import { itemSize } from "../../dtype/dtypes.js";
import { mulHigh } from "../../ir/lower/integers.js";
import { constant } from "../../ir/machine.js";
import { polynomial, topWord } from "../../ir/maths/bits.js";
import { factorial } from "../../ir/maths/coefficients.js";
import { log } from "../../ir/maths/logarithm.js";
import type { Value } from "../../ir/value.js";
import { openFraction } from "./distributions.js";
import { byRejection, firstAccepted, logCurvature } from "./rejection.js";

/** Up to here, the two steps beside the mode fit in a uint32 together. */
export const GREATEST_COUNT = 1e18;

/** `sizes` are one more than the mode, and for a binomial one more than the trials that are left. */
function parametersFor(
  mode: bigint,
  variance: number,
  odds: number,
  sizes: number[],
): (number | bigint)[] {
  const step = Math.ceil(1.67 * Math.sqrt(variance) + 1);
  const [below, above] = [Math.min(step, sizes[0] - 1), Math.min(step, sizes.at(1) ?? step)];
  // An infinite slope would give NaN at the mode.
  const slope = Math.max(-1000, Math.min(1000, Math.log(odds / sizes[0])));
  return [mode, below, above, slope, ...sizes];
}

export function poissonParameters(lam: number): (number | bigint)[] {
  const mode = Math.floor(lam);
  return parametersFor(BigInt(mode), lam, lam, [mode + 1]);
}

export function binomialParameters(n: bigint, p: number): (number | bigint)[] {
  // Counting the rarer outcome keeps the rounding of a huge n far below the spread.
  const rare = BigInt(Math.floor((Number(n) + 1) * Math.min(p, 1 - p)));
  const mode = p <= 0.5 ? rare : n - rare;
  const sizes = [mode, n - mode].map((count) => Number(count) + 1);
  return parametersFor(mode, Number(n) * p * (1 - p), (sizes[1] * p) / (1 - p), sizes);
}

/** ln Γ(z) less Stirling's approximation, for a whole z. The series serves from 4 on. */
function stirlingError(z: Value): Value {
  const r = constant(1, z.dtype).div(z);
  const exact = (n: number): number =>
    Math.log(factorial(n - 1) / (n ** (n - 0.5) * Math.sqrt(2 * Math.PI))) + n;
  return [1, 2, 3].reduce(
    (rest, n) => z.eq(n).select(exact(n), rest),
    r.mul(polynomial(r.mul(r), [1 / 12, -1 / 360, 1 / 1260])),
  );
}

/** ln(Γ(z + d) / (Γ(z) · z^d)), with no term much larger than itself. It is huge at the poles. */
function logRise(z: Value, d: Value): Value {
  const [end, x] = [z.add(d), d.div(z)];
  const main = d
    .sub(0.5)
    .mul(x)
    .add(end.sub(0.5).mul(logCurvature(x)));
  return end.gt(0).select(main.add(stirlingError(end)).sub(stirlingError(z)), 1e30);
}

export const counts = byRejection((bits, parameters, dtype) => {
  const unsigned = itemSize(dtype) === 8 ? "uint64" : "uint32";
  const mode = parameters[0].astype(unsigned);
  const [below, above] = parameters.slice(1, 3).map((parameter) => parameter.astype("uint32"));
  const [slope, ...sizes] = parameters.slice(3).map((parameter) => parameter.astype("float32"));
  const span = below.add(above);

  const [count] = firstAccepted([mode], (attempt) => {
    const [flips, high, low, coin] = bits(attempt);
    // Each pair of zeros at the end of a word is a step further out.
    const lowestOne = flips.and(flips.neg()).astype("float32").max(1);
    const steps = topWord(lowestOne).shr(23).sub(127).shr(1);
    const place = high.astype("uint64").mul(span).add(mulHigh(low, span)).shr(32).astype("uint32");
    const isBelow = place.ge(above);
    const distance = steps
      .astype(unsigned)
      .mul(isBelow.select(below, above))
      .add(isBelow.select(place.sub(above).add(1), place));
    const d = distance.astype("float32").mul(isBelow.select(-1, 1));
    const logOdds = sizes.reduce((sum, z, i) => sum.sub(logRise(z, i ? d.neg() : d)), d.mul(slope));
    return [
      log(openFraction(coin))
        .sub(steps.astype("float32").mul(Math.log(4)))
        .lt(logOdds),
      isBelow.select(mode.sub(distance), mode.add(distance)),
    ];
  });
  return count.astype(dtype);
});
