import { constant, raw } from "../machine.js";
import type { Value } from "../value.js";
import { isInfinite, opaque } from "./bits.js";
import { mathFunction, nativeOr } from "./function.js";

export const sqrt = mathFunction("sqrt", { real: (x) => raw("sqrt", x.dtype, x) });

/** Scaling by a power of two is exact, and keeps both squares in range. */
function hypotFloat32(a: Value, b: Value): Value {
  const largest = a.abs().max(b.abs());
  const pick = (ifLarge: number, ifSmall: number): Value =>
    largest
      .gt(2 ** 50)
      .select(ifLarge, largest.lt(2 ** -50).select(ifSmall, constant(1, "float32")));
  const [x, y] = [a, b].map((side) => opaque(side.mul(pick(2 ** -80, 2 ** 100))));
  const length = opaque(sqrt(x.mul(x).add(y.mul(y)))).mul(pick(2 ** 80, 2 ** -100));
  return isInfinite(a).or(isInfinite(b)).select(Infinity, length);
}

export const hypot = mathFunction("hypot", { real: nativeOr("hypot", hypotFloat32) });
