import { range } from "../../layout/shape.js";
import { constant } from "../machine.js";
import { pure } from "../pure.js";
import type { Value } from "../value.js";
import {
  byPrecision,
  decompose,
  isFinite,
  opaque,
  polynomial,
  reciprocal,
  signBit,
  isZero,
} from "./bits.js";
import { ln2, ln2Parts, unlessTiny } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";

/** ln m = 2s + s³ · SERIES(s²), where s = (m - 1) / (m + 1). */
const SERIES = range(13).map((k) => 2 / (2 * k + 3));

const logParts = pure("logParts", (x: Value): [high: Value, low: Value] => {
  const { dtype } = x;
  const [m, e] = decompose(x);
  const s = new Extended(opaque(m.sub(1))).div(Extended.sum(m, constant(1, dtype)));
  const square = s.mul(s);
  const series = polynomial(square.high, SERIES.slice(1, byPrecision(x, 7, 13)));
  const rest = new Extended(opaque(square.high.mul(series)));
  const twoThirds = Extended.constant(2 / 3, dtype, 2 ** -53 / 3);
  const factor = Extended.constant(2, dtype).add(square.mul(twoThirds.add(rest)));
  const { high, low } = ln2(dtype)
    .mul(new Extended(e.astype(dtype)))
    .add(s.mul(factor));
  return [high, low];
});

/** ln x for a positive, finite float, with a dozen bits to spare. */
export const logExtended = (x: Value): Extended => new Extended(...logParts(x));

/** `result` where `x` is positive and finite, and elsewhere what every logarithm gives. */
export function inDomain(x: Value, result: Value): Value {
  return isZero(x).select(-Infinity, signBit(x).select(NaN, isFinite(x).select(result, x)));
}

/** ln x + `addend`, for an addend below the last place of `x`. */
export function logPlus(x: Value, addend?: Value): Value {
  const [m, e] = decompose(x);
  const f = opaque(m.sub(1));
  const s = x.dtype === "float64" ? f.div(f.add(2)) : f.mul(reciprocal(f.add(2)));
  const square = s.mul(s);
  const n = e.astype(x.dtype);
  const [ln2High, ln2Low] = ln2Parts(x);
  // 2s = f - s·f, which leaves the exact f as the leading term.
  const correction = s.mul(
    f.sub(square.mul(polynomial(square, SERIES.slice(0, byPrecision(x, 5, 10))))),
  );
  const low = addend ? n.mul(ln2Low).add(addend) : n.mul(ln2Low);
  return inDomain(x, opaque(f.sub(opaque(correction.sub(low)))).add(n.mul(ln2High)));
}

function log1pFloat32(x: Value): Value {
  const { high, low } = Extended.sum(constant(1, x.dtype), x);
  return unlessTiny(x, logPlus(high, low.div(high)));
}

/** The spare bits make the logarithms of the base's powers exact. */
const scaledLog =
  (factor: number) =>
  (x: Value): Value =>
    inDomain(x, logExtended(x).mul(Extended.constant(factor)).high);

const reducedLog2 = nativeOr("log2", scaledLog(Math.LOG2E));

/** NVIDIA's own misses some powers of two, whose exponents users count on. */
function exactLog2(x: Value): Value {
  const [m, e] = decompose(x);
  return inDomain(x, opaque(reducedLog2(m)).add(e));
}

export const log = mathFunction("log", { real: nativeOr("log", logPlus) });
export const log2 = mathFunction("log2", { real: exactLog2 });
export const log10 = mathFunction("log10", { real: nativeOr("log10", scaledLog(Math.LOG10E)) });
export const log1p = mathFunction("log1p", { real: nativeOr("log1p", log1pFloat32) });
