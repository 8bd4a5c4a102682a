// Finds the dtypes of a function's results by tracing it on stand-ins, before any memory exists.
import { isGpuArray } from "../api/array.js";
import type { Planner } from "../api/context.js";
import { ScalarArgument, type Input } from "../api/launch.js";
import type { DType } from "../dtype/dtypes.js";
import { promoteAll } from "../dtype/promotion.js";
import { defaultDType, dtypeBeside } from "../dtype/scalars.js";
import { tracing } from "../ir/builder.js";
import { variable } from "../ir/control.js";
import { constant } from "../ir/machine.js";
import { trace } from "../ir/trace.js";
import { Value } from "../ir/value.js";

/** A value about which the trace knows nothing but its dtype. */
export const unknownValue = <D extends DType>(dtype: D): Value<D> =>
  variable(constant(0, dtype)).get();

export function standIn(input: Input): Value {
  if (!(input instanceof ScalarArgument))
    return unknownValue(isGpuArray(input) ? input.dtype : "int32");
  return new Value(defaultDType(input.value), {
    sample: input.value,
    isLiteral: false,
    as: unknownValue,
  });
}

/** Runs `inspect` inside a trace that is thrown away. */
export const probe = <T>({ operation, target }: Planner, inspect: () => T): T =>
  tracing(operation, target, inspect);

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
