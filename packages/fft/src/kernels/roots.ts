// Any root of unity of a large order, as the product of entries from two short tables.
import type { KernelBuilder, KernelInput, Value } from "@gpuarray/core";
import { Complex } from "./complex.js";

const FINE_BITS = 10;

/** A table of roots starts with this many powers of the first, and goes on in steps of this many. */
export const FINE_ROOTS = 2 ** FINE_BITS;

/** exp(−2πi·m/n), for `m` below the `n` that the table is for. */
export function rootAt(k: KernelBuilder, roots: KernelInput, m: Value): Complex {
  const fine = Complex.of(k, roots.get(m.and(FINE_ROOTS - 1)));
  return fine.mul(Complex.of(k, roots.get(m.shr(FINE_BITS).add(FINE_ROOTS))));
}

/**
 * The roots at `count` even steps from `first`. Neighbouring threads look far apart in the table, so
 * only the steps that are powers of two are looked up, and the rest are their products.
 */
export function rootsFrom(
  k: KernelBuilder,
  roots: KernelInput,
  first: Value,
  step: Value,
  count: number,
): Complex[] {
  const run = [rootAt(k, roots, first)];
  while (run.length < count) {
    const leap = rootAt(k, roots, step.mul(run.length));
    run.push(...run.slice(0, count - run.length).map((root) => root.mul(leap)));
  }
  return run;
}
