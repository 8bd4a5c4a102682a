// float16 is computed as float32, and rounded after each operation.
import { constant, isNative, raw, relabel } from "../machine.js";
import type { Value } from "../value.js";

const EXPONENT_SHIFT = (127 - 15) << 23;

/** The float16 with the given bits, which a uint32 holds. */
export function halfFromBits(bits: Value): Value {
  if (isNative("halfToFloat")) return raw("halfToFloat", "float16", bits);
  const rest = bits.and(0x7fff);
  const subnormal = raw("bitcast", "uint32", rest.astype("float32").mul(2 ** -24));
  const normal = rest.shl(13).add(rest.ge(0x7c00).select(2 * EXPONENT_SHIFT, word(EXPONENT_SHIFT)));
  const unsigned = rest.lt(0x400).select(subnormal, normal);
  return raw("bitcast", "float16", unsigned.or(bits.and(0x8000).shl(16)));
}

/** The bits of the float16 nearest to a float32 or float16, as a uint32. */
export function halfBits(x: Value): Value {
  if (isNative("floatToHalf")) return raw("floatToHalf", "uint32", x);
  const bits = raw("bitcast", "uint32", x);
  const rest = bits.and(0x7fffffff);
  const leastNormal = EXPONENT_SHIFT + (1 << 23);
  const tiny = raw("bitcast", "float32", rest.min(leastNormal));
  const subnormal = raw("cast", "uint32", raw("rint", "float32", tiny.mul(2 ** 24)));
  const toEven = rest.shr(13).and(1).add(0xfff);
  const normal = rest.sub(EXPONENT_SHIFT).add(toEven).shr(13).min(0x7c00);
  const unsigned = rest
    .gt(0x7f800000)
    .select(0x7e00, rest.lt(leastNormal).select(subnormal, normal));
  return unsigned.or(bits.shr(16).and(0x8000));
}

const word = (bits: number): Value => constant(bits, "uint32");

/** The float16 nearest to a float32 or float64. */
export function roundToHalf(x: Value): Value {
  if (x.dtype === "float32") return halfFromBits(halfBits(x));
  // Rounding to odd on the way keeps the second rounding honest.
  const single = x.astype("float32");
  const bits = raw("bitcast", "uint32", single);
  const truncated = bits.sub(single.abs().gt(x.abs()));
  return roundToHalf(raw("bitcast", "float32", truncated.or(single.ne(x))));
}

/** A float32 operation as a float16 one. */
export const viaFloat32 =
  (operate: (...operands: Value[]) => Value) =>
  (...operands: Value[]): Value =>
    roundToHalf(operate(...operands.map((operand) => relabel(operand, "float32"))));
