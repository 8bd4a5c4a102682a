import { complexSqrt } from "../../ir/maths/complex/exponential.js";
import * as power from "../../ir/maths/power.js";
import * as roots from "../../ir/maths/roots.js";
import { binary, unary } from "../elementwise/signatures.js";
import { analytic } from "./analytic.js";

/** The square root. That of a negative real is NaN, and a complex one has a real part ≥ 0. */
export const sqrt = analytic("sqrt", roots.sqrt, complexSqrt);

/** The real cube root, with the sign of `x`. */
export const cbrt = unary<"inexact">("cbrt", power.cbrt);

/** `√(a² + b²)`, without overflow or underflow on the way. */
export const hypot = binary<"inexact">("hypot", roots.hypot);
