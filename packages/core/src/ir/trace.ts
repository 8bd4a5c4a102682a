import { ArgumentError } from "../errors.js";
import type { Emitter } from "./emitter.js";
import type { Lowering } from "./value.js";

/** The kernel being built. Values find it here, so that `a.add(b)` needs no builder in hand. */
export interface Trace {
  readonly emitter: Emitter;
  readonly lowering: Lowering;
  /** Per-kernel state that lowerings keep, such as a parameter they declare once. */
  readonly memo: Map<unknown, unknown>;
}

let current: Trace | undefined;

export function trace(): Trace {
  if (current) return current;
  throw new ArgumentError(
    "A traced value was used after its kernel function returned. Such values exist only inside " +
      "the function given to elementwise, reduction or kernel, which cannot be async.",
  );
}

export const isTracing = (): boolean => current !== undefined;

export function withTrace<T>(next: Trace, build: () => T): T {
  const previous = current;
  current = next;
  try {
    return build();
  } finally {
    current = previous;
  }
}

/** What `make` gave the first time that this kernel asked for `key`. */
export function oncePerKernel<T>(key: unknown, make: () => T): T {
  const { memo } = trace();
  if (!memo.has(key)) memo.set(key, make());
  return memo.get(key) as T;
}
