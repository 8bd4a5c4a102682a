// What users and libraries tell `grad`. It imports no rule, so a program that never differentiates pays for none.
import { checkArray, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { DeviceArray } from "../../device/array.js";
import { isFloat, type DType } from "../../dtype/dtypes.js";
import { ArgumentError, show } from "../../errors.js";
import { primitive, Value } from "../../ir/value.js";
import { checkFunction } from "../../kernels/call.js";
import { copyOf } from "../../kernels/map.js";
import { renamed } from "../../ir/machine.js";
import { checkShape, range, type Shape } from "../../layout/shape.js";
import { broadcast, contiguous } from "../../layout/strides.js";
import { mapArrays } from "../structure.js";
import { activeTracing } from "../tracing.js";
import type { Pullback } from "./step.js";
import { arraysOf, counterparts } from "./structures.js";

/** What a rule may give for an argument: its structure, with arrays of any dtype, and `null` for zeros. */
export type Cotangent<T> =
  | null
  | (T extends GpuArray
      ? GpuArray
      : T extends object
        ? T | { readonly [K in keyof T]?: Cotangent<T[K]> }
        : undefined);

/** A structure with its arrays replaced, in order. Rules get read-only views, since others may share them. */
function withViews<T>(structure: T, arrays: readonly GpuArray[]): T {
  const views = arrays.map((x) => x.broadcastTo(x.shape)).reverse();
  return mapArrays(structure, () => views.pop() as DeviceArray) as T;
}

/**
 * `forward`, with a rule for its gradient. `backward` gets the cotangent of the result, the result and
 * the arguments, and lists the cotangent of each argument. Outside `grad`, only `forward` runs.
 *
 * @example
 * const clipGradient = customVjp((x: GpuArray) => x.copy(), (g) => [clip(g, -1, 1)]);
 */
export function customVjp<Args extends unknown[], R>(
  forward: (...args: Args) => R,
  backward: NoInfer<
    (
      cotangent: R,
      result: R,
      ...args: Args
    ) => Readonly<Partial<{ [K in keyof Args]: Cotangent<Args[K]> }>>
  >,
): (...args: Args) => R {
  checkFunction("customVjp", "forward", forward);
  checkFunction("customVjp", "backward", backward);
  const name = forward.name || "customVjp";

  function pull(back: Pullback, given: Args, returned: R, values: GpuArray[]): void {
    const cotangents = back.results.map(
      ({ device, shape, dtype }, i) => back.cotangents[i] ?? device.zeros(shape, { dtype }),
    );
    const args = withViews(given, values);
    const listed: unknown = backward(
      withViews(returned, cotangents),
      withViews(returned, back.results),
      ...args,
    );
    if (!Array.isArray(listed)) {
      throw new ArgumentError(
        `${name}: its backward function must list a cotangent for each argument, not give ${show(listed)}.`,
      );
    }
    const views = arraysOf(args);
    const isWanted = (x: DeviceArray): boolean =>
      isFloat(x.dtype) && back.dependents.includes(values[views.indexOf(x)]);
    const found = counterparts(
      name,
      ["backward's result", "the arguments"],
      listed,
      args,
      isWanted,
    );
    // The rule may reuse an array of its own.
    values.forEach((x, i) => back.give(x, () => found[i]?.copy()));
  }

  const wrapped = (...args: Args): R => {
    const tracing = activeTracing();
    const tape = tracing?.tape;
    if (!tracing || !tape) return forward(...args);
    // Views of its own tell the arguments from arrays that it captures, even in the same memory.
    const originals = arraysOf(args);
    const views = new Map(originals.map((x) => [x, tape.parameterFor(tracing.admit(name, x))]));
    const ownArgs = (): Args => mapArrays(args, (x) => views.get(x) as DeviceArray) as Args;
    const [given, start] = [ownArgs(), tape.entries.length];
    const inputs = arraysOf(given);
    let result: unknown;
    const compute = (): [DeviceArray[], DeviceArray[]] => {
      const returned = forward(...ownArgs());
      // Copies part the results from all else that the function touched, unless it was asked to fill them.
      result = mapArrays(returned, (y) =>
        inputs.includes(y) && tape.hasWritten(start, y) ? y : (y.copy() as DeviceArray),
      );
      return [arraysOf(returned), arraysOf(result)];
    };
    tape.recordWhole(name, inputs, compute, (back, ...values) =>
      pull(back, given, result as R, values),
    );
    return mapArrays(result, (y) => originals[inputs.indexOf(y)] ?? y) as R;
  };
  return Object.defineProperty(wrapped, "name", { value: name });
}

/** A cotangent, summed over the axes along which an argument of `shape` was broadcast to it. */
export function unbroadcast(cotangent: GpuArray, shape: Shape): GpuArray {
  const { ndim } = checkArray("unbroadcast", "the cotangent", cotangent);
  const { strides } = broadcast(
    "unbroadcast",
    contiguous(checkShape("unbroadcast", shape)),
    cotangent.shape,
  );
  const axis = range(ndim).filter((own) => strides[own] === 0);
  return cotangent.sum({ axis }).reshape(shape);
}

export const planStop = (planner: Planner, x: GpuArray): GpuArray => copyOf(planner, x);

/** A copy of `x` that `grad` takes for a constant. It also takes a value inside an `elementwise` function. */
export function stopGradient<D extends DType>(x: GpuArray<D>): GpuArray<D>;
export function stopGradient<D extends DType>(x: Value<D>): Value<D>;
export function stopGradient(x: GpuArray | Value): GpuArray | Value {
  if (x instanceof Value) return x.untyped ? x : primitive("stopGradient", renamed)(x);
  return run("stopGradient", planStop, checkArray("stopGradient", "x", x));
}
