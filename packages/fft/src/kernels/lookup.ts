// Tables of complex numbers, and how a kernel reads them.
import type { Device, GpuArray, KernelBuilder, KernelInput, Value } from "@gpuarray/core";
import { Complex } from "./complex.js";

const FINE_BITS = 10;

/** A split table starts with this many powers of a root, and goes on in steps of this many. */
export const FINE_ROOTS = 2 ** FINE_BITS;

/** A table as a plan knows it. Only a call holds the array, so the device may drop it in between. */
export interface Table {
  /** Whether each entry is the product of two that are stored, which keeps the roots of a large order short. */
  readonly isSplit: boolean;
  on(device: Device): GpuArray;
}

export type Lookup = (index: Value) => Complex;

export function lookupIn(k: KernelBuilder, table: KernelInput, isSplit: boolean): Lookup {
  const stored: Lookup = (i) => Complex.of(k, table.get(i));
  if (!isSplit) return stored;
  return (i) => stored(i.and(FINE_ROOTS - 1)).mul(stored(i.shr(FINE_BITS).add(FINE_ROOTS)));
}

/**
 * The roots at `count` even steps from `first`. Neighbouring threads look far apart in the table, so
 * only the steps that are powers of two are looked up, and the rest are their products.
 */
export function rootsFrom(roots: Lookup, first: Value, step: Value, count: number): Complex[] {
  const run = [roots(first)];
  while (run.length < count) {
    const leap = roots(step.mul(run.length));
    run.push(...run.slice(0, count - run.length).map((root) => root.mul(leap)));
  }
  return run;
}
