// GPUs divide integers in software, at the cost of some 25 instructions. For a divisor that is an
// argument of the launch, the host works out a reciprocal (Granlund and Montgomery, 1994).
import type { Scalar } from "../dtype/scalars.js";
import { isNative, raw } from "./machine.js";
import type { Expression } from "./nodes.js";
import { Value, type Derivation } from "./value.js";

type Derive = (derivation: Derivation) => Value<"uint32">;

const launchNumbers = new WeakMap<Expression, Derive>();

/** Notes how to get something that the host derives from an argument of the launch. */
export function markLaunchNumber(number: Value, derive: Derive): void {
  launchNumbers.set(number.parts[0], derive);
}

const shiftFor = (divisor: Scalar): number => 32 - Math.clz32(Math.max(1, Number(divisor)) - 1);

const SHIFT: Derivation = { name: "Shift", derive: shiftFor };

/** The low 32 bits of a 33-bit reciprocal. */
const RECIPROCAL: Derivation = {
  name: "Reciprocal",
  derive: (divisor) => {
    const power = 1n << BigInt(32 + shiftFor(divisor));
    return Number(BigInt.asUintN(32, power / BigInt(Math.max(1, Number(divisor))) + 1n));
  },
};

/** `quot` for an index that is not negative and a divisor that is positive. */
export function quotient(index: Value, divisor: Value): Value {
  const derive = launchNumbers.get(divisor.parts[0]);
  const isNarrow = index.dtype === "int32" && divisor.dtype === "int32";
  if (!derive || !isNarrow || !isNative("mulHigh")) return index.quot(divisor);
  const n = index.astype("uint32");
  const scaled = raw("mulHigh", "uint32", n, derive(RECIPROCAL)).add(n);
  const { parts } = raw("shr", "uint32", scaled, derive(SHIFT)).astype("int32");
  return new Value("int32", parts, index.isIndex);
}
