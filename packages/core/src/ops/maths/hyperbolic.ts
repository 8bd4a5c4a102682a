import { complexCosh, complexSinh, complexTanh } from "../../ir/maths/complex/hyperbolic.js";
import { complexArccosh, complexArcsin, complexArctanh } from "../../ir/maths/complex/inverses.js";
import { rotated } from "../../ir/maths/complex/parts.js";
import * as hyperbolic from "../../ir/maths/hyperbolic.js";
import { analytic } from "./analytic.js";

/** The hyperbolic sine. */
export const sinh = analytic("sinh", hyperbolic.sinh, complexSinh);

/** The hyperbolic cosine. */
export const cosh = analytic("cosh", hyperbolic.cosh, complexCosh);

/** The hyperbolic tangent. */
export const tanh = analytic("tanh", hyperbolic.tanh, complexTanh);

/** The inverse of `sinh`. A complex one is cut along the imaginary axis beyond ±i. */
export const arcsinh = analytic("arcsinh", hyperbolic.arcsinh, rotated(complexArcsin));

/** The inverse of `cosh`. A complex one is cut along the real axis below 1. */
export const arccosh = analytic("arccosh", hyperbolic.arccosh, complexArccosh);

/** The inverse of `tanh`. A complex one is cut along the real axis beyond ±1. */
export const arctanh = analytic("arctanh", hyperbolic.arctanh, complexArctanh);
