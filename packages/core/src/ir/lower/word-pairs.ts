// 64-bit integers as low and high uint32 words, for targets that have none.
import type { DType } from "../../dtype/dtypes.js";
import { loop, variable, when } from "../control.js";
import { constant, join, raw, relabel, split } from "../machine.js";
import type { Value } from "../value.js";
import { integerPower, isSigned, mulHigh } from "./integers.js";
import type { Rules } from "./rules.js";

const WORD = 2 ** 32;

const onWords =
  (combine: (a: Value[], b: Value[], isSigned: boolean) => Value[]) =>
  (a: Value, b: Value): Value =>
    join(a.dtype, combine(split(a), split(b), isSigned(a)));

const signOf = (word: Value): Value => word.astype("int32").shr(31).astype("uint32");

/** A count of 64 or more, or a negative one, becomes 64. */
const shiftCount = ([low, high]: Value[]): Value => high.eq(0).select(low.min(64), 64);

// Both shifts lean on 32-bit shifts giving zero for counts out of range, wrapped ones included.
const shiftLeft = onWords(([low, high], count) => {
  const n = shiftCount(count);
  const crossing = low.shr(constant(32, "uint32").sub(n)).or(low.shl(n.sub(32)));
  return [low.shl(n), high.shl(n).or(crossing)];
});

const shiftRight = onWords(([low, high], count, signed) => {
  const n = shiftCount(count);
  const shiftHigh = (by: Value): Value =>
    signed ? high.astype("int32").shr(by.astype("int32")).astype("uint32") : high.shr(by);
  const within = low.shr(n).or(high.shl(constant(32, "uint32").sub(n)));
  return [n.lt(32).select(within, shiftHigh(n.sub(32))), shiftHigh(n)];
});

function divideUnsigned(a: Value, b: Value): [quotient: Value, remainder: Value] {
  const [[aLow, aHigh], [bLow, bHigh]] = [split(a), split(b)];
  const quotient = variable(a, "quotient");
  const remainder = variable(constant(0, "uint64"), "remainder");
  const shortDivision = (): void => {
    quotient.set(aLow.quot(bLow));
    remainder.set(aLow.rem(bLow));
  };
  const longDivision = (): void =>
    loop(64, () => {
      const [bits, rest] = [quotient.get(), remainder.get()];
      const shifted = rest.shl(1).or(bits.shr(63));
      const goes = rest.shr(63).ne(0).or(shifted.ge(b));
      remainder.set(goes.select(shifted.sub(b), shifted));
      quotient.set(bits.shl(1).or(goes));
    });
  when(aHigh.or(bHigh).eq(0), shortDivision, longDivision);
  return [b.eq(0).select(0, quotient.get()), b.eq(0).select(0, remainder.get())];
}

const magnitude = (x: Value): Value => relabel(x.abs(), "uint64");

const negatedIf = (condition: Value, x: Value): Value => condition.select(x.neg(), x);

export const wordPairRules: Rules = {
  add: onWords(([aLow, aHigh], [bLow, bHigh]) => {
    const low = aLow.add(bLow);
    return [low, aHigh.add(bHigh).add(low.lt(aLow))];
  }),
  sub: onWords(([aLow, aHigh], [bLow, bHigh]) => [
    aLow.sub(bLow),
    aHigh.sub(bHigh).sub(aLow.lt(bLow)),
  ]),
  mul: onWords(([aLow, aHigh], [bLow, bHigh]) => [
    aLow.mul(bLow),
    mulHigh(aLow, bLow).add(aLow.mul(bHigh)).add(aHigh.mul(bLow)),
  ]),
  neg: (x) => constant(0, x.dtype).sub(x),
  abs: (x) => negatedIf(x.lt(0), x),
  quot(a, b) {
    const [quotient] = divideUnsigned(magnitude(a), magnitude(b));
    return negatedIf(a.lt(0).ne(b.lt(0)), relabel(quotient, a.dtype));
  },
  rem(a, b) {
    const [, remainder] = divideUnsigned(magnitude(a), magnitude(b));
    return negatedIf(a.lt(0), relabel(remainder, a.dtype));
  },
  pow: integerPower,
  min: (a, b) => a.lt(b).select(a, b),
  max: (a, b) => a.lt(b).select(b, a),
  and: onWords((a, b) => a.map((word, i) => word.and(b[i]))),
  or: onWords((a, b) => a.map((word, i) => word.or(b[i]))),
  xor: onWords((a, b) => a.map((word, i) => word.xor(b[i]))),
  not: (x) => onWords((words) => words.map((word) => word.not()))(x, x),
  shl: shiftLeft,
  shr: shiftRight,
  eq(a, b) {
    const [[aLow, aHigh], [bLow, bHigh]] = [split(a), split(b)];
    return aLow.eq(bLow).and(aHigh.eq(bHigh));
  },
  ne: (a, b) => a.eq(b).not(),
  lt(a, b) {
    const [[aLow, aHigh], [bLow, bHigh]] = [split(a), split(b)];
    const top = isSigned(a) ? "int32" : "uint32";
    return aHigh.eq(bHigh).select(aLow.lt(bLow), aHigh.astype(top).lt(bHigh.astype(top)));
  },
  le: (a, b) => b.lt(a).not(),
};

/** Extends an integer of 32 bits or fewer. */
export function pairFromInteger(x: Value, dtype: DType): Value {
  const low = x.astype("uint32");
  return join(dtype, [low, isSigned(x) ? signOf(low) : constant(0, "uint32")]);
}

/** Truncates a float32 or float64 that `dtype` can hold. */
export function pairFromFloat(x: Value, dtype: DType): Value {
  const whole = raw("trunc", x.dtype, x.abs());
  const high = raw("floor", x.dtype, whole.mul(1 / WORD));
  const words = [whole.sub(high.mul(WORD)), high].map((word) => raw("cast", "uint32", word));
  return negatedIf(x.lt(0), join(dtype, words));
}

/** Rounds once, to float32 or float64. */
export function pairToFloat(x: Value, dtype: DType): Value {
  const whole = magnitude(x);
  const [low, high] = split(whole);
  if (dtype === "float64") return negatedIf(x.lt(0), high.astype(dtype).mul(WORD).add(low));

  // The top 32 bits round as all 64 would, once their last bit records any that were dropped.
  const dropped = constant(32, "uint32").sub(raw("leadingZeros", "uint32", high));
  const [top] = split(whole.shr(dropped));
  const sticky = low.shl(constant(32, "uint32").sub(dropped)).ne(0);
  const scale = raw("bitcast", "float32", dropped.add(127).shl(23));
  return negatedIf(x.lt(0), top.or(sticky).astype("float32").mul(scale));
}
