import {
  complexExp,
  complexExpm1,
  complexLog,
  complexLog1p,
  complexLogTimes,
} from "../../ir/maths/complex/exponential.js";
import * as exponential from "../../ir/maths/exponential.js";
import * as logarithm from "../../ir/maths/logarithm.js";
import * as logistic from "../../ir/maths/logistic.js";
import { binary, unary } from "../elementwise/signatures.js";
import { analytic } from "./analytic.js";

/** e to the power of each element. */
export const exp = analytic("exp", exponential.exp, complexExp);

/** 2 to the power of each real element. */
export const exp2 = unary<"inexact">("exp2", exponential.exp2);

/** `exp(x) - 1`, which keeps its digits for small `x`. */
export const expm1 = analytic("expm1", exponential.expm1, complexExpm1);

/** The natural logarithm. A complex one is cut along the negative real axis. */
export const log = analytic("log", logarithm.log, complexLog);

/** The logarithm to base 2. */
export const log2 = analytic("log2", logarithm.log2, complexLogTimes(Math.LOG2E));

/** The logarithm to base 10. */
export const log10 = analytic("log10", logarithm.log10, complexLogTimes(Math.LOG10E));

/** `log(1 + x)`, which keeps its digits for small `x`. */
export const log1p = analytic("log1p", logarithm.log1p, complexLog1p);

/** `log(exp(a) + exp(b))`, without overflow or underflow on the way. */
export const logaddexp = binary<"inexact">("logaddexp", logistic.logaddexp);

/** The logistic function, `1 / (1 + exp(-x))`. */
export const sigmoid = unary<"inexact">("sigmoid", logistic.sigmoid);

/** `log(1 + exp(x))`, without overflow or underflow on the way. */
export const softplus = unary<"inexact">("softplus", logistic.softplus);
