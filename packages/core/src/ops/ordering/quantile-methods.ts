// Where a quantile lies in a sorted line. Only the device may know how many elements are not NaN, and
// float32 cannot count to a large place, so this works in fixed point.
import type { DType } from "../../dtype/dtypes.js";
import { constant, raw } from "../../ir/machine.js";
import type { Value, ValueLike } from "../../ir/value.js";

/** The methods that pick an element, and so keep its dtype. */
export type PickingMethod = "lower" | "higher" | "nearest" | "inverted_cdf" | "closest_observation";

export type QuantileMethod =
  | PickingMethod
  | ("linear" | "midpoint" | "averaged_inverted_cdf" | "interpolated_inverted_cdf")
  | ("hazen" | "weibull" | "median_unbiased" | "normal_unbiased");

/** The bits of a fraction. */
const POINT = 60;
const ONE = 0x1000_0000_0000_0000n;
const HALF = 0x800_0000_0000_0000n;

/** Of `n` elements counted from 0, quantile `q` is at `(n - fewer) · q + (slope · q + offset) / over`. */
interface Method {
  readonly fewer?: 1;
  readonly slope?: number;
  readonly offset?: number;
  readonly over?: number;
  /** Whether a place that is past an element takes the next, for a method that picks one. */
  readonly picksNext?: (fraction: Value, isOdd: Value) => ValueLike;
  /** The next element's share, where that is not the fraction. */
  readonly share?: (fraction: Value) => Value;
}

const METHODS: Readonly<Record<QuantileMethod, Method>> = {
  linear: { fewer: 1 },
  lower: { fewer: 1, picksNext: () => false },
  higher: { fewer: 1, picksNext: (f) => f.gt(0) },
  nearest: { fewer: 1, picksNext: (f, isOdd) => f.add(isOdd).gt(HALF) },
  midpoint: { fewer: 1, share: (f) => f.min(1).mul(HALF) },
  inverted_cdf: { offset: -1, picksNext: (f) => f.gt(0) },
  averaged_inverted_cdf: { offset: -1, share: (f) => f.min(1).add(1).mul(HALF) },
  closest_observation: { offset: -1.5, picksNext: (f, isOdd) => f.gt(0).or(isOdd.not()) },
  interpolated_inverted_cdf: { offset: -1 },
  hazen: { offset: -1, over: 2 },
  weibull: { slope: 1, offset: -1 },
  median_unbiased: { slope: 1, offset: -2, over: 3 },
  normal_unbiased: { slope: 2, offset: -5, over: 8 },
};

export const quantileMethods = (): QuantileMethod[] => Object.keys(METHODS) as QuantileMethod[];

export const picks = (method: QuantileMethod): boolean => "picksNext" in METHODS[method];

/** What `placeOf` needs: `q` as `digits / 2^shift`, and what the method adds to their product. */
export function termsOf(
  q: number,
  method: QuantileMethod,
): [digits: bigint, shift: bigint, offset: bigint] {
  // The least of quantiles must still be past the first element.
  let [digits, shift] = [q > 0 ? Math.max(q, 2 ** -POINT) : 0, 0];
  for (; !Number.isInteger(digits); digits *= 2) shift++;
  const { slope = 0, offset = 0, over = 1 } = METHODS[method];
  const added = Math.round(((slope * q + offset) / over) * 2 ** POINT);
  return [BigInt(digits), BigInt(shift), BigInt(added)];
}

function bitLength(x: Value): Value {
  const [high, low] = [x.shr(32), x].map((word) =>
    raw("leadingZeros", "uint32", word.astype("uint32")),
  );
  return constant(64, "uint64").sub(high.eq(32).select(low.add(32), high));
}

/**
 * `digits · n`, for `n` below 2³⁷, rounded to 53 bits as float64 would round it: those bits, and how
 * many were dropped. Whether 0.1 · 10 is whole decides which element NumPy picks.
 */
function roundedProduct(digits: Value, n: Value): [kept: Value, dropped: Value] {
  const low = digits.mul(n).and(2n ** 53n - 1n);
  const high = digits
    .shr(26)
    .mul(n)
    .add(
      digits
        .and(2 ** 26 - 1)
        .mul(n)
        .shr(26),
    )
    .shr(27);
  const dropped = bitLength(high);
  const kept = high.shl(dropped.neg().add(53)).or(low.shr(dropped));
  const unit = constant(1, "uint64").shl(dropped);
  const roundsUp = low.and(unit.sub(1)).mul(2).add(kept.and(1)).gt(unit);
  return [kept.add(roundsUp), dropped];
}

/** The rank of the element at or before a quantile of `count` elements, and the next one's share. */
export function placeOf(
  method: QuantileMethod,
  count: Value,
  [digits, shift, offset]: readonly Value[],
): [rank: Value, share: Value] {
  const { fewer = 0, picksNext, share = (fraction) => fraction } = METHODS[method];
  const n = count.astype("int64").max(1);
  const [kept, dropped] = roundedProduct(digits.astype("uint64"), n.sub(fewer).astype("uint64"));
  const point = shift.astype("uint64").sub(dropped);
  // Of the two shifts, the one by a negative count gives 0.
  const aligned = kept.shl(point.neg().add(POINT)).or(kept.shr(point.sub(POINT)));
  const beyond = aligned
    .and(ONE - 1n)
    .astype("int64")
    .add(offset);
  const [whole, fraction] = [
    kept.shr(point).astype("int64").add(beyond.shr(POINT)),
    beyond.and(ONE - 1n),
  ];

  const next = picksNext
    ? constant(ONE, "int64").mul(picksNext(fraction, whole.and(1).ne(0)))
    : share(fraction);
  const rank = whole.add(next.shr(POINT));
  const isInside = rank.ge(0).and(rank.lt(n.sub(1)));
  return [rank.max(0).min(n.sub(1)), isInside.select(next.and(ONE - 1n), 0)];
}

/** The shares of both elements, as floats. Each is rounded by itself, so a small one is not 0. */
export const sharesAs = (next: Value, dtype: DType): Value[] =>
  [next.neg().add(ONE), next].map((share) => share.astype(dtype).mul(2 ** -POINT));
