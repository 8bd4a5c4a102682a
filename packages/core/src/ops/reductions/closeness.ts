import { checkFlag, checkOperand, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, Operand, OutOption, ReduceOptions } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Result } from "../../api/inference.js";
import type { Input, ScalarArgument } from "../../api/launch.js";
import { isInexact } from "../../dtype/dtypes.js";
import { commonDType } from "../../ir/coerce.js";
import { isNan } from "../../ir/maths/bits.js";
import type { Value, ValueLike } from "../../ir/value.js";
import { elementwise } from "../../kernels/elementwise.js";
import type { Fold } from "../../kernels/fold.js";
import {
  checkReduce,
  planReduction,
  REDUCE_OPTIONS,
  type Reduce,
} from "../../kernels/reduction.js";
import { variants } from "../../kernels/variants.js";
import { isfinite } from "../elementwise/classification.js";
import { difference, floating } from "./magnitudes.js";
import { checkSetting } from "./settings.js";
import { TRUTH_FOLDS } from "./truth.js";

/** When two numbers count as close. */
export interface CloseOptions {
  /** The tolerance relative to `|b|`; 1e-5 by default. */
  readonly rtol?: number;
  /** The absolute tolerance; 1e-8 by default. */
  readonly atol?: number;
  /** Whether NaN is close to NaN; by default it is not. */
  readonly equalNan?: boolean;
}

const OPTIONS = ["rtol", "atol", "equalNan"] as const;

function checkCloseness(
  operation: string,
  { rtol = 1e-5, atol = 1e-8, equalNan = false }: CloseOptions,
): [tolerances: ScalarArgument[], equalNan: boolean] {
  return [
    [checkSetting(operation, "rtol", rtol, 0), checkSetting(operation, "atol", atol, 0)],
    checkFlag(operation, "equalNan", equalNan),
  ];
}

function areClose([first, second, rtol, atol]: Value[], equalNan: boolean): Value {
  // A scalar is rounded as the array's own elements were.
  const dtype = commonDType([first, second]);
  const [a, b] = [first, second].map((x) => (x.untyped && isInexact(dtype) ? x.astype(dtype) : x));
  const [x, y] = floating(a, b);
  const isWithin = difference(a, b).abs().le(y.abs().mul(rtol).add(atol));
  const isClose = isWithin.and(isfinite(y)).or(a.eq(b));
  return equalNan ? isClose.or(isNan(x).and(isNan(y))) : isClose;
}

const closeness = variants(
  (equalNan: boolean) =>
    elementwise((...values: Value[]) => areClose(values, equalNan), { name: "isclose" }) as (
      ...args: unknown[]
    ) => unknown,
);

const allCloseFold = variants((equalNan: boolean): Fold => ({
  ...TRUTH_FOLDS.all,
  map: (values) => [areClose(values, equalNan)],
}));

/** Whether `|a - b| ≤ atol + rtol · |b|`, elementwise. An infinity is close only to itself. */
export function isclose(a: ValueLike, b: ValueLike, options?: CloseOptions): Value<"bool">;
export function isclose<Out extends MaybeArray = undefined>(
  a: Operand,
  b: Operand,
  options?: CloseOptions & OutOption<Out>,
): Result<"bool", Out>;
export function isclose(a: unknown, b: unknown, options?: CloseOptions & OutOption): unknown {
  const checked = checkOptions("isclose", options, [...OPTIONS, "out"]);
  const [tolerances, equalNan] = checkCloseness("isclose", checked);
  const operands = [a, b, ...tolerances.map(({ value }) => value)];
  const { out } = checked;
  return closeness(equalNan)(...operands, ...(out === undefined ? [] : [{ out }]));
}

function planAllClose(
  planner: Planner,
  inputs: readonly Input[],
  equalNan: boolean,
  options: Reduce,
): GpuArray {
  return planReduction(planner, allCloseFold(equalNan), inputs, options)[0];
}

/** `all` of `isclose`, in one pass. The answer is an array: read it with `await result.item()`. */
export function allclose<Out extends MaybeArray = undefined>(
  a: Operand,
  b: Operand,
  options?: CloseOptions & ReduceOptions<Out>,
): Result<"bool", Out> {
  const name = "allclose";
  const checked = checkOptions(name, options, [...OPTIONS, ...REDUCE_OPTIONS]);
  const [tolerances, equalNan] = checkCloseness(name, checked);
  const inputs = [checkOperand(name, "a", a), checkOperand(name, "b", b), ...tolerances];
  const result = run(name, planAllClose, inputs, equalNan, checkReduce(name, checked));
  return result as Result<"bool", Out>;
}
