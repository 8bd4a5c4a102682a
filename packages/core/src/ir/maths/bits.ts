// Floats taken apart. Everything here takes float32 or float64 unless it says otherwise.
import { isInexact, type DType } from "../../dtype/dtypes.js";
import { constant, raw, split } from "../machine.js";
import { trace } from "../trace.js";
import { primitive, Value } from "../value.js";

/** Whether a value of any dtype is NaN, or has a part that is. */
export function isNan(x: Value): Value {
  if (!isInexact(x.dtype)) return constant(false, "bool");
  const flags: Value[] = split(x).map((part) => raw("isNan", "bool", part));
  return flags.reduce((a, b) => a.or(b));
}

/** The word that holds the sign and the exponent. */
export const topWord = (x: Value): Value =>
  raw(x.dtype === "float64" ? "highWord" : "bitcast", "uint32", x);

const withTopWord = (x: Value, word: Value): Value =>
  x.dtype === "float64"
    ? raw("fromWords", x.dtype, raw("lowWord", "uint32", x), word)
    : raw("bitcast", x.dtype, word);

/** A float32 or float64 as an unsigned integer of its size. */
export function bitsOfFloat(x: Value): Value {
  if (x.dtype !== "float64") return topWord(x);
  return topWord(x)
    .astype("uint64")
    .shl(32)
    .or(raw("lowWord", "uint32", x));
}

/** Undoes `bitsOfFloat`. */
export function floatOfBits(bits: Value): Value {
  if (bits.dtype === "uint32") return raw("bitcast", "float32", bits);
  return raw("fromWords", "float64", bits.astype("uint32"), bits.shr(32).astype("uint32"));
}

export const signBit = (x: Value): Value => topWord(x).shr(31).ne(0);

export const copySign = (x: Value, sign: Value): Value =>
  withTopWord(x, topWord(x).and(0x7fffffff).or(topWord(sign).and(0x80000000)));

/** The magnitude of a float32, or `limit` if that is less or `x` is NaN. Bits need no test for NaN. */
export const cappedMagnitude = (x: Value, limit: number): Value =>
  withTopWord(
    x,
    topWord(x)
      .and(0x7fffffff)
      .min(topWord(constant(limit, x.dtype))),
  );

/** `copySign` for a `magnitude` whose own sign bit is known to be clear. */
export const signedAs = (magnitude: Value, sign: Value): Value =>
  withTopWord(magnitude, topWord(magnitude).or(topWord(sign).and(0x80000000)));

export const isFinite = (x: Value): Value =>
  topWord(x)
    .and(0x7fffffff)
    .lt(x.dtype === "float64" ? 0x7ff00000 : 0x7f800000);

/** A float32 comparison may take a subnormal for zero. */
export const isZero = (x: Value): Value =>
  x.dtype === "float64" ? x.eq(0) : topWord(x).shl(1).eq(0);

export const isInfinite = (x: Value): Value => isFinite(x).or(isNan(x)).not();

/**
 * `x`, in a form that no optimiser can see through. WGSL compilers treat floats as real numbers,
 * which would cancel the very rounding errors that exact algorithms measure.
 */
export const opaque = primitive(
  "same",
  (x) => new Value(x.dtype, [trace().emitter.opaque(x.parts[0])]),
);

/** 2^n for an int32 `n` within the dtype's normal exponents. */
export function powerOfTwo(n: Value, dtype: DType): Value {
  const [bias, shift] = dtype === "float64" ? [1023, 20] : [127, 23];
  return withTopWord(constant(0, dtype), n.add(bias).astype("uint32").shl(shift));
}

/** x · 2^n, for an int32 `n` up to twice the dtype's normal exponents. */
export function scaleByPowerOfTwo(x: Value, n: Value): Value {
  const half = n.shr(1);
  return opaque(x.mul(powerOfTwo(half, x.dtype))).mul(powerOfTwo(n.sub(half), x.dtype));
}

/**
 * 1 / x to about 1 ULP, for a positive float32 of modest size, where a correctly rounded division
 * would cost several times as much. Negating the bits gives a first guess within an eighth.
 */
export function reciprocal(x: Value): Value {
  let guess = withTopWord(x, constant(0x7ef311c7, "uint32").sub(topWord(x)));
  const [one, negated] = [constant(1, x.dtype), x.mul(-1)];
  for (let step = 0; step < 3; step++) {
    guess = raw("mulAdd", x.dtype, guess, raw("mulAdd", x.dtype, negated, guess, one), guess);
  }
  return guess;
}

/** The first choice for a float32, and the second for a float64. */
export const byPrecision = <T>(x: Value, single: T, double: T): T =>
  x.dtype === "float64" ? double : single;

function decomposeFloat64(x: Value): [m: Value, e: Value] {
  const SQRT_HALF = 0x3fe6a09e;
  const isSubnormal = x.lt(2 ** -1022);
  const normal = isSubnormal.select(x.mul(2 ** 54), x);
  const e = topWord(normal).sub(SQRT_HALF).astype("int32").shr(20);
  const m = withTopWord(normal, topWord(normal).sub(e.astype("uint32").shl(20)));
  return [m, isSubnormal.select(e.sub(54), e)];
}

/** A positive, finite float as m · 2^e, with m between √½ and √2 and an int32 e. */
export function decompose(x: Value): [m: Value, e: Value] {
  if (x.dtype === "float64") return decomposeFloat64(x);
  const SQRT_HALF = 0x3f3504f3;
  const bits = topWord(x);
  // A subnormal's bits, read as an integer, are the number times 2^149, even where floats flush.
  const isSubnormal = bits.lt(1 << 23);
  const normal = isSubnormal.select(topWord(bits.astype("float32")), bits);
  const e = normal.sub(SQRT_HALF).astype("int32").shr(23);
  const m = withTopWord(x, normal.sub(e.astype("uint32").shl(23)));
  return [m, isSubnormal.select(e.sub(149), e)];
}

/** c[0] + c[1]·x + c[2]·x² + ... */
export const polynomial = (x: Value, coefficients: readonly number[]): Value =>
  coefficients
    .map((coefficient): Value => constant(coefficient, x.dtype))
    .reduceRight((sum, coefficient) => raw("mulAdd", x.dtype, sum, x, coefficient));
