import { checkArray, checkInteger, checkOptions } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Result } from "../../api/inference.js";
import { isInexact, kindOf, type DType } from "../../dtype/dtypes.js";
import { inexactOf, realOf, workingOf } from "../../dtype/promotion.js";
import { ArgumentError } from "../../errors.js";
import { mapParts } from "../../ir/complex-parts.js";
import { raw } from "../../ir/machine.js";
import { opaque } from "../../ir/maths/bits.js";
import { checkReal } from "../../ir/maths/function.js";
import { primitive, Value } from "../../ir/value.js";
import { binary, unary, type Binary, type Unary } from "./signatures.js";

type Direction = "floor" | "ceil" | "trunc" | "rint";

function toWhole(direction: Direction, x: Value): Value {
  const step = primitive("whole", (part) => raw(direction, part.dtype, part));
  return isInexact(x.dtype) ? mapParts(x, step) : x;
}

const directed = (direction: Direction): Unary<"same"> =>
  unary(direction, (x) => {
    checkReal(direction, x.dtype);
    return toWhole(direction, x);
  });

/** Rounds down. Integers keep their dtype, here and in `ceil` and `trunc`. */
export const floor = directed("floor");

/** Rounds up. */
export const ceil = directed("ceil");

/** Rounds toward zero. */
export const trunc = directed("trunc");

/** Rounds to the nearest whole number, and ties to the even one. Integers give float32. */
export const rint = unary<"inexact">("rint", (x) => toWhole("rint", x.astype(inexactOf(x.dtype))));

/** NumPy's scale, round and scale back, but a float with no digits to lose stays as it is. */
function roundScaled(x: Value, scale: Value, there: "mul" | "div", back: "mul" | "div"): Value {
  const step = primitive("whole", (part, factor) => {
    const scaled = opaque(part[there](factor));
    const isCoarse = scaled.abs().ge(2 ** (part.dtype === "float64" ? 53 : 24));
    return isCoarse.select(part, toWhole("rint", scaled)[back](factor));
  });
  const rounded = mapParts(x.astype(workingOf(x.dtype)), (part) =>
    step(part, scale.astype(part.dtype)),
  );
  return rounded.astype(x.dtype);
}

/** Exact, where NumPy goes through float64. */
function roundInteger(x: Value, scale: Value): Value {
  const step = scale.astype("uint64");
  const magnitude = (kindOf(x.dtype) === "signed" ? x.astype("int64").abs() : x).astype("uint64");
  const steps = magnitude.quot(step);
  const below = steps.mul(step);
  const goesUp = magnitude.sub(below).add(steps.and(1)).gt(step.shr(1));
  const rounded = goesUp.select(below.add(step), below);
  return x.lt(0).select(rounded.neg(), rounded).astype(x.dtype);
}

const roundToUnits = binary<"same">("round", (x) => toWhole("rint", x));

const roundToFractions = binary<"same">("round", (x, scale) =>
  isInexact(x.dtype) ? roundScaled(x, scale, "mul", "div") : x,
);

const roundToMultiples = binary<"same">("round", (x, scale) =>
  isInexact(x.dtype) ? roundScaled(x, scale, "div", "mul") : roundInteger(x, scale),
);

/** The rounding for some decimals, once their power of ten is known to fit the dtype it runs in. */
function roundingFor(decimals: number, dtype: DType): Binary<"same"> {
  const most = !isInexact(dtype) ? 19 : realOf(dtype) === "float64" ? 308 : 37;
  if (Math.abs(decimals) > most) {
    throw new ArgumentError(
      `round: decimals must be from ${-most} to ${most} for ${dtype}, not ${decimals}.`,
    );
  }
  return decimals === 0 ? roundToUnits : decimals > 0 ? roundToFractions : roundToMultiples;
}

export interface RoundOptions<Out extends MaybeArray = MaybeArray> extends OutOption<Out> {
  /** The decimal places to keep, 0 by default. -1 rounds to tens. */
  readonly decimals?: number;
}

/** Rounds to some decimal places, and ties to the even digit. The dtype stays as it is. */
export function round<D extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray<D>,
  options?: RoundOptions<Out>,
): Result<D, Out>;
export function round(x: Value, options?: Pick<RoundOptions, "decimals">): Value;
export function round(x: GpuArray | Value, options?: RoundOptions): GpuArray | Value {
  const isTraced = x instanceof Value;
  const names = isTraced ? (["decimals"] as const) : (["decimals", "out"] as const);
  const { decimals = 0, out } = checkOptions("round", options, names);
  const { dtype } = isTraced ? x : checkArray("round", "x", x);
  const rounding = roundingFor(checkInteger("round", "decimals", decimals), dtype);
  const scale = 10n ** BigInt(Math.abs(decimals));
  return isTraced ? rounding(x, scale) : rounding(x, scale, { out });
}
