// These use core's own exponential: a backend's may take up the whole allowance of error by itself.
import { constant } from "../machine.js";
import type { Value } from "../value.js";
import { isInfinite, opaque } from "./bits.js";
import { expExtended } from "./exponential.js";
import { Extended } from "./extended.js";
import { mathFunction } from "./function.js";
import { log1p } from "./logarithm.js";

/** e^-|x|, which cannot overflow. */
const decay = (x: Value): Value => expExtended(new Extended(x.abs().neg()));

export const sigmoid = mathFunction("sigmoid", {
  real(x) {
    const small = decay(x);
    return x.lt(0).select(small, constant(1, x.dtype)).div(small.add(1));
  },
});

export const softplus = mathFunction("softplus", {
  real: (x) => x.max(0).add(opaque(log1p(decay(x)))),
});

export const logaddexp = mathFunction("logaddexp", {
  real(a, b) {
    const larger = a.max(b);
    const ratio = expExtended(Extended.sum(a.min(b), larger.neg()));
    return isInfinite(larger).select(larger, larger.add(opaque(log1p(ratio))));
  },
});
