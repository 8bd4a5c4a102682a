// Between the bits of a float64 and other numbers, whole ones among them.
import { kindOf, type DType } from "../../dtype/dtypes.js";
import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import { BIAS, INFINITY, NAN, SIGN } from "./format.js";
import { isNan, isNegative, isZero, magnitudeOf, partsOf, rounded, small } from "./format.js";
import { highOf, leadingZeros, lowOf, ofWords, shiftLeft, shiftRightSticky } from "./words.js";

const SINGLE_BIAS = 127;

/** The magnitude nearest to `whole · 2^power`, which must be a normal number or 0. */
function scaled(whole: Value, power: Value): Value {
  const zeros = leadingZeros(whole);
  const bits = shiftRightSticky(shiftLeft(whole, zeros.min(63)), small(1));
  return zeros.eq(64).select(0, rounded(bits, power.add(BIAS + 63).sub(zeros)));
}

function fromFloat32(x: Value): Value {
  const word = raw("bitcast", "uint32", x);
  const top = word.and(2 ** 31 - 1);
  const exponent = top.shr(23).max(1);
  const whole = top.sub(exponent.sub(1).shl(23)).astype("uint64");
  const finite = scaled(whole, exponent.astype("int32").sub(SINGLE_BIAS + 23));
  const magnitude = top
    .lt(0x7f800000)
    .select(finite, top.eq(0x7f800000).select(INFINITY, constant(NAN, "uint64")));
  return magnitude.or(ofWords(constant(0, "uint32"), word.xor(top)));
}

export function fromNumber(x: Value): Value {
  if (x.dtype === "float32") return fromFloat32(x);
  if (kindOf(x.dtype) !== "signed") return scaled(x.astype("uint64"), small(0));
  const wide = x.astype("int64");
  return scaled(wide.abs().astype("uint64"), small(0)).or(wide.astype("uint64").and(SIGN));
}

function toFloat32(x: Value): Value {
  const [significand, wide] = partsOf(x);
  const exponent = wide.sub(BIAS - SINGLE_BIAS);
  // It has 24 bits, or fewer if it is subnormal, and then 7 to round by.
  const bits = lowOf(shiftRightSticky(significand, small(23).sub(exponent.min(1))));
  const kept = bits.add(bits.shr(7).and(1)).add(63).shr(7);
  const finite = kept.add(exponent.max(1).sub(1).astype("uint32").shl(23));
  const magnitude = isNan(x).select(
    0x7fc00000,
    exponent.gt(2 * SINGLE_BIAS).select(0x7f800000, finite),
  );
  return raw("bitcast", "float32", magnitude.or(highOf(x).and(2 ** 31)));
}

/** An integer type must hold the number, which is truncated. */
export function toNumber(x: Value, dtype: DType): Value {
  if (dtype === "float32") return toFloat32(x);
  const [significand, exponent] = partsOf(x);
  const whole = significand.shl(11).shr(
    small(BIAS + 63)
      .sub(exponent)
      .astype("uint64"),
  );
  return isNegative(x).select(whole.neg(), whole).astype(dtype);
}

const ONE = BigInt(BIAS) << 52n;
const HALF = BigInt(BIAS - 1) << 52n;

/** A carry out of the fraction runs on into the exponent, as it should. */
export function toWhole(direction: "floor" | "ceil" | "trunc" | "rint", x: Value): Value {
  const [, exponent] = partsOf(x);
  const unit = shiftLeft(
    constant(1, "uint64"),
    small(BIAS + 52)
      .sub(exponent)
      .max(0)
      .min(52),
  );
  const fraction = unit.sub(1);
  const goesOut =
    direction === "trunc" ? constant(false, "bool") : isNegative(x).eq(direction === "floor");
  const [push, reachesOne] =
    direction === "rint"
      ? [fraction.shr(1).add(x.and(unit).ne(0)).and(fraction), magnitudeOf(x).gt(HALF)]
      : [goesOut.select(fraction, 0), goesOut.and(isZero(x).not())];
  const belowOne = reachesOne.select(ONE, constant(0, "uint64")).or(x.and(SIGN));
  return exponent.lt(BIAS).select(belowOne, x.add(push).and(fraction.not()));
}
