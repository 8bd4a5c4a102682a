// What calls of `elementwise` and `reduction` functions have in common.
import { checkArray, checkOperand, isPlainObject } from "../api/arguments.js";
import type { GpuArray } from "../api/array.js";
import type { ScalarArgument } from "../api/launch.js";
import { isScalar } from "../dtype/scalars.js";
import { ArgumentError, show } from "../errors.js";
import { toValue } from "../ir/coerce.js";
import { trace } from "../ir/trace.js";
import { Value, type ValueLike } from "../ir/value.js";

export function checkFunction(operation: string, name: string, value: unknown): void {
  if (typeof value === "function") return;
  throw new ArgumentError(`${operation}: ${name} must be a function, not ${show(value)}.`);
}

export function checkName(operation: string, name: unknown): void {
  if (typeof name === "string") return;
  throw new ArgumentError(`${operation}: name must be a string, not ${show(name)}.`);
}

/** A call's operands, and the options object after them if there is one. */
export function splitCall<Options>(
  operation: string,
  args: readonly unknown[],
  arity: number | undefined,
): [operands: (GpuArray | ScalarArgument)[], options: Options | undefined] {
  const last = args[args.length - 1];
  const hasOptions =
    args.length > (arity ?? 0) && (last === undefined || (isPlainObject(last) && !isScalar(last)));
  const count = hasOptions ? args.length - 1 : args.length;
  if (arity !== undefined && count !== arity) {
    throw new ArgumentError(`${operation}: expected ${arity} operands, but got ${count}.`);
  }
  const operands = new Array<GpuArray | ScalarArgument>(count);
  for (let i = 0; i < count; i++) operands[i] = checkOperand(operation, "each operand", args[i]);
  return [operands, hasOptions ? (last as Options) : undefined];
}

/** The `out` option as a list, for functions with one result or several. */
export function outList(operation: string, out: unknown): GpuArray[] | undefined {
  if (out === undefined) return undefined;
  const items: readonly unknown[] = Array.isArray(out) ? out : [out];
  return items.map((item) => checkArray(operation, "out", item));
}

/** What a user's traced function returned, as a list of values. */
export function returnedValues(returned: unknown, from: string): Value[] {
  const items: readonly unknown[] = Array.isArray(returned) ? returned : [returned];
  if (items.length > 0 && items.every((item) => item instanceof Value || isScalar(item))) {
    return items.map((item) => toValue(item as ValueLike));
  }
  throw new ArgumentError(
    `${trace().emitter.operation}: ${from} must return a traced value or a list of them, ` +
      `not ${show(returned)}.`,
  );
}
