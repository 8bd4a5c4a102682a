import { raw } from "../machine.js";
import type { Rules } from "./rules.js";

/** As in NumPy, `add` is or, `mul` is and, and there is no `sub` or `neg`. */
export const boolRules: Rules = {
  and: (a, b) => raw("and", "bool", a, b),
  or: (a, b) => raw("or", "bool", a, b),
  not: (x) => raw("not", "bool", x),
  eq: (a, b) => raw("eq", "bool", a, b),
  ne: (a, b) => raw("ne", "bool", a, b),
  xor: (a, b) => a.ne(b),
  lt: (a, b) => a.not().and(b),
  le: (a, b) => a.not().or(b),
  add: (a, b) => a.or(b),
  mul: (a, b) => a.and(b),
  min: (a, b) => a.and(b),
  max: (a, b) => a.or(b),
  abs: (x) => x,
  pow: (a, b) => a.astype("int8").pow(b),
  quot: (a, b) => a.astype("int8").quot(b),
  rem: (a, b) => a.astype("int8").rem(b),
  shl: (a, b) => a.astype("int8").shl(b),
  shr: (a, b) => a.astype("int8").shr(b),
};
