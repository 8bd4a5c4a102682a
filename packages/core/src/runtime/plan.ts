// A plan is a call with all its decisions made. It is plain data, and holds no array alive.
import type { Grid } from "../ir/nodes.js";
import type { Field } from "./binding.js";
import type { Code } from "./programs.js";

/** Slots number a call's allocations: one for each operand array, then its results, then scratch. */
export type Slot = number;

/** In place of a slot: the log of late errors. */
export const FAULT_LOG: Slot = -1;

/** An allocation that each run makes, of `length` elements in a buffer of `size` bytes. */
export interface Demand {
  readonly length: number;
  readonly size: number;
}

/** A field that differs between calls: an operand's offset plus `delta`, a scalar, or a serial. */
export interface Patch {
  readonly field: Field;
  readonly operand: number;
  readonly delta: number;
}

export interface Write {
  readonly slot: Slot;
  /** How many elements it overwrites unread, or -1 if that is unknown. */
  readonly replaces: number;
  /** What it is computed from, where that is not all that the launch reads. */
  readonly sources?: readonly Slot[];
}

export interface Step {
  /** For profiles: the kernel's name, and the operations whose work it does. */
  readonly name: string;
  readonly operations: readonly string[];
  readonly code: Code;
  readonly slots: readonly Slot[];
  readonly writes: readonly Write[];
  /** The scratch that starts to hold another temporary here. */
  readonly fresh: readonly Slot[];
  readonly argumentBytes: Uint8Array;
  readonly view: DataView;
  readonly patches: readonly Patch[];
  readonly groups: Grid;
}

export interface Plan {
  /** The results, and then the scratch. A run takes them all before it launches anything. */
  readonly demands: readonly Demand[];
  readonly resultCount: number;
  readonly steps: readonly Step[];
  /** How many of its first steps it is worth the backend's while to prepare a replay of. */
  readonly replayedSteps: number;
}
