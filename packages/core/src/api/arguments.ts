// Checks on what callers pass, and the way from there into a device.
import { isScalar } from "../dtype/scalars.js";
import { ArgumentError, show } from "../errors.js";
import { isTracing } from "../ir/trace.js";
import type { Layout } from "../layout/strides.js";
import { DISPOSE, INTERNALS, isGpuArray, type GpuArray } from "./array.js";
import { CONTAINER, type Contents } from "./container.js";
import type { Body, Context, Planned } from "./context.js";
import type { Results } from "./inference.js";
import { ScalarArgument } from "./launch.js";

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value) as object | null;
  // Each realm has its own Object.prototype, and none of them has a prototype.
  return prototype === Object.prototype || !prototype || !Object.getPrototypeOf(prototype);
}

export const isThenable = (value: unknown): value is Promise<unknown> =>
  typeof (value as Partial<Promise<unknown>> | undefined)?.then === "function";

/** A kernel function runs only when it is traced, so work that it asked for would happen at random. */
export function checkNotTracing(operation: string): void {
  if (!isTracing()) return;
  throw new ArgumentError(
    `${operation}: a kernel function cannot make, read or change arrays. Pass them as operands.`,
  );
}

/** `value`, once it is known to be an array. `operation` and `name` are for the error. */
export function checkArray(operation: string, name: string, value: unknown): GpuArray {
  if (isGpuArray(value)) return value;
  if (isTracing()) {
    throw new ArgumentError(
      `${operation}: a kernel function sees single elements, but ${name} must be a whole array. ` +
        `Call ${operation} outside it, or define a sum or other fold of elements with reduction.`,
    );
  }
  throw new ArgumentError(
    `${operation}: ${name} must be a GpuArray, not ${show(value)}. device.array makes one.`,
  );
}

/** The inside of a device, for a function that makes an array from nothing. */
export function checkDevice(operation: string, device: unknown): Context {
  const context = (device as { [INTERNALS]?: Context & { device: unknown } } | null)?.[INTERNALS];
  if (context && context.device === device) return context;
  throw new ArgumentError(`${operation}: expected a device, not ${show(device)}.`);
}

export const checkOut = (operation: string, out: unknown): GpuArray | undefined =>
  out === undefined ? undefined : checkArray(operation, "out", out);

/** An array as it is, or a scalar as an argument that a plan does not freeze. */
export function checkOperand(
  operation: string,
  name: string,
  value: unknown,
): GpuArray | ScalarArgument {
  if (isGpuArray(value) || value instanceof ScalarArgument) return value;
  if (isScalar(value)) return new ScalarArgument(value);
  throw new ArgumentError(
    `${operation}: ${name} must be a GpuArray or a scalar, not ${show(value)}. ` +
      `device.array makes an array.`,
  );
}

const NO_OPTIONS = Object.freeze({});

/** The options object, once it is known to hold nothing but `names`. */
export function checkOptions<T extends object>(
  operation: string,
  options: T | undefined,
  names: readonly (keyof T & string)[],
): Partial<T> {
  if (options === undefined) return NO_OPTIONS;
  if (!isPlainObject(options)) {
    throw new ArgumentError(
      `${operation}: expected options { ${names.join(", ")} }, not ${show(options)}. ` +
        `Give each by name, in one object.`,
    );
  }
  for (const name in options) {
    if (!(names as readonly string[]).includes(name)) {
      throw new ArgumentError(`${operation}: no option ${show(name)}. It has ${names.join(", ")}.`);
    }
  }
  return options;
}

/** The arguments of a function that takes any number of arrays, and then perhaps options. */
export function checkArraysAndOptions<T extends object>(
  operation: string,
  args: readonly unknown[],
  names: readonly (keyof T & string)[],
): [arrays: GpuArray[], options: Partial<T>] {
  const last = args.at(-1);
  const hasOptions = last === undefined || isPlainObject(last);
  return [
    (hasOptions ? args.slice(0, -1) : args).map((x) => checkArray(operation, "each operand", x)),
    checkOptions(operation, hasOptions ? (last as T | undefined) : undefined, names),
  ];
}

/** Refuses a list that is spread over several arguments, as NumPy's `x.reshape(2, 3)` is. */
export function checkNotSpread(operation: string, args: readonly unknown[]): void {
  if (typeof args[0] !== "number" || typeof args[1] !== "number") return;
  const list = show(args.filter((argument) => typeof argument === "number"));
  throw new ArgumentError(`${operation}: give one list, ${list}, and not several arguments.`);
}

/** `value`, once it is known to be one of `choices`. */
export function checkChoice<const T>(
  operation: string,
  name: string,
  value: unknown,
  choices: readonly T[],
): T {
  if (choices.includes(value as T)) return value as T;
  throw new ArgumentError(
    `${operation}: ${name} must be ${choices.map(show).join(" or ")}, not ${show(value)}.`,
  );
}

/** `value`, once it is known to be true or false. */
export const checkFlag = (operation: string, name: string, value: unknown): boolean =>
  checkChoice(operation, name, value, [true, false]);

/** `value`, once it is known to be a safe integer of at least `least`. */
export function checkInteger(
  operation: string,
  name: string,
  value: unknown,
  least = -Infinity,
): number {
  if (typeof value === "number" && Number.isSafeInteger(value) && value >= least) return value;
  const bound = least > -Infinity ? ` of at least ${least}` : "";
  throw new ArgumentError(`${operation}: ${name} must be an integer${bound}, not ${show(value)}.`);
}

function firstArray(args: readonly unknown[]): GpuArray | undefined {
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    const found = Array.isArray(arg) ? firstArray(arg) : isGpuArray(arg) ? arg : undefined;
    if (found) return found;
  }
  return undefined;
}

/** Runs an operation on the device of its arrays. */
export function run<Args extends readonly unknown[], R extends Planned>(
  operation: string,
  body: Body<Args, R>,
  ...args: Args
): R {
  const array = firstArray(args);
  if (array) return array[INTERNALS].context.run(operation, body, args);
  throw new ArgumentError(
    `${operation}: at least one operand must be a GpuArray, so that there is a device to run on.`,
  );
}

/** Another layout of an array's memory, which must lie inside it. */
export const viewOf = <A extends GpuArray>(operation: string, base: A, layout: Layout): A =>
  base[INTERNALS].context.view(operation, base, layout) as A;

type Several = readonly GpuArray[] | Record<string, GpuArray>;

function contentsOfResults(this: Several): Contents<Several, Several> {
  return { parts: Array.isArray(this) ? [...(this as GpuArray[])] : { ...this }, rebuild: results };
}

/** Makes a fresh list or record of arrays disposable as one. */
export function results<T extends Several>(arrays: T): Results<T> {
  const dispose = (): void => Object.values<GpuArray>(arrays).forEach((array) => array.dispose());
  return Object.defineProperties(arrays, {
    dispose: { value: dispose },
    [DISPOSE]: { value: dispose },
    [CONTAINER]: { value: contentsOfResults },
  }) as Results<T>;
}
