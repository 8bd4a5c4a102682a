import type { Backend } from "../backend/contract.js";
import { writeField } from "./binding.js";
import type { FaultLog, Taint } from "./faults.js";
import type { Form } from "./form.js";
import type { Allocation, ArrayHandle, Lease, Memory } from "./memory.js";
import {
  FAULT_LOG,
  type Demand,
  type Operands,
  type Plan,
  type Recipe,
  type Step,
} from "./plan.js";

/** Runs plans. This is the hot path of every operation. */
export class Executor {
  launches = 0;

  constructor(
    private readonly backend: Backend,
    private readonly memory: Memory,
    private readonly faults: FaultLog,
    private readonly makeOwner: (lease: Lease, form: Form, offset: number) => ArrayHandle,
  ) {}

  run(operation: string, plan: Plan, operands: Operands): unknown {
    const { memory } = this;
    const slots = operands.arrays.map((array) => array.allocation);
    try {
      this.#acquire(operation, plan.results, slots);
      for (const step of plan.steps) {
        this.#acquire(operation, step.acquires, slots);
        this.#launch(step, operands, slots);
        for (const slot of step.releases) memory.repay(slots[slot]);
      }
    } catch (error) {
      slots.slice(operands.arrays.length).forEach((allocation) => memory.repay(allocation));
      throw error;
    }
    return this.#build(plan.recipe, operands, slots);
  }

  #acquire(operation: string, demands: readonly Demand[], slots: Allocation[]): void {
    for (const { slot, length, size } of demands) {
      slots[slot] = this.memory.borrow(operation, length, size);
    }
  }

  #launch(step: Step, { arrays, scalars }: Operands, slots: readonly Allocation[]): void {
    const buffers: unknown[] = [];
    let isTainted = false;
    for (const slot of step.slots) {
      buffers.push(slot === FAULT_LOG ? this.faults.buffer : slots[slot].buffer);
      isTainted ||= slot === FAULT_LOG || slots[slot].taint !== undefined;
    }
    for (const { field, operand, delta } of step.patches) {
      if (field.is === "offset") writeField(step.view, field, arrays[operand].offset + delta);
      else if (field.is === "scalar") writeField(step.view, field, scalars[operand].value);
      else writeField(step.view, field, this.faults.nextSerial);
    }
    this.backend.launch(step.program, buffers, step.argumentBytes, step.groups);
    this.launches++;
    if (isTainted) this.#spreadTaint(step, slots);
  }

  #spreadTaint({ slots: used, writes }: Step, slots: readonly Allocation[]): void {
    let taint: Taint | undefined;
    for (const slot of used) {
      if (slot === FAULT_LOG) {
        taint = this.faults.union(taint, this.faults.issue());
      } else if (
        !writes.some((write) => write.slot === slot && write.replaces === slots[slot].length)
      ) {
        taint = this.faults.union(taint, slots[slot].taint);
      }
    }
    for (const { slot } of writes) slots[slot].taint = taint;
  }

  #build(recipe: Recipe, operands: Operands, slots: readonly Allocation[]): unknown {
    switch (recipe.kind) {
      case "nothing":
        return undefined;
      case "operand":
        return operands.arrays[recipe.index];
      case "new":
        return this.makeOwner(this.memory.lease(slots[recipe.slot]), recipe.form, recipe.offset);
      case "list":
        return recipe.items.map((item) => this.#build(item, operands, slots));
      case "record":
        return Object.fromEntries(
          recipe.entries.map(([key, item]) => [key, this.#build(item, operands, slots)]),
        );
    }
  }
}
