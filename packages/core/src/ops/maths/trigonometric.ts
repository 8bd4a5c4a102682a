import * as angles from "../../ir/maths/angles.js";
import { complexCos, complexSinh, complexTanh } from "../../ir/maths/complex/hyperbolic.js";
import { complexArccos, complexArcsin, complexArctanh } from "../../ir/maths/complex/inverses.js";
import { rotated } from "../../ir/maths/complex/parts.js";
import * as trigonometric from "../../ir/maths/trigonometric.js";
import { binary } from "../elementwise/signatures.js";
import { analytic } from "./analytic.js";

/** The sine of an angle in radians, however large. */
export const sin = analytic("sin", trigonometric.sin, rotated(complexSinh));

/** The cosine of an angle in radians, however large. */
export const cos = analytic("cos", trigonometric.cos, complexCos);

/** The tangent of an angle in radians, however large. */
export const tan = analytic("tan", trigonometric.tan, rotated(complexTanh));

/** The inverse sine, in [-π/2, π/2]. A complex one is cut along the real axis beyond ±1. */
export const arcsin = analytic("arcsin", angles.arcsin, complexArcsin);

/** The inverse cosine, in [0, π]. A complex one is cut along the real axis beyond ±1. */
export const arccos = analytic("arccos", angles.arccos, complexArccos);

/** The inverse tangent, in [-π/2, π/2]. A complex one is cut along the imaginary axis beyond ±i. */
export const arctan = analytic("arctan", angles.arctan, rotated(complexArctanh));

/** `arctan2(y, x)` is the angle of the point (x, y), in [-π, π]. */
export const arctan2 = binary<"inexact">("arctan2", angles.arctan2);
