import { checkFlag, checkOptions } from "../../api/arguments.js";
import { DISPOSE, type GpuArray } from "../../api/array.js";
import { CONTAINER, type Contents } from "../../api/container.js";
import type { Results } from "../../api/inference.js";
import { DeviceArray } from "../../device/array.js";
import { isFloat } from "../../dtype/dtypes.js";
import { ArgumentError, DTypeError, ShapeError, show } from "../../errors.js";
import { checkFunction } from "../../kernels/call.js";
import { range } from "../../layout/shape.js";
import { contiguous, isContiguous } from "../../layout/strides.js";
import { internForm } from "../../runtime/form.js";
import type { Allocation } from "../../runtime/memory.js";
import { jit, type Jitted } from "../jit.js";
import { isArray, mapArrays, tokenize } from "../structure.js";
import { activeTracing, type Tracing } from "../tracing.js";
import { pullBack, type Seeds } from "./backward.js";
import type { Cotangent } from "./custom.js";
import { arraysOf, checkDifferentiable, counterparts } from "./structures.js";

type Argnums = number | readonly number[];

/** The gradient in one of the arguments, which has that argument's type, or a list of those. */
export type Gradient<Args extends readonly unknown[], N extends Argnums> = N extends number
  ? Args[N]
  : Results<{ -readonly [K in keyof N]: Args[N[K] & number] }>;

export interface GradOptions<N extends Argnums = Argnums> {
  /** The position of the argument to differentiate, 0 by default. A list of them gives a list of gradients. */
  readonly argnums?: N;
}

type AnyFunction = (...args: unknown[]) => unknown;

/** A fresh list or record, made disposable as one however deep its arrays lie. */
function disposable<T extends object>(parts: T): T {
  const dispose = (): void => arraysOf(parts).forEach((x) => x.dispose());
  const contents = (): Contents<T, T> => ({
    parts: (Array.isArray(parts) ? [...(parts as unknown[])] : { ...parts }) as T,
    rebuild: disposable,
  });
  return Object.defineProperties(parts, {
    dispose: { value: dispose },
    [DISPOSE]: { value: dispose },
    [CONTAINER]: { value: contents },
  });
}

const copied = (structure: unknown): unknown =>
  mapArrays(structure, (x) => x.copy() as DeviceArray);

/** A gradient as a new array in row-major order. Most are that already, or a whole view of one. */
function owned(gradient: DeviceArray, taken: Set<Allocation>): DeviceArray {
  const { context, lease, allocation, dtype, shape, size } = gradient;
  if (taken.has(allocation) || size < allocation.length || !isContiguous(gradient))
    return gradient.copy() as DeviceArray;
  taken.add(allocation);
  return new DeviceArray(
    context,
    lease,
    internForm(dtype, shape, contiguous(shape).strides, true),
    0,
    true,
  );
}

/** The gradients in the arguments at some positions. `seed` gets what `fn` returned. */
function gradientsOf(
  name: string,
  fn: AnyFunction,
  args: readonly unknown[],
  positions: readonly number[],
  seed: (returned: unknown) => Seeds,
): unknown[] {
  const tracing = activeTracing() as Tracing;
  const chosen = positions.map((position) => {
    if (position >= args.length)
      throw new ArgumentError(
        `${name}: there is no argument ${position} to differentiate, as the call has ${args.length}.`,
      );
    tokenize(name, "take", args[position], []);
    checkDifferentiable(name, `argument ${position}`, args[position]);
    return mapArrays(args[position], (x) => tracing.admit(name, x));
  });
  const replaceFloats = (
    floats: (x: DeviceArray, i: number) => DeviceArray,
    others: (x: DeviceArray) => DeviceArray,
  ): unknown[] => {
    let count = 0;
    return mapArrays(chosen, (x) =>
      isFloat(x.dtype) ? floats(x, count++) : others(x),
    ) as unknown[];
  };
  const primals = arraysOf(chosen).filter(({ dtype }) => isFloat(dtype));
  const gradients = pullBack(tracing, name, primals, (parameters) => {
    const own = replaceFloats(
      (_, i) => parameters[i],
      (x) => x,
    );
    const given = args.map((arg, position) => own[positions.indexOf(position)] ?? arg);
    return seed(tracing.callUnchanging(fn, given));
  }) as (DeviceArray | undefined)[];

  const taken = new Set<Allocation>();
  return replaceFloats(
    ({ device, shape, dtype }, i) =>
      owned(gradients[i] ?? (device.zeros(shape, { dtype }) as DeviceArray), taken),
    (x) => (x.isWritable ? x.copy() : x.copy().broadcastTo(x.shape)) as DeviceArray,
  );
}

function checkScalar(name: string, value: unknown): GpuArray {
  if (!isArray(value)) {
    const wayOut = Array.isArray(value)
      ? "For [value, aux], use valueAndGrad with { hasAux: true }"
      : "Return one";
    throw new ArgumentError(
      `${name}: the function must return a 0-d array, not ${show(value)}. ${wayOut}.`,
    );
  }
  if (value.ndim > 0) {
    throw new ShapeError(
      `${name}: the function must return a scalar, not shape ${show(value.shape)}. Sum it, or use vjp.`,
    );
  }
  if (isFloat(value.dtype)) return value;
  throw new DTypeError(
    `${name}: the function must return a real float, not ${value.dtype}, which has no gradient.`,
  );
}

