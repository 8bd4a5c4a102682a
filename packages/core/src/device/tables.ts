import { checkArray, checkNotTracing } from "../api/arguments.js";
import type { GpuArray } from "../api/array.js";
import type { Device } from "../api/device.js";
import type { DType } from "../dtype/dtypes.js";
import { ArgumentError, show } from "../errors.js";
import { checkFunction } from "../kernels/call.js";
import { isContiguous } from "../layout/strides.js";
import { internForm } from "../runtime/form.js";
import { TableCache } from "../runtime/tables.js";
import { withTracer } from "../runtime/tracer.js";
import { DeviceArray } from "./array.js";
import type { DeviceContext } from "./context.js";
import { contextOf } from "./device.js";

const caches = new WeakMap<DeviceContext, TableCache>();

function cacheOf(context: DeviceContext): TableCache {
  const cache = caches.get(context) ?? new TableCache(context.memory);
  caches.set(context, cache);
  return (context.memory.pool.cache = cache);
}

/** Runs `fn` for real and just once, whichever jitted functions and recordings are under way. */
function aside<T>(context: DeviceContext, operation: string, fn: () => T): T {
  const { recorders, executor, memory, programs } = context;
  const paused = recorders.splice(0);
  for (const recorder of paused) executor.listeners.delete(recorder);
  programs.holds++;
  try {
    return withTracer(undefined, () => memory.outside(operation, fn));
  } finally {
    programs.holds--;
    for (const recorder of paused) executor.listeners.add(recorder);
    recorders.push(...paused);
  }
}

/** `made` or a copy, such that it owns a whole allocation and lies there in row-major order. */
function compact(operation: string, device: Device, made: unknown): DeviceArray {
  const array = checkArray(operation, "the table", made) as DeviceArray;
  if (array.device !== device)
    throw new ArgumentError(`${operation}: the table must be made on the device that is given.`);
  const isWhole = array.isOwner && array.size === array.allocation.length && isContiguous(array);
  return isWhole ? array : (array.copy({ order: "C" }) as DeviceArray);
}

function keyOf(operation: string, argument: unknown): string {
  if (typeof argument === "string") return JSON.stringify(argument);
  if (typeof argument === "number" || typeof argument === "boolean") return String(argument);
  throw new ArgumentError(
    `${operation}: a table is found by numbers, strings and booleans, not by ${show(argument)}.`,
  );
}

let definitions = 0;

/**
 * Has each device keep the new array that `make` gives for some arguments. A call gives it read-only,
 * to be disposed like any result, and works inside `jit` and `record`, which keep it alive. A table
 * that nothing uses counts as pooled memory, and is made again if the device has had to drop it.
 *
 * @example
 * const squares = cachedTable((device, n: number) => device.arange(n).pow(2));
 * using table = squares(x.device, x.size);
 */
export function cachedTable<Args extends (number | string | boolean)[], D extends DType>(
  make: (device: Device, ...args: Args) => GpuArray<D>,
): (device: Device, ...args: Args) => GpuArray<D> {
  checkFunction("cachedTable", "the argument", make);
  const [name, id] = [make.name || "cachedTable", definitions++];
  return (device, ...args) => {
    checkNotTracing(name);
    const context = contextOf(name, device);
    context.memory.checkOpen(name);
    const key = [id, ...args.map((argument) => keyOf(name, argument))].join();
    const build = (): DeviceArray =>
      aside(context, name, () => device.scope(() => compact(name, device, make(device, ...args))));
    return context.constant(name, () => {
      const [{ form }, lease] = cacheOf(context).use(key, build);
      const readOnly = internForm(form.dtype as D, form.shape, form.strides, false);
      return new DeviceArray(context, lease, readOnly, 0, true);
    });
  };
}
