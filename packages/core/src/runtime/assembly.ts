// From launches on arrays to a plan: numbers the allocations, and fills in the argument bytes.
import { Positions, ScalarArgument } from "../api/launch.js";
import { checkFits } from "../dtype/scalars.js";
import { derivedValue, writeField, type Field } from "./binding.js";
import type { FaultLog } from "./faults.js";
import { ArrayHandle, type Allocation } from "./memory.js";
import type { Operands } from "./operands.js";
import { FAULT_LOG, type Patch, type Plan, type Slot, type Step, type Write } from "./plan.js";
import type { Dispatch, Origin } from "./planner.js";
import type { Use } from "./programs.js";
import { shareScratch, type Scratch } from "./scratch.js";
import type { Leaf } from "./signature.js";

/** What a call's launches start from and leave behind. */
export interface Boundary {
  readonly operands: Operands;
  readonly results: readonly Allocation[];
  /** Allocations without a buffer that stand for those of operands. */
  readonly aliases?: ReadonlyMap<Allocation, Allocation>;
}

/** Scratch holds temporaries of many lengths, and to fill any one of them counts as filling it. */
const SCRATCH_LENGTH = Infinity;

/** A reduction's last launch looks up the late errors of what its first one read. */
function allocationsOf(dispatch: Dispatch): Allocation[] {
  const allocations = dispatch.arrays("all").map(({ allocation }) => allocation);
  for (const { sources } of dispatch.origins?.values() ?? []) allocations.push(...sources);
  return allocations;
}

class Assembler {
  readonly #results: ReadonlyMap<Allocation, number>;
  readonly #scratch: Scratch;

  constructor(
    private readonly dispatches: readonly Dispatch[],
    private readonly boundary: Boundary,
    private readonly faults: FaultLog,
  ) {
    this.#results = new Map(boundary.results.map((allocation, i) => [allocation, i]));
    const isTemporary = (own: Allocation): boolean =>
      own.isPlanned && !this.#results.has(own) && !boundary.aliases?.has(own);
    this.#scratch = shareScratch(dispatches.map((each) => allocationsOf(each).filter(isTemporary)));
  }

  plan(): Plan {
    const { results } = this.boundary;
    return {
      demands: [
        ...results.map(({ length, size }) => ({ length, size })),
        ...this.#scratch.sizes.map((size) => ({ length: SCRATCH_LENGTH, size })),
      ],
      resultCount: results.length,
      steps: this.dispatches.map((dispatch, i) => this.#step(dispatch, this.#scratch.firsts[i])),
      replayedSteps: 0,
    };
  }

  #slotOf(allocation: Allocation): Slot {
    const { operands, results, aliases } = this.boundary;
    const buffer = this.#scratch.bufferOf.get(allocation);
    const own = buffer === undefined ? this.#results.get(allocation) : results.length + buffer;
    if (own !== undefined) return operands.arrays.length + own;
    const slot = operands.slotOf(aliases?.get(allocation) ?? allocation);
    if (slot >= 0) return slot;
    throw new TypeError("A body used an array that it was not given.");
  }

  #slotOfLeaf(leaf: Leaf): Slot {
    return leaf instanceof ArrayHandle ? this.#slotOf(leaf.allocation) : FAULT_LOG;
  }

  #write(array: ArrayHandle, use: Use, origin: Origin | undefined): Write {
    const { allocation, form } = array;
    const count = origin?.replaces ?? (use === "replaces" ? form.size : -1);
    const fillsScratch = count === allocation.length && this.#scratch.bufferOf.has(allocation);
    return {
      slot: this.#slotOf(allocation),
      replaces: fillsScratch ? SCRATCH_LENGTH : count,
      sources: origin?.sources.map((source) => this.#slotOf(source)),
    };
  }

  #step(dispatch: Dispatch, fresh: readonly Allocation[]): Step {
    const { program, leaves, groups, operation, operations, origins } = dispatch;
    const writes: Write[] = [];
    for (const { leaf, use } of program.buffers) {
      const array = leaves[leaf];
      if (use !== "reads" && array instanceof ArrayHandle)
        writes.push(this.#write(array, use, origins?.get(array.allocation)));
    }
    const view = new DataView(new ArrayBuffer(program.argumentBytes));
    return {
      name: program.name,
      operations,
      code: program.code,
      slots: program.buffers.map(({ leaf }) => this.#slotOfLeaf(leaves[leaf])),
      writes,
      fresh: fresh.map((allocation) => this.#slotOf(allocation)),
      argumentBytes: new Uint8Array(view.buffer),
      view,
      patches: program.fields
        .map((field) => this.#fill(operation, view, field, leaves[field.leaf]))
        .filter((patch) => patch !== undefined),
      groups,
    };
  }

  /** Writes a field that is the same for every call, or gives the patch for one that is not. */
  #fill(operation: string, view: DataView, field: Field, leaf: Leaf): Patch | undefined {
    const { arrays, scalars } = this.boundary.operands;
    if (typeof leaf === "number") {
      writeField(view, field, leaf);
    } else if (leaf instanceof ScalarArgument) {
      checkFits(operation, derivedValue(field, leaf.value), field.dtype);
      const operand = scalars.indexOf(leaf);
      if (operand >= 0) return { field, operand, delta: 0 };
      writeField(view, field, leaf.value);
    } else if (leaf instanceof ArrayHandle || leaf instanceof Positions) {
      const { shape, strides } = leaf instanceof Positions ? leaf.layout : leaf.form;
      const { offset } = leaf instanceof Positions ? leaf.layout : leaf;
      if (field.is === "offset" && leaf instanceof ArrayHandle) {
        const operand = this.#slotOf(leaf.allocation);
        if (operand < arrays.length)
          return { field, operand, delta: offset - arrays[operand].offset };
      }
      const along = field.is === "length" ? shape : strides;
      writeField(view, field, "axis" in field ? along[field.axis] : offset);
    } else {
      if (field.is !== "operation") return { field, operand: FAULT_LOG, delta: 0 };
      writeField(view, field, this.faults.codeOf(operation, field.subject));
    }
    return undefined;
  }
}

export const assemble = (
  dispatches: readonly Dispatch[],
  boundary: Boundary,
  faults: FaultLog,
): Plan => new Assembler(dispatches, boundary, faults).plan();
