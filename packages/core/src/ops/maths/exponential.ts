import * as exponential from "../../ir/maths/exponential.js";
import * as logarithm from "../../ir/maths/logarithm.js";
import * as roots from "../../ir/maths/roots.js";
import { binary, unary } from "../elementwise/signatures.js";

/** e to the power of each element. */
export const exp = unary<"inexact">("exp", exponential.exp);

/** The natural logarithm. */
export const log = unary<"inexact">("log", logarithm.log);

/** The square root. */
export const sqrt = unary<"inexact">("sqrt", roots.sqrt);

/** `√(a² + b²)`, without overflow or underflow on the way. */
export const hypot = binary<"inexact">("hypot", roots.hypot);
