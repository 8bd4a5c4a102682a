import { constant, raw } from "../machine.js";
import { primitive, type Value } from "../value.js";
import { isInfinite, opaque } from "./bits.js";
import { mathFunction, nativeOr } from "./function.js";

export const sqrt = mathFunction("sqrt", { real: (x) => raw("sqrt", x.dtype, x) });

/** The root of a sum of squares. Like `abs`, it has the derivative 0 at 0. */
export const length = /* @__PURE__ */ primitive("length", sqrt);

/** √(a·b), in range whenever they are. Rounded roots would miss `a` where the two are equal. */
export const geometricMean = /* @__PURE__ */ primitive("geometricMean", (a, b) =>
  a.eq(b).select(a, sqrt(a).mul(sqrt(b))),
);

/** Scaling by a power of two is exact, and keeps both squares in range. */
function hypotFloat32(a: Value, b: Value): Value {
  const largest = a.abs().max(b.abs());
  const pick = (ifLarge: number, ifSmall: number): Value =>
    largest
      .gt(2 ** 50)
      .select(ifLarge, largest.lt(2 ** -50).select(ifSmall, constant(1, "float32")));
  const [x, y] = [a, b].map((side) => opaque(side.mul(pick(2 ** -80, 2 ** 100))));
  const root = opaque(sqrt(x.mul(x).add(y.mul(y)))).mul(pick(2 ** 80, 2 ** -100));
  return isInfinite(a).or(isInfinite(b)).select(Infinity, root);
}

export const hypot = mathFunction("hypot", { real: nativeOr("hypot", hypotFloat32) });
