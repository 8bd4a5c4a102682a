// Each basic operator that takes or gives a float64, on a uint64 of its bits.
import type { Operation, Operator } from "../nodes.js";
import { pure } from "../pure.js";
import type { Value } from "../value.js";
import * as arithmetic from "./arithmetic.js";
import { fromNumber, toNumber, toWhole } from "./conversions.js";
import { isNan, magnitudeOf, SIGN } from "./format.js";
import { highOf, lowOf, ofWords } from "./words.js";

type Formula = (...operands: Value[]) => Value;

function table(): Partial<Record<Operator, Formula>> {
  const [add, mul] = [pure("add64", arithmetic.add), pure("multiply64", arithmetic.multiply)];
  const directions = (["floor", "ceil", "trunc", "rint"] as const).map(
    (direction) => [direction, pure(`${direction}64`, (x) => toWhole(direction, x))] as const,
  );
  return {
    add,
    sub: (a, b) => add(a, b.xor(SIGN)),
    mul,
    mulAdd: (a, b, c) => add(mul(a, b), c),
    div: pure("divide64", arithmetic.divide),
    sqrt: pure("squareRoot64", arithmetic.squareRoot),
    neg: (x) => x.xor(SIGN),
    abs: magnitudeOf,
    ...Object.fromEntries(directions),
    cast: pure("widen64", fromNumber),
    eq: arithmetic.isEqual,
    ne: (a, b) => arithmetic.isEqual(a, b).not(),
    lt: arithmetic.isLess,
    le: arithmetic.isAtMost,
    isNan,
    select: (test, a, b) => test.select(a, b),
    lowWord: lowOf,
    highWord: highOf,
    fromWords: ofWords,
  };
}

let formulas: ReturnType<typeof table> | undefined;

export function computeInSoftware({ operator, type }: Operation, operands: Value[]): Value {
  if (operator === "cast" && type !== "float64") return toNumber(operands[0], type);
  return ((formulas ??= table())[operator] as Formula)(...operands);
}
