// While `jit` runs a function, every device hands its work to the tracer and launches nothing.
import type { GpuArray } from "../api/array.js";
import type { Body, Context, Planned } from "../api/context.js";
import { ArgumentError } from "../errors.js";
import type { Allocation, ArrayHandle, Lease } from "./memory.js";

export interface Tracer {
  /** Set while `grad` runs a function. */
  readonly tape: object | undefined;
  /** Adds an operation to the program. */
  run<Args extends readonly unknown[], R extends Planned>(
    context: Context,
    operation: string,
    body: Body<Args, R>,
    args: Args,
  ): R;
  /** A lease on an allocation that has no buffer yet. */
  lease(context: Context, operation: string, allocation: Allocation): Lease;
  /** The program's own array for an upload, which `upload` makes for real. */
  constant<A extends GpuArray>(context: Context, operation: string, upload: () => A): A;
  /** What stands for an array in the program: itself, unless it comes from outside. */
  admit<A extends ArrayHandle>(operation: string, array: A): A;
  /** Disposes of an array from outside, though only once the program has run. */
  dispose(array: ArrayHandle): void;
  /** Runs `check` when the function has returned, just before its kernels are written. */
  checkAtEnd(check: () => void): void;
}

let current: Tracer | undefined;

export const activeTracer = (): Tracer | undefined => current;

export function withTracer<T>(tracer: Tracer | undefined, fn: () => T): T {
  const previous = current;
  current = tracer;
  try {
    return fn();
  } finally {
    current = previous;
  }
}

/** Refuses what needs the device's answer, or would happen on the first call alone. */
export function checkNotJitting(operation: string): void {
  if (!current) return;
  throw new ArgumentError(
    `${operation}: a jitted function is only traced, so it cannot do this. ` +
      `Return the arrays, and call ${operation} outside it.`,
  );
}
