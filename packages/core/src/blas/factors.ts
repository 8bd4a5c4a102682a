// How `alpha` and `beta` apply where a plain product would give NaN.
import { ZERO, type Factor } from "../kernels/product.js";

/** The factor of a sum of `count` terms. An empty sum adds nothing, even if `alpha` is `1 / count`. */
export const alphaOfSum = (alpha: Factor, count: number): Factor => (count === 0 ? ZERO : alpha);
