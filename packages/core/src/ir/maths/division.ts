// Division to a whole quotient, and what it leaves over, for integers and floats alike.
import { isInexact } from "../../dtype/dtypes.js";
import { unify } from "../coerce.js";
import { loop, variable } from "../control.js";
import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import { copySign, isFinite, isNan, opaque, scaleByPowerOfTwo, topWord } from "./bits.js";
import { mathFunction, nativeOr } from "./function.js";

type Division = (a: Value, b: Value) => Value;

/** |x| as digits · 2^(exponent - 150), with 24 digits at most. */
function unpack(x: Value): [digits: Value, exponent: Value] {
  const bits = topWord(x.abs());
  const exponent = bits.shr(23).max(1);
  return [bits.sub(exponent.sub(1).shl(23)), exponent.astype("int32")];
}

/** Long division of the digits, as many bits at a time as a word has to spare. It is exact. */
function fmodFloat32(a: Value, b: Value): Value {
  const [[dividend, from], [divisor, to]] = [unpack(a), unpack(b)];
  const rest = variable(dividend.rem(divisor), "rest");
  loop({ start: to, stop: from, step: 8 }, (at) => {
    rest.set(rest.get().shl(from.sub(at).min(8).astype("uint32")).rem(divisor));
  });
  const size = scaleByPowerOfTwo(rest.get().astype("float32"), to.sub(150));
  const isDefined = isFinite(a).and(isNan(b).not()).and(divisor.ne(0));
  return isDefined.select(from.lt(to).select(a, copySign(size, a)), NaN);
}

const floatFmod = nativeOr("fmod", fmodFloat32);

/** Whether the quotient that left `rest` was rounded up, toward zero. */
const wasRoundedUp = (rest: Value, b: Value): Value => rest.ne(0).and(rest.lt(0).ne(b.lt(0)));

function floatRemainder(a: Value, b: Value): Value {
  const rest = floatFmod(a, b);
  return copySign(wasRoundedUp(rest, b).select(rest.add(b), rest), b);
}

/** NumPy's steps, which agree with `remainder` where the floor of a rounded `a / b` would not. */
function floatFloorDivide(a: Value, b: Value): Value {
  const rest = floatFmod(a, b);
  const truncated = opaque(opaque(a.sub(rest)).div(b));
  const nearlyWhole = opaque(wasRoundedUp(rest, b).select(truncated.sub(1), truncated));
  const floor = raw("floor", a.dtype, nearlyWhole);
  const whole = nearlyWhole.sub(floor).gt(0.5).select(floor.add(1), floor);
  const zero = copySign(constant(0, a.dtype), a.div(b));
  return b.eq(0).select(a.div(b), nearlyWhole.eq(0).select(zero, whole));
}

function dividing(name: string, integer: Division, real: Division): Division {
  const inexact = mathFunction(name, { real });
  return (...operands) => {
    const [a, b] = unify(...operands);
    return isInexact(a.dtype) ? inexact(a, b) : integer(a, b);
  };
}

export const fmod = dividing("fmod", (a, b) => a.rem(b), floatFmod);

export const remainder = dividing(
  "remainder",
  (a, b) => a.rem(b).add(wasRoundedUp(a.rem(b), b).select(b, constant(false, "bool"))),
  floatRemainder,
);

export const floorDivide = dividing(
  "floorDivide",
  (a, b) => a.quot(b).sub(wasRoundedUp(a.rem(b), b)),
  floatFloorDivide,
);
