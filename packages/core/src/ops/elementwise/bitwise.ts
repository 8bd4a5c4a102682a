// For integers, in two's complement, and for bools.
import { binary, unary } from "./signatures.js";

/** `a & b`. */
export const bitwiseAnd = binary<"same">("bitwiseAnd", (a, b) => a.and(b));

/** `a | b`. */
export const bitwiseOr = binary<"same">("bitwiseOr", (a, b) => a.or(b));

/** `a ^ b`. */
export const bitwiseXor = binary<"same">("bitwiseXor", (a, b) => a.xor(b));

/** `~x`, which for a bool is its negation. */
export const invert = unary<"same">("invert", (x) => x.not());

/** `invert`, under NumPy's other name for it. */
export const bitwiseNot = unary<"same">("bitwiseNot", (x) => x.not());

/** `a << b`. A count that is negative, or the dtype's width or more, shifts every bit out. */
export const leftShift = binary<"numeric">("leftShift", (a, b) => a.shl(b));

/** `a >> b`, which keeps the sign of signed dtypes. Counts are treated as in `leftShift`. */
export const rightShift = binary<"numeric">("rightShift", (a, b) => a.shr(b));
