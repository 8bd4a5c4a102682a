import { kindOf, type DType } from "../../dtype/dtypes.js";
import { inexactOf } from "../../dtype/promotion.js";
import { DTypeError } from "../../errors.js";
import { commonDType, toDType, toValue, unify } from "../coerce.js";
import { trace } from "../trace.js";
import { Value, type BinaryMethod, type Lowering, type UnaryMethod } from "../value.js";
import { boolRules } from "./bool.js";
import { compareExactly } from "./compare.js";
import { complexRules } from "./complex.js";
import { convert, isWordPair } from "./convert.js";
import { floatRules, halfRules } from "./floats.js";
import { integerRules } from "./integers.js";
import type { Rules } from "./rules.js";
import { wordPairRules } from "./word-pairs.js";

function rulesFor(dtype: DType): Rules {
  switch (kindOf(dtype)) {
    case "bool":
      return boolRules;
    case "float":
      return dtype === "float16" ? halfRules : floatRules;
    case "complex":
      return complexRules;
    default:
      return isWordPair(dtype) ? wordPairRules : integerRules;
  }
}

function ruleFor<M extends UnaryMethod | BinaryMethod>(method: M, dtype: DType): Rules[M] & {} {
  const rule = rulesFor(dtype)[method];
  if (rule) return rule;
  throw new DTypeError(
    `${trace().emitter.operation}: ${dtype} values have no ${method}. Convert them with astype.`,
  );
}

/** Promotes the operands of each operation on values, then hands it to its dtype's rules. */
export const lowering: Lowering = {
  unary: (method, x) => ruleFor(method, x.dtype)(x.astype(x.dtype)),

  binary(method, a, b) {
    const common = commonDType([a, b]);
    const dtype = method === "div" ? inexactOf(common) : common;
    return ruleFor(method, dtype)(toDType(a, dtype), toDType(b, dtype));
  },

  compare(method, a, b) {
    const exact = compareExactly(method, toValue(a), toValue(b));
    if (exact) return exact.astype("bool");
    const [x, y] = unify(a, b);
    return rulesFor(x.dtype)[method](x, y).astype("bool");
  },

  select(condition, a, b) {
    const [test] = condition.astype("bool").parts;
    const [x, y] = unify(a, b);
    const parts = x.parts.map((part, i) =>
      trace().emitter.compute("select", part.type, test, part, y.parts[i]),
    );
    if (test.kind === "constant") return test.value ? x : y;
    return new Value(x.dtype, parts, condition.isIndex && x.isIndex && y.isIndex);
  },

  convert,
};
