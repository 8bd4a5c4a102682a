// Integers compare exactly with any scalar, even one that is fractional or out of their range.
import { binary } from "./signatures.js";

/** `a == b`. NaN equals nothing. */
export const equal = binary<"bool">("equal", (a, b) => a.eq(b));

/** `a != b`. */
export const notEqual = binary<"bool">("notEqual", (a, b) => a.ne(b));

/** `a < b`. */
export const less = binary<"bool">("less", (a, b) => a.lt(b));

/** `a <= b`. */
export const lessEqual = binary<"bool">("lessEqual", (a, b) => a.le(b));

/** `a > b`. */
export const greater = binary<"bool">("greater", (a, b) => a.gt(b));

/** `a >= b`. */
export const greaterEqual = binary<"bool">("greaterEqual", (a, b) => a.ge(b));
