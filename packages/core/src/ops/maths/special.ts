import * as psi from "../../ir/maths/digamma.js";
import * as errorFunction from "../../ir/maths/erf.js";
import * as tails from "../../ir/maths/erfc.js";
import * as gammaFunctions from "../../ir/maths/gamma.js";
import { unary } from "../elementwise/signatures.js";

/** The error function: 2/√π times the integral of `exp(-t²)` from 0 to `x`. */
export const erf = unary<"inexact">("erf", errorFunction.erf);

/** `1 - erf(x)`, which keeps its digits where that would round to 0. */
export const erfc = /* @__PURE__ */ unary<"inexact">("erfc", tails.erfc);

/** The inverse of `erf`. It is ±Infinity at ±1, and NaN beyond. */
export const erfinv = /* @__PURE__ */ unary<"inexact">("erfinv", tails.erfinv);

/** Γ(x), which is `(x - 1)!` for whole `x`. It is ±Infinity at ±0 and NaN at negative integers. */
export const gamma = unary<"inexact">("gamma", gammaFunctions.gamma);

/** `log|Γ(x)|`, which is finite far beyond where `gamma` overflows. */
export const lgamma = unary<"inexact">("lgamma", gammaFunctions.lgamma);

/** ψ(x), the derivative of `lgamma`. It is ∓Infinity at ±0 and NaN at negative integers. */
export const digamma = /* @__PURE__ */ unary<"inexact">("digamma", psi.digamma);
