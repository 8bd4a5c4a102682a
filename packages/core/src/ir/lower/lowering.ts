import { kindOf, type DType } from "../../dtype/dtypes.js";
import { inexactOf } from "../../dtype/promotion.js";
import { DTypeError } from "../../errors.js";
import { commonDType, toValue, unify } from "../coerce.js";
import { noting, unwatched } from "../conditions.js";
import { checkRoom, remembering } from "../scalar-steps.js";
import { trace } from "../trace.js";
import {
  Value,
  type BinaryMethod,
  type Comparison,
  type Lowering,
  type UnaryMethod,
} from "../value.js";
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

function unary(method: UnaryMethod, x: Value): Value {
  checkRoom(method, [x], x.dtype);
  return ruleFor(method, x.dtype)(x.astype(x.dtype));
}

function binary(method: BinaryMethod, a: Value, b: Value): Value {
  const common = commonDType([a, b]);
  const dtype = method === "div" ? inexactOf(common) : common;
  checkRoom(method, [a, b], dtype);
  return ruleFor(method, dtype)(a.astype(dtype), b.astype(dtype));
}

function compare(method: Comparison, a: Value, b: Value): Value<"bool"> {
  const exact = compareExactly(method, a, b);
  if (exact) return exact.astype("bool");
  const [x, y] = unify(a, b);
  return rulesFor(x.dtype)[method](x, y).astype("bool");
}

function select(condition: Value, a: Value, b: Value): Value {
  const [test] = condition.astype("bool").parts;
  const [x, y] = unify(a, b);
  const parts = x.parts.map((part, i) =>
    trace().emitter.compute("select", part.type, test, part, y.parts[i]),
  );
  if (test.kind === "constant") return test.value ? x : y;
  return new Value(x.dtype, parts, condition.isIndex && x.isIndex && y.isIndex);
}

/** Promotes the operands of each operation on values, then hands it to its dtype's rules. */
export const lowering: Lowering = {
  unary: (method, operand) => remembering([operand], (x) => unary(method, x)),

  binary: (method, a, b) => remembering([a, b].map(toValue), (x, y) => binary(method, x, y)),

  compare: (method, a, b) => noting(() => compare(method, toValue(a), toValue(b)), true),

  select: (condition, a, b) => remembering([a, b].map(toValue), (x, y) => select(condition, x, y)),

  convert: (x, dtype) => unwatched(() => convert(x, dtype)),

  primitive: (_, formula, operands) => formula(...operands),
};
