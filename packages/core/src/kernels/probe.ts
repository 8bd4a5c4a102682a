// Finds the dtypes of a function's results by tracing it on stand-ins, before any memory exists.
import { isGpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { ScalarArgument, structureOf, type Input } from "../api/launch.js";
import type { DType } from "../dtype/dtypes.js";
import { promoteAll } from "../dtype/promotion.js";
import { checkFits, defaultDType, dtypeBeside, scalarClass } from "../dtype/scalars.js";
import { ArgumentError } from "../errors.js";
import { tracing } from "../ir/builder.js";
import { toValue } from "../ir/coerce.js";
import { variable } from "../ir/control.js";
import { constant } from "../ir/machine.js";
import type { Extension, Statement, Block, Expression } from "../ir/nodes.js";
import { tidy } from "../ir/tidy.js";
import { trace } from "../ir/trace.js";
import { type ValueLike, Value, type Untyped } from "../ir/value.js";
import { describe } from "../runtime/signature.js";
import { activeTracer } from "../runtime/tracer.js";

/** A value about which the trace knows nothing but its dtype. */
export const unknownValue = <D extends DType>(dtype: D): Value<D> =>
  variable(constant(0, dtype)).get();

/** The dtype of a probed function's result, whose value a probe then notices too. */
export function noteResult(value: Value): DType {
  if (!value.untyped) variable(value);
  return value.dtype;
}

/** The steps that the values which `build` traces are computed by. */
export function stepsTo(build: () => readonly ValueLike[]): Block<Extension> {
  let parts: Expression[] = [];
  const steps = trace().emitter.block(() => (parts = build().flatMap((x) => toValue(x).parts)));
  return tidy(
    steps,
    parts.filter((part) => part.kind === "local"),
  );
}

const changedSinceCall = (operation: string): ArgumentError =>
  new ArgumentError(
    `${operation}: its function reads a JavaScript variable that the jitted function changed after ` +
      `the call. Pass the value as an operand, or copy it to a const.`,
  );

function standIn(input: Input, isChecked: boolean): Value {
  if (!(input instanceof ScalarArgument))
    return unknownValue(isGpuArray(input) ? input.dtype : "int32");
  const sample = input.value;
  const as: Untyped["as"] = (dtype, derived) => {
    if (isChecked)
      checkFits(trace().emitter.operation, derived ? derived.derive(sample) : sample, dtype);
    return unknownValue(dtype);
  };
  return new Value(defaultDType(sample), { sample, isLiteral: false, as });
}

const classOf = (input: Input): unknown =>
  input instanceof ScalarArgument
    ? scalarClass(input.value)
    : isGpuArray(input)
      ? input.dtype
      : "int32";

/**
 * Runs `inspect` on stand-ins for `inputs`, in a trace that is thrown away. It runs once for each
 * `question` and each combination of dtypes, so that a new shape traces nothing.
 */
export const probe = <T>(
  planner: Planner,
  question: unknown,
  inputs: readonly Input[],
  inspect: (values: Value[]) => T,
): T => {
  // A scalar that meets no element need not fit.
  const isChecked = inputs.every((input) => !isGpuArray(input) || input.size > 0);
  const { operation, target } = planner;
  const run = (journal?: Statement<Extension>[]): T =>
    tracing(operation, target, (emitter) => {
      emitter.journal = journal;
      return inspect(inputs.map((input) => standIn(input, isChecked)));
    });
  return planner.recall([question, isChecked, inputs.map(classOf)], () => {
    const tracer = activeTracer();
    if (!tracer) return run();
    const [first, last]: Statement<Extension>[][] = [[], []];
    const answer = run(first);
    // Under jit, the kernel is written later, when a closure may see other values.
    tracer.checkAtEnd(() => {
      run(last);
      if (describe(first) !== describe(last)) throw changedSinceCall(operation);
    });
    return answer;
  });
};

/** The values as a function of the engines takes them. A fused one settles each part's scalars itself. */
export const settledFor = (fn: object, values: Value[]): Value[] =>
  structureOf(fn) ? values : settleScalars(values);

/** Gives each scalar among `values` the arrays' dtype, to use if it meets no value in a step. */
export function settleScalars(values: readonly Value[]): Value[] {
  const dtypes = values.filter(({ untyped }) => !untyped).map(({ dtype }) => dtype);
  return values.map((value) => {
    const { untyped } = value;
    if (!untyped || dtypes.length === 0) return value;
    return new Value(
      dtypeBeside(untyped.sample, promoteAll(trace().emitter.operation, dtypes)),
      untyped,
    );
  });
}
