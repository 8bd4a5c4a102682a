import { range } from "../../layout/shape.js";
import { constant } from "../machine.js";
import type { Value } from "../value.js";
import { decompose, isFinite, opaque, polynomial, signBit, topWord } from "./bits.js";
import { LN2_HIGH, LN2_LOW } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction, nativeOr } from "./function.js";

/** ln m = 2s + s³ · SERIES(s²), where s = (m - 1) / (m + 1). */
const SERIES = range(7).map((k) => 2 / (2 * k + 3));

/** ln x for a positive, finite float32. */
export function logExtended(x: Value): Extended {
  const [m, e] = decompose(x);
  const s = new Extended(opaque(m.sub(1))).div(Extended.sum(m, constant(1, "float32")));
  const square = s.mul(s);
  const rest = new Extended(opaque(square.high.mul(polynomial(square.high, SERIES.slice(1)))));
  const factor = Extended.constant(2).add(square.mul(Extended.constant(SERIES[0]).add(rest)));
  return Extended.constant(Math.LN2)
    .mul(new Extended(e.astype("float32")))
    .add(s.mul(factor));
}

function logFloat32(x: Value): Value {
  const [m, e] = decompose(x);
  const f = opaque(m.sub(1));
  const s = f.div(f.add(2));
  const square = s.mul(s);
  const n = e.astype("float32");
  // 2s = f - s·f, which leaves the exact f as the leading term.
  const correction = s.mul(f.sub(square.mul(polynomial(square, SERIES.slice(0, 5)))));
  const result = opaque(f.sub(opaque(correction.sub(n.mul(LN2_LOW))))).add(n.mul(LN2_HIGH));
  const isZero = topWord(x).shl(1).eq(0);
  return isZero.select(-Infinity, signBit(x).select(NaN, isFinite(x).select(result, x)));
}

export const log = mathFunction("log", { real: nativeOr("log", logFloat32) });
