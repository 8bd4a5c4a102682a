// Sums of float32 that no order can change. Each term becomes an integer, in a unit that is 2⁻⁶² of
// the largest term of its sum or less. So 2³¹ terms fit in three words, and together they lose less
// than a hundredth of that term's last digit.
import { constant } from "../ir/machine.js";
import { floatOfBits, scaleByPowerOfTwo, signBit, topWord } from "../ir/maths/bits.js";
import type { Value } from "../ir/value.js";
import { fromWords, wordsOf } from "./words.js";

export const FIXED_POINT_WORDS = 3;

const [FRACTION, BIAS] = [23, 127];
/** The digits that the largest term gains below its own. */
const GUARD = 62 - FRACTION;
const [INFINITY, NAN, SIGN] = [0x7f800000, 0x7fc00000, 0x80000000];

/** A uint32 that rises with a term's magnitude, and is never 0. A sum's greatest is its peak. */
export const magnitudeOf = (term: Value): Value => topWord(term).shl(1).or(1);

const INFINITE = 2 * INFINITY + 1;

/** A subnormal has the unit of the least normal number. */
const exponentOf = (magnitude: Value): Value => magnitude.shr(FRACTION + 1).max(1);

/** A term in the unit of its peak. Under an infinite peak, two words count the two infinities. */
export function toFixedPoint(term: Value, peak: Value): Value[] {
  const [magnitude, isNegative] = [magnitudeOf(term), signBit(term)];
  const fraction = topWord(term).and(2 ** FRACTION - 1);
  const digits = magnitude.lt(2 ** (FRACTION + 1)).select(fraction, fraction.or(2 ** FRACTION));
  const gap = exponentOf(peak).sub(exponentOf(magnitude));
  const units = digits.astype("uint64").shl(GUARD).shr(gap);
  const infinities = magnitude.eq(INFINITE).astype("uint64");
  const whole = peak
    .lt(INFINITE)
    .select(
      isNegative.select(units.neg(), units),
      isNegative.select(infinities.shl(32), infinities),
    );
  const [low, high] = wordsOf(whole);
  return [low, high, high.shr(31).neg()];
}

/** The float32 that a sum of `toFixedPoint` stands for. */
export function fromFixedPoint(words: readonly Value[], peak: Value): Value {
  const [lower, upper] = [words, words.slice(1)].map((pair) => fromWords(pair).astype("int64"));
  const isSmall = upper.eq(lower.shr(32));
  const unit = exponentOf(peak)
    .astype("int32")
    .sub(BIAS + FRACTION + GUARD);
  const digits = isSmall.select(lower, upper).astype("float32");
  const finite = scaleByPowerOfTwo(digits, isSmall.select(unit, unit.add(32)));

  const [isUp, isDown] = words.map((word) => word.ne(0));
  const infinity = isUp.select(constant(INFINITY, "uint32"), INFINITY + SIGN);
  const isNan = peak.gt(INFINITE).or(isUp.and(isDown));
  return peak.lt(INFINITE).select(finite, floatOfBits(isNan.select(NAN, infinity)));
}
