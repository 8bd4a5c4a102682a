import { toValue } from "../../ir/coerce.js";
import { binary, unary } from "./signatures.js";

/** `a + b`. Integers wrap around, and bools give their logical or. */
export const add = binary<"same">("add", (a, b) => a.add(b));

/** `a - b`. */
export const subtract = binary<"same">("subtract", (a, b) => a.sub(b));

/** `a · b`. */
export const multiply = binary<"same">("multiply", (a, b) => a.mul(b));

/** `a / b`. Integers give float32. */
export const divide = binary<"inexact">("divide", (a, b) => a.div(b));

/** `a` to the power `b`. For integers, a negative power is rounded toward zero. */
export const power = binary<"numeric">("power", (a, b) => a.pow(b));

/** `-x`. */
export const negative = unary<"same">("negative", (x) => x.neg());

/** `+x`, which is a copy. */
export const positive = unary<"same">("positive", (x) => x);

/** `x · x`. */
export const square = unary<"numeric">("square", (x) =>
  x.dtype === "bool" ? x.astype("int8") : x.mul(x),
);

/** `1 / x`. Integers give float32. */
export const reciprocal = unary<"inexact">("reciprocal", (x) => toValue(1).div(x));

/** The magnitude of each element, which for a complex one is real. */
export const abs = unary<"real">("abs", (x) => x.abs());

/** The greater of each pair, or NaN if either is. */
export const maximum = binary<"same">("maximum", (a, b) => a.max(b));

/** The lesser of each pair, or NaN if either is. */
export const minimum = binary<"same">("minimum", (a, b) => a.min(b));
