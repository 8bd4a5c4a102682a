// Comparisons whose operands have no common dtype that would hold both exactly.
import {
  integerRange,
  isInteger,
  kindOf,
  type DType,
  type IntegerDType,
} from "../../dtype/dtypes.js";
import { fits, type Scalar } from "../../dtype/scalars.js";
import type { Comparison, Derivation, Untyped, Value } from "../value.js";

type Real = number | bigint;

/** The least integer that is at least `t`, or above it; a number if there is none. */
function leastAbove(t: Real, isStrict: boolean): Real {
  if (typeof t === "number" && !Number.isFinite(t)) return t;
  if (!isStrict) return typeof t === "number" ? BigInt(Math.ceil(t)) : t;
  return (typeof t === "number" ? BigInt(Math.floor(t)) : t) + 1n;
}

/** The host turns the scalar into a bound that the dtype holds, and a flag for "never". */
function compareWithScalar(method: Comparison, x: Value, scalar: Untyped, isAbove: boolean): Value {
  const dtype = x.dtype as IntegerDType;
  const derived = (to: DType, derive: Derivation["derive"]): Value =>
    scalar.as(to, { name: `${isAbove ? "Below" : "Above"}${method}${dtype}`, derive });
  if (method === "eq" || method === "ne") {
    const held = derived(dtype, (t) => (fits(t, dtype) ? t : 0));
    const isEqual = x.eq(held).and(derived("bool", (t) => fits(t, dtype)));
    return method === "eq" ? isEqual : isEqual.not();
  }
  const [min, max] = integerRange(dtype);
  const bound = (t: Scalar): Real =>
    isAbove ? leastAbove(t as Real, method === "lt") : -leastAbove(-(t as Real), method === "lt");
  const canHold = derived("bool", (t) => (isAbove ? bound(t) <= max : bound(t) >= min));
  const held = derived(dtype, (t) => (bound(t) >= max ? max : bound(t) > min ? bound(t) : min));
  return canHold.and(isAbove ? x.ge(held) : x.le(held));
}

const isTypedInteger = (x: Value): boolean => !x.untyped && isInteger(x.dtype);

/** A literal that fits compares like any other value. */
const mayNotFit = ({ sample, isLiteral }: Untyped, x: Value): boolean =>
  (typeof sample === "number" || typeof sample === "bigint") &&
  !(isLiteral && fits(sample, x.dtype));

/** The exact result where promotion would fail or round; otherwise undefined. */
export function compareExactly(method: Comparison, a: Value, b: Value): Value | undefined {
  if (isTypedInteger(a) && b.untyped && mayNotFit(b.untyped, a)) {
    return compareWithScalar(method, a, b.untyped, false);
  }
  if (isTypedInteger(b) && a.untyped && mayNotFit(a.untyped, b)) {
    return compareWithScalar(method, b, a.untyped, true);
  }
  const signed = [a, b].find((x) => !x.untyped && kindOf(x.dtype) === "signed");
  if (!signed || ![a, b].some((x) => !x.untyped && x.dtype === "uint64")) return undefined;
  const ifNegative = method === "ne" || (method !== "eq" && signed === a);
  return signed.lt(0).select(ifNegative, a.astype("uint64")[method](b.astype("uint64")));
}
