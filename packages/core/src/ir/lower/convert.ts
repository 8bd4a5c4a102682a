import {
  checkDType,
  integerRange,
  isComplex,
  isFloat,
  isInteger,
  itemSize,
  type DType,
  type IntegerDType,
} from "../../dtype/dtypes.js";
import { realOf } from "../../dtype/promotion.js";
import { equals } from "../../dtype/scalars.js";
import { constant, join, partTypes, raw, relabel, split } from "../machine.js";
import { isNan } from "../maths/bits.js";
import { recomputed } from "../scalar-steps.js";
import { trace } from "../trace.js";
import type { Derivation, Value } from "../value.js";
import { roundToHalf } from "./half.js";
import { wrapTo } from "./integers.js";
import { pairFromFloat, pairFromInteger, pairToFloat } from "./word-pairs.js";

export const isWordPair = (dtype: DType): boolean =>
  isInteger(dtype) && partTypes(dtype).length > 1;

function integerToInteger(x: Value, dtype: IntegerDType): Value {
  if (isWordPair(dtype)) return isWordPair(x.dtype) ? relabel(x, dtype) : pairFromInteger(x, dtype);
  return wrapTo(isWordPair(x.dtype) ? split(x)[0] : x, dtype);
}

/** C leaves floats out of range undefined. Here they saturate and NaN is 0, on every device. */
function floatToInteger(x: Value, dtype: IntegerDType): Value {
  const [min, max] = integerRange(dtype);
  const isLow = x.le(Number(min));
  const isHigh = x.ge(Number(max + 1n));
  const safe = isLow.or(isHigh).or(isNan(x)).select(0, x);
  const whole = isWordPair(dtype) ? pairFromFloat(safe, dtype) : raw("cast", dtype, safe);
  return isLow.select(min, isHigh.select(max, whole));
}

function convertTyped(x: Value, dtype: DType): Value {
  if (x.dtype === dtype) return x;
  if (dtype === "bool") return x.ne(0);
  if (x.dtype === "bool") return x.select(constant(1, dtype), constant(0, dtype));
  if (isComplex(dtype)) {
    const parts = isComplex(x.dtype) ? split(x) : [x, constant(0, realOf(dtype))];
    const converted = parts.map((part) => part.astype(realOf(dtype)));
    return join(dtype, converted);
  }
  if (isComplex(x.dtype)) return split(x)[0].astype(dtype);
  if (x.dtype === "float16") return relabel(x, "float32").astype(dtype);
  if (isInteger(dtype)) {
    return isFloat(x.dtype) ? floatToInteger(x, dtype) : integerToInteger(x, dtype);
  }
  // An integer that float32 must round is beyond float16 anyway.
  if (itemSize(dtype) === 2) return roundToHalf(isFloat(x.dtype) ? x : x.astype("float32"));
  return isWordPair(x.dtype) ? pairToFloat(x, dtype) : raw("cast", dtype, x);
}

const TRUTH: Derivation = { name: "Truth", derive: (scalar) => !equals(scalar, 0) };

export function convert<D extends DType>(x: Value, dtype: D): Value<D> {
  checkDType(trace().emitter.operation, dtype);
  if (!x.untyped) return convertTyped(recomputed(x, dtype), dtype) as Value<D>;
  return x.untyped.as(dtype, dtype === "bool" ? TRUTH : undefined);
}
