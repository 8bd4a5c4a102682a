// Integers that fit one machine value. Those narrower than it are cut back after each operation.
import { itemSize, kindOf, type DType } from "../../dtype/dtypes.js";
import { repeat, variable, when } from "../control.js";
import { constant, isNative, raw } from "../machine.js";
import type { Operator } from "../nodes.js";
import { Value } from "../value.js";
import type { Rules } from "./rules.js";

export const isSigned = (x: Value): boolean => kindOf(x.dtype) === "signed";

/** The unsigned dtype of the machine value that holds `x`. */
const registerOf = (x: Value): DType => (itemSize(x.dtype) === 8 ? "uint64" : "uint32");

/** Converts between single-part integers, keeping the low bits. */
export function wrapTo<D extends DType>(x: Value, dtype: D): Value<D> {
  const spare = 32 - 8 * itemSize(dtype);
  if (spare <= 0) return raw("cast", dtype, x);
  const word = raw("cast", "uint32", x);
  if (kindOf(dtype) === "unsigned")
    return raw("and", dtype, word, constant(-1 >>> spare, "uint32"));
  const high = raw("cast", "int32", raw("shl", "uint32", word, constant(spare, "uint32")));
  return raw("shr", dtype, high, constant(spare, "int32"));
}

const isConstant = (x: Value): boolean => x.parts[0].kind === "constant";

/** Signed overflow is undefined in C, so data wraps by way of unsigned arithmetic. */
const wrapping =
  (operator: Operator) =>
  (...operands: Value[]): Value => {
    const [{ dtype }] = operands;
    const register = registerOf(operands[0]);
    const isIndex = operands.every((x) => x.isIndex) && itemSize(dtype) >= 4;
    if (isIndex && operator !== "shl") return raw(operator, dtype, ...operands);
    const unsigned = operands.map((operand) => raw("cast", register, operand));
    return wrapTo(raw(operator, register, ...unsigned), dtype);
  };

const direct =
  (operator: Operator, dtype?: DType) =>
  (...operands: Value[]): Value =>
    raw(operator, dtype ?? operands[0].dtype, ...operands);

const bitsOf = (x: Value): number => 8 * itemSize(x.dtype);

const isValidShift = (count: Value): Value =>
  raw("cast", registerOf(count), count).lt(bitsOf(count));

/** Machines trap on division by zero, and on the least integer divided by -1. */
function dividing(operator: "div" | "rem", a: Value, b: Value): Value {
  if (a.isIndex && b.isIndex && !isConstant(b)) return raw(operator, a.dtype, a, b);
  const isZero = b.eq(0);
  const isMinusOne = isSigned(b) ? b.eq(-1) : constant(false, "bool");
  const result = raw(operator, a.dtype, a, isZero.or(isMinusOne).select(1, b));
  return operator === "rem" ? result : isZero.select(0, isMinusOne.select(a.neg(), result));
}

/** Square and multiply. A negative exponent gives the true power, rounded toward zero. */
export function integerPower(base: Value, exponent: Value): Value {
  const isNegative = exponent.lt(0);
  const result = variable(new Value(base.dtype, constant(1, base.dtype).parts), "power");
  const factor = variable(new Value(base.dtype, base.parts), "factor");
  const rest = variable(isNegative.select(exponent.and(1), exponent), "rest");
  repeat((exit) => {
    const bits = rest.get();
    when(bits.eq(0), exit);
    result.set(bits.and(1).select(result.get().mul(factor.get()), result.get()));
    factor.set(factor.get().mul(factor.get()));
    rest.set(bits.shr(1));
  });
  return isNegative.and(base.abs().ne(1)).select(0, result.get());
}

/** The high word of the product of two uint32 values. */
export function mulHigh(a: Value, b: Value): Value {
  if (isNative("mulHigh")) return raw("mulHigh", "uint32", a, b);
  const [aLow, aHigh, bLow, bHigh] = [a.and(0xffff), a.shr(16), b.and(0xffff), b.shr(16)];
  const first = aHigh.mul(bLow).add(aLow.mul(bLow).shr(16));
  const second = aLow.mul(bHigh).add(first.and(0xffff));
  return aHigh.mul(bHigh).add(first.shr(16)).add(second.shr(16));
}

export const integerRules: Rules = {
  add: wrapping("add"),
  sub: wrapping("sub"),
  mul: wrapping("mul"),
  neg: (x) => constant(0, x.dtype).sub(x),
  abs: (x) => (isSigned(x) ? x.lt(0).select(x.neg(), x) : x),
  quot: (a, b) => dividing("div", a, b),
  rem: (a, b) => dividing("rem", a, b),
  pow: integerPower,
  min: direct("min"),
  max: direct("max"),
  and: direct("and"),
  or: direct("or"),
  xor: direct("xor"),
  not: (x) => wrapTo(raw("not", x.dtype, x), x.dtype),
  shl: (x, count) => isValidShift(count).select(wrapping("shl")(x, count.and(bitsOf(x) - 1)), 0),
  shr(x, count) {
    const isValid = isValidShift(count);
    const shifted = raw("shr", x.dtype, x, isValid.select(count, bitsOf(x) - 1));
    return isSigned(x) ? shifted : isValid.select(shifted, 0);
  },
  eq: direct("eq", "bool"),
  ne: direct("ne", "bool"),
  lt: direct("lt", "bool"),
  le: direct("le", "bool"),
};
