import * as errorFunction from "../../ir/maths/erf.js";
import * as gammaFunctions from "../../ir/maths/gamma.js";
import { unary } from "../elementwise/signatures.js";

/** The error function: 2/√π times the integral of `exp(-t²)` from 0 to `x`. */
export const erf = unary<"inexact">("erf", errorFunction.erf);

/** Γ(x), which is `(x - 1)!` for whole `x`. It is ±Infinity at ±0 and NaN at negative integers. */
export const gamma = unary<"inexact">("gamma", gammaFunctions.gamma);

/** `log|Γ(x)|`, which is finite far beyond where `gamma` overflows. */
export const lgamma = unary<"inexact">("lgamma", gammaFunctions.lgamma);
