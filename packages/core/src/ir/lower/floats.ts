import { raw } from "../machine.js";
import { isNan } from "../maths/bits.js";
import { power } from "../maths/power.js";
import type { Rules } from "./rules.js";
import { viaFloat32 } from "./half.js";

export const floatRules: Rules = {
  add: (a, b) => raw("add", a.dtype, a, b),
  sub: (a, b) => raw("sub", a.dtype, a, b),
  mul: (a, b) => raw("mul", a.dtype, a, b),
  div: (a, b) => raw("div", a.dtype, a, b),
  neg: (x) => raw("neg", x.dtype, x),
  abs: (x) => raw("abs", x.dtype, x),
  pow: power,
  min: (a, b) => a.le(b).or(isNan(a)).select(a, b),
  max: (a, b) => a.ge(b).or(isNan(a)).select(a, b),
  eq: (a, b) => raw("eq", "bool", a, b),
  ne: (a, b) => raw("ne", "bool", a, b),
  lt: (a, b) => raw("lt", "bool", a, b),
  le: (a, b) => raw("le", "bool", a, b),
};

export const halfRules: Rules = {
  ...floatRules,
  add: viaFloat32((a, b) => a.add(b)),
  sub: viaFloat32((a, b) => a.sub(b)),
  mul: viaFloat32((a, b) => a.mul(b)),
  div: viaFloat32((a, b) => a.div(b)),
};
