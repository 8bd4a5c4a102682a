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
    // A subnormal ratio still counts beside a tiny operand, so scaling keeps it from being flushed.
    const scaled = opaque(expExtended(Extended.sum(a.min(b), larger.neg()), 32));
    const tiny = opaque(opaque(larger.mul(2 ** 32)).add(scaled)).mul(2 ** -32);
    const ordinary = larger.add(opaque(log1p(opaque(scaled.mul(2 ** -32)))));
    const isTiny = scaled.add(larger.abs()).lt(2 ** -32);
    return isInfinite(larger).select(larger, isTiny.select(tiny, ordinary));
  },
});
