import { itemSize, type DType } from "../../dtype/dtypes.js";
import { inexactOf } from "../../dtype/promotion.js";
import { commonDType, toDType } from "../coerce.js";
import { halfBits, halfFromBits } from "../lower/half.js";
import { constant } from "../machine.js";
import type { Value } from "../value.js";
import { bitsOfFloat, floatOfBits, isNan } from "./bits.js";
import { checkReal } from "./function.js";

const toBits = (x: Value): Value => (x.dtype === "float16" ? halfBits(x) : bitsOfFloat(x));

const fromBits = (bits: Value, dtype: DType): Value =>
  dtype === "float16" ? halfFromBits(bits) : floatOfBits(bits);

/** Floats of one sign are ordered as their bits are, and bits survive where subnormals flush. */
export function nextafter(x: Value, toward: Value): Value {
  const dtype = inexactOf(commonDType([x, toward]));
  checkReal("nextafter", dtype);
  const [a, b] = [toDType(x, dtype), toDType(toward, dtype)];
  const [from, to] = [toBits(a), toBits(b)];
  const sign = constant(1, from.dtype).shl(8 * itemSize(dtype) - 1);
  const isZero = (bits: Value): Value => bits.and(sign.not()).eq(0);

  const isOutward = from.xor(to).and(sign).eq(0).and(from.lt(to));
  const stepped = isOutward.select(from.add(1), from.sub(1));
  const next = isZero(from).select(to.and(sign).or(1), stepped);
  const hasArrived = from.eq(to).or(isZero(from.or(to)));
  return isNan(a)
    .or(isNan(b))
    .select(NaN, fromBits(hasArrived.select(to, next), dtype));
}
