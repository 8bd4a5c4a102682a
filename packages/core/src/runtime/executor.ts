import type { Backend, QueuedLaunch } from "../backend/contract.js";
import { writeField } from "./binding.js";
import type { FaultLog, Taint } from "./faults.js";
import type { Allocation, ArrayHandle, Memory } from "./memory.js";
import type { Operands } from "./operands.js";
import { FAULT_LOG, type Plan, type Slot, type Step } from "./plan.js";
import type { Code } from "./programs.js";
import type { Replays } from "./replays.js";

/** A step as one call launched it. */
export interface Launched extends QueuedLaunch {
  readonly operation: string;
  readonly step: Step;
  readonly slots: readonly Allocation[];
}

/** A recording or a profile that is under way. */
export interface Listener {
  /** An operation is about to run on these arrays. */
  noteOperands?(arrays: readonly ArrayHandle[]): void;
  noteLaunch(launch: Launched): void;
}

/** A step whose argument bytes are patched for a run, in a form that later runs leave alone. */
const queued = ({ code, argumentBytes, groups }: Step, buffers: unknown[]): QueuedLaunch => ({
  program: code.handle,
  buffers,
  argumentBytes: argumentBytes.slice(),
  groups,
});

/** Runs plans. This is the hot path of every operation. */
export class Executor {
  launches = 0;
  readonly listeners = new Set<Listener>();

  constructor(
    private readonly backend: Backend,
    private readonly memory: Memory,
    private readonly faults: FaultLog,
    private readonly replays: Replays,
  ) {}

  /** Gives the allocation in each slot. The caller must lease those of the results. */
  run(operation: string, plan: Plan, operands: Operands): Allocation[] {
    const { memory } = this;
    const { arrays } = operands;
    // Lists are made at their final size, because growing one costs as much as the rest of a step.
    const slots = new Array<Allocation>(arrays.length + plan.demands.length);
    let filled = 0;
    let kept = arrays.length;
    for (; filled < arrays.length; filled++) slots[filled] = arrays[filled].allocation;
    if (this.listeners.size > 0) {
      for (const listener of this.listeners) listener.noteOperands?.(arrays);
    }
    try {
      for (const { length, size } of plan.demands) {
        slots[filled] = memory.borrow(operation, length, size);
        filled++;
      }
      const { steps, replayedSteps } = plan;
      const isReplayed = replayedSteps > 0 && this.#replay(plan, operands, slots);
      for (let i = isReplayed ? replayedSteps : 0; i < steps.length; i++)
        this.#launch(operation, steps[i], operands, slots);
      kept += plan.resultCount;
      return slots;
    } finally {
      // In this order, the pool gives the next run the same buffers.
      while (filled > kept) memory.repay(slots[--filled]);
    }
  }

  /** Launches again what a listener was told of. */
  relaunch(launch: Launched): void {
    const { step, argumentBytes } = launch;
    for (const { field } of step.patches) {
      if (field.is !== "serial") continue;
      writeField(new DataView(argumentBytes.buffer), field, this.faults.nextSerial);
    }
    this.backend.launch(launch.program, launch.buffers, argumentBytes, launch.groups);
    this.launches++;
    this.spreadTaint(step, launch.slots);
    for (const listener of this.listeners) listener.noteLaunch(launch);
  }

  /** Hands a launch's own late errors, and those of what it read, on to what it wrote. */
  spreadTaint({ slots: used, writes, fresh, code }: Step, slots: readonly Allocation[]): void {
    const { faults } = this;
    for (const slot of fresh) slots[slot].taint = slots[slot].doubt;
    const broughtBy = (slot: Slot): Taint | undefined => {
      if (slot === FAULT_LOG) return faults.issue();
      const { length, doubt, taint } = slots[slot];
      const isReplaced = writes.some((write) => write.slot === slot && write.replaces === length);
      return isReplaced ? doubt : taint;
    };
    const unionOf = (taints: (Taint | undefined)[]): Taint | undefined =>
      taints.reduce((a, b) => faults.union(a, b));
    const whole = unionOf([this.#doubtAbout(code), ...used.map(broughtBy)]);
    const taints = writes.map(({ slot, sources }) =>
      sources ? unionOf([broughtBy(slot), ...sources.map((own) => slots[own].taint)]) : whole,
    );
    writes.forEach(({ slot }, i) => (slots[slot].taint = taints[i]));
  }

  /** That the driver may yet refuse a raw kernel. */
  #doubtAbout({ verdict }: Code): Taint | undefined {
    return verdict && this.faults.doubtAbout(verdict);
  }

  /** Runs the plan's first steps in one call of the backend, if it can. */
  #replay(plan: Plan, operands: Operands, slots: readonly Allocation[]): boolean {
    // Wrapped memory has no size, and can go without the pool's knowing.
    const isPlain = ({ taint, size }: Allocation): boolean =>
      size > 0 && !this.faults.unlessClean(taint);
    if (this.listeners.size > 0 || !slots.every(isPlain)) return false;
    if (plan.steps.some(({ code }) => this.#doubtAbout(code))) return false;
    const key = slots.map(({ buffer }) => buffer);
    for (const { offset } of operands.arrays) key.push(offset);
    const replay = this.replays.find(plan, key, () =>
      plan.steps
        .slice(0, plan.replayedSteps)
        .map((step) => queued(step, this.#bind(step, operands, slots))),
    );
    if (!replay) return false;
    replay.run();
    this.launches += plan.replayedSteps;
    return true;
  }

  /** Patches a step's argument bytes, and gives its buffers. */
  #bind(step: Step, { arrays, scalars }: Operands, slots: readonly Allocation[]): unknown[] {
    for (const { field, operand, delta } of step.patches) {
      if (field.is === "offset") writeField(step.view, field, arrays[operand].offset + delta);
      else if (field.is === "scalar") writeField(step.view, field, scalars[operand].value);
      else writeField(step.view, field, this.faults.nextSerial);
    }
    const buffers = new Array<unknown>(step.slots.length);
    for (let i = 0; i < buffers.length; i++) {
      const slot = step.slots[i];
      buffers[i] = slot === FAULT_LOG ? this.faults.buffer : slots[slot].buffer;
    }
    return buffers;
  }

  #launch(operation: string, step: Step, operands: Operands, slots: readonly Allocation[]): void {
    let isTainted = this.#doubtAbout(step.code) !== undefined;
    for (const slot of step.slots)
      isTainted ||= slot === FAULT_LOG || slots[slot].taint !== undefined;
    const buffers = this.#bind(step, operands, slots);
    this.backend.launch(step.code.handle, buffers, step.argumentBytes, step.groups);
    this.launches++;
    if (isTainted) this.spreadTaint(step, slots);
    if (this.listeners.size === 0) return;
    const launch = { ...queued(step, buffers), operation, step, slots };
    for (const listener of this.listeners) listener.noteLaunch(launch);
  }
}
