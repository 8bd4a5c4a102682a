import type { BinaryMethod, Comparison, UnaryMethod, Value } from "../value.js";

/** How one family of dtypes does each operation. Operands arrive in one dtype. */
export type Rules = { readonly [M in UnaryMethod]?: (x: Value) => Value } & {
  readonly [M in BinaryMethod]?: (a: Value, b: Value) => Value;
} & { readonly [M in Comparison]: (a: Value, b: Value) => Value };
