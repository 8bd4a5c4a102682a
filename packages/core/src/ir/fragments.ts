// Matrices that some threads hold together, for tensor cores. Their shapes differ by device.
import type { Fragment, FragmentShape, SharedMemory } from "./nodes.js";
import { trace } from "./trace.js";
import type { Value } from "./value.js";

/** Where a matrix lies in shared memory, as a `FragmentStep` has it. */
export interface Lines {
  readonly shared: SharedMemory;
  readonly stride: number;
  readonly isTransposed: boolean;
}

export function fragmentOfZeros(role: Fragment["role"], shape: FragmentShape): Fragment {
  const { emitter } = trace();
  const fragment = { name: emitter.name(role), role, shape };
  emitter.push({ kind: "fragment", step: "fill", fragment });
  return fragment;
}

/** Loads a factor, or stores a sum. Steps with the same `index` share a register for their addresses. */
export function moveFragment(
  fragment: Fragment,
  lines: Lines,
  { parts: [index] }: Value,
  offset: number,
): void {
  const step = fragment.role === "sum" ? "store" : "load";
  trace().emitter.push({ kind: "fragment", step, fragment, index, offset, ...lines });
}

export function multiplyAdd(fragment: Fragment, left: Fragment, right: Fragment): void {
  trace().emitter.push({ kind: "fragment", step: "multiplyAdd", fragment, left, right });
}
