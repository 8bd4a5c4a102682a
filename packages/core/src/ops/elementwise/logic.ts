// Operands may have any dtype. Whatever is not zero is true, NaN included.
import type { Value } from "../../ir/value.js";
import { binary, unary } from "./signatures.js";

const truth = (x: Value): Value => x.astype("bool");

/** Whether both are true. */
export const logicalAnd = binary<"bool">("logicalAnd", (a, b) => truth(a).and(truth(b)));

/** Whether either is true. */
export const logicalOr = binary<"bool">("logicalOr", (a, b) => truth(a).or(truth(b)));

/** Whether exactly one is true. */
export const logicalXor = binary<"bool">("logicalXor", (a, b) => truth(a).xor(truth(b)));

/** Whether each element is false or zero. */
export const logicalNot = unary<"bool">("logicalNot", (x) => truth(x).not());