function checkPositions(name: string, argnums: unknown = 0): number[] {
  const positions: unknown[] = [argnums].flat();
  const arePlaces = positions.every(
    (own): own is number => Number.isSafeInteger(own) && Number(own) >= 0,
  );
  if (arePlaces && positions.length > 0 && new Set(positions).size === positions.length)
    return positions;
  throw new ArgumentError(
    `${name}: argnums must be the position of an argument, or a list of different ones, not ${show(argnums)}.`,
  );
}

const jitAs = (name: string, fn: AnyFunction): Jitted<AnyFunction> =>
  jit(Object.defineProperty(fn, "name", { value: name }));

/** A jitted function for what `pick` makes of `fn`'s value, gradient and aux. */
function differentiated(
  name: string,
  fn: AnyFunction,
  { argnums, hasAux = false }: { readonly argnums?: unknown; readonly hasAux?: unknown },
  pick: (all: Record<string, unknown>) => unknown,
): Jitted<AnyFunction> {
  checkFunction(name, "the first argument", fn);
  const positions = checkPositions(name, argnums);
  const [isList, isPair] = [Array.isArray(argnums), checkFlag(name, "hasAux", hasAux)];
  return jitAs(fn.name ? `${name}(${fn.name})` : name, (...args) => {
    let all = {};
    const gradients = gradientsOf(name, fn, args, positions, (returned) => {
      if (isPair && !(Array.isArray(returned) && returned.length === 2))
        throw new ArgumentError(
          `${name}: with hasAux, the function must return [value, aux], not ${show(returned)}.`,
        );
      const [first, aux] = isPair ? (returned as unknown[]) : [returned];
      const value = checkScalar(name, first);
      all = { value: value.copy(), ...(isPair && { aux: copied(aux) }) };
      return [[value, value.device.ones([], { dtype: value.dtype })]];
    });
    return pick({ ...all, grad: isList ? disposable(gradients) : gradients[0] });
  });
}

/**
 * A function for the gradient of `fn`, which must return a 0-d array of floats. It is jitted, so make it once.
 *
 * @example
 * const slope = grad((x: GpuArray) => x.mul(x).sum());
 * using g = slope(x); // 2x
 */
export function grad<Args extends unknown[], const N extends Argnums = 0>(
  fn: (...args: Args) => GpuArray,
  options?: GradOptions<N>,
): Jitted<(...args: Args) => Gradient<Args, NoInfer<N>>>;
export function grad(fn: AnyFunction, options?: GradOptions): AnyFunction {
  return differentiated("grad", fn, checkOptions("grad", options, ["argnums"]), (all) => all.grad);
}

/** As `grad`, where `fn` returns `[value, aux]`, for a function that gives those too. */
export function valueAndGrad<
  Args extends unknown[],
  V extends GpuArray,
  Aux,
  const N extends Argnums = 0,
>(
  fn: (...args: Args) => readonly [value: V, aux: Aux],
  options: GradOptions<N> & { readonly hasAux: true },
): Jitted<(...args: Args) => Results<{ value: V; grad: Gradient<Args, NoInfer<N>>; aux: Aux }>>;
/** As `grad`, for a function that gives the value too. */
export function valueAndGrad<
  Args extends unknown[],
  V extends GpuArray,
  const N extends Argnums = 0,
>(
  fn: (...args: Args) => V,
  options?: GradOptions<N> & { readonly hasAux?: false },
): Jitted<(...args: Args) => Results<{ value: V; grad: Gradient<Args, NoInfer<N>> }>>;
export function valueAndGrad(
  fn: AnyFunction,
  options?: GradOptions & { readonly hasAux?: boolean },
): AnyFunction {
  const checked = checkOptions("valueAndGrad", options, ["argnums", "hasAux"]);
  return differentiated("valueAndGrad", fn, checked, disposable);
}

/**
 * The value of `fn` at `primals`, and the product of `cotangent`, which has the value's structure,
 * with its Jacobian in each of them. Each call traces `fn`, so call it inside `jit` to do that once.
 */
export function vjp<Args extends unknown[], R>(
  fn: (...args: Args) => R,
  primals: readonly [...Args],
  cotangent: NoInfer<Cotangent<R>>,
): Results<{ value: R; grad: Args }>;
export function vjp(fn: AnyFunction, primals: readonly unknown[], cotangent: unknown): unknown {
  checkFunction("vjp", "the first argument", fn);
  if (!Array.isArray(primals) || primals.length === 0)
    throw new ArgumentError(
      `vjp: primals must list the function's arguments, not be ${show(primals)}.`,
    );
  const pull = (given: unknown, ...args: unknown[]): unknown => {
    // The function may write to it.
    const cotangents = copied(given);
    let value: unknown;
    const gradients = gradientsOf("vjp", fn, args, range(args.length), (returned) => {
      const results = arraysOf(returned);
      const found = counterparts(
        "vjp",
        ["cotangent", "the result"],
        cotangents,
        returned,
        ({ dtype }) => isFloat(dtype),
      );
      const stray = results.find(({ dtype }) => dtype.startsWith("complex"));
      if (stray ?? !results.some(({ dtype }) => isFloat(dtype)))
        throw new DTypeError(
          `vjp: the function must return real floats, not ${show(stray ?? returned)}.`,
        );
      value = copied(returned);
      return results.map((result, i) => [result, found[i]]);
    });
    return disposable({ value, grad: gradients });
  };
  return jitAs("vjp", pull)(cotangent, ...(primals as unknown[]));
}
