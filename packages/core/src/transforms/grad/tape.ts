// The steps of a traced function, in order, with the values that each one read and wrote.
import type { GpuArray } from "../../api/array.js";
import { DeviceArray } from "../../device/array.js";
import { copyOf } from "../../kernels/map.js";
import { withLayout } from "../../kernels/operands.js";
import { extent, mayOverlap } from "../../layout/overlap.js";
import { sameShape } from "../../layout/shape.js";
import { unspread } from "../../layout/strides.js";
import type { Allocation } from "../../runtime/memory.js";
import type { Call, Logged } from "../../runtime/planner.js";
import { leavesIn } from "../../runtime/signature.js";
import { parametersOf } from "../alias.js";
import { isArray } from "../structure.js";
import type { Home, Tracing } from "../tracing.js";
import type { Rule, Step } from "./step.js";

/** What an array held at some point. It moves to a copy just before that would be overwritten. */
export class Saved {
  value: DeviceArray;

  constructor(readonly array: DeviceArray) {
    this.value = array;
  }
}

export interface Entry extends Step {
  readonly before: readonly Saved[];
  readonly after: readonly Saved[];
  /** The innermost jitted function that it is part of. */
  readonly caller: string | undefined;
  /** Whether it only saves a value. */
  readonly isSaving: boolean;
}

/** How the log of an operation is cut into steps. */
export interface Rules {
  ofCall(operation: string, call: Call): Step | undefined;
  ofWork(logged: Logged): Step;
}

const arraysIn = (args: unknown): DeviceArray[] => [...new Set(leavesIn(args).filter(isArray))];

function isPartOf(part: DeviceArray, whole: DeviceArray): boolean {
  if (part.allocation !== whole.allocation) return false;
  const [[first, last], [lowest, highest]] = [part, whole].map(extent);
  return first >= lowest && last <= highest && sameShape(parametersOf(part), parametersOf(whole));
}

/** One tape serves nested calls of `grad`, to which an inner one's backward pass is more steps. */
export class Tape {
  readonly entries: Entry[] = [];
  /** Off where no rule will be asked for, so that writes there copy nothing. */
  saves = true;
  #parameters = 0;
  #caller: string | undefined;
  readonly #watched = new Map<Allocation, Saved[]>();

  constructor(
    private readonly tracing: Tracing,
    private readonly home: Home,
    private readonly rules: Rules,
  ) {}

  parameterFor(x: DeviceArray): DeviceArray {
    return this.tracing.alias(x, [...parametersOf(x), this.#parameters++]);
  }

  /** Runs a jitted function, whose name errors then give. */
  within<T>(caller: string, fn: () => T): T {
    const outer = this.#caller;
    this.#caller = caller;
    try {
      return fn();
    } finally {
      this.#caller = outer;
    }
  }

  /** Runs an operation. Each outermost call in it that has a rule is a step, as is each piece of work outside those. */
  record<T>(operation: () => T): T {
    const { planner } = this.home;
    const start = planner.log.length;
    const calls: Call[] = (planner.calls = []);
    let result: T;
    try {
      result = operation();
    } finally {
      planner.calls = undefined;
    }
    const ruled = new Map<number, [Step, stop: number]>();
    for (const call of calls.filter(({ start, stop }) => stop > start)) {
      const step = this.rules.ofCall(planner.operation, call);
      if (step) ruled.set(call.start - start, [step, call.stop - start]);
    }
    const log = planner.log.splice(start);
    for (let first = 0; first < log.length;) {
      const [step, stop] = ruled.get(first) ?? [this.rules.ofWork(log[first]), first + 1];
      const before = this.#save(arraysIn(step.args));
      for (const output of step.outputs) this.#protect(output as DeviceArray);
      for (; first < stop; first++) planner.log.push(log[first]);
      this.#add(step, before);
    }
    return result;
  }

  /** Runs `forward` on some arrays as one step, whose outputs it gives. */
  recordWhole(
    operation: string,
    args: DeviceArray[],
    forward: () => DeviceArray[],
    rule: Rule<GpuArray[]>,
  ): void {
    const [before, start, saves] = [this.#save(arraysIn(args)), this.entries.length, this.saves];
    let outputs: DeviceArray[] = [];
    this.saves = false;
    try {
      outputs = this.tracing.history.apart(forward);
    } finally {
      this.saves = saves;
      const inner = this.entries.splice(start);
      for (const entry of inner) if (entry.isSaving) this.entries.push(entry);
      const steps = inner.filter((entry) => !entry.isSaving);
      const reads = steps
        .filter(({ derivative }) => derivative !== "constant")
        .flatMap((step) => [...arraysIn(step.args), ...(step.unseen?.reads ?? [])]);
      const writes = steps.flatMap((step) => [
        ...arraysIn(step.outputs),
        ...(step.unseen?.writes ?? []),
      ]);
      const outside = (some: DeviceArray[], known: DeviceArray[]): DeviceArray[] =>
        some.filter((x) => !known.some((whole) => isPartOf(x, whole)));
      const unseen = { reads: outside(reads, args), writes: outside(writes, outputs) };
      this.#add({ operation, args, outputs, derivative: rule, unseen }, before);
    }
  }

  /** Whether a step from number `start` on has written to an array. */
  hasWritten(start: number, x: DeviceArray): boolean {
    return this.entries
      .slice(start)
      .some(({ outputs }) => arraysIn(outputs).some((output) => isPartOf(output, x)));
  }

  #add(step: Step, before: readonly Saved[], isSaving = false): void {
    const after = this.#save(step.outputs as DeviceArray[]);
    this.entries.push({ ...step, before, after, caller: this.#caller, isSaving });
  }

  #save(arrays: readonly DeviceArray[]): Saved[] {
    return arrays.map((array) => {
      const saved = new Saved(array);
      if (this.saves && !this.#watched.get(array.allocation)?.push(saved))
        this.#watched.set(array.allocation, [saved]);
      return saved;
    });
  }

  /** Copies what a write would spoil. Fusion drops the copies that no rule turns out to read. */
  #protect(output: DeviceArray): void {
    const watched = this.#watched.get(output.allocation) ?? [];
    const spoilt = new Set(watched.filter(({ array }) => mayOverlap(array, output)));
    if (spoilt.size === 0) return;
    this.#watched.set(
      output.allocation,
      watched.filter((saved) => !spoilt.has(saved)),
    );
    const copies = new Map<DeviceArray, DeviceArray>();
    for (const saved of spoilt) {
      saved.value = copies.get(saved.array) ?? this.#copy(saved.array);
      copies.set(saved.array, saved.value);
    }
  }

  #copy(array: DeviceArray): DeviceArray {
    const { context, planner } = this.home;
    return context.planning(planner, () => {
      const source = withLayout(planner, this.tracing.alias(array), unspread(array));
      const copy = copyOf(planner, source);
      this.#add(this.rules.ofWork(planner.log[planner.log.length - 1]), [new Saved(source)], true);
      return copy.broadcastTo(array.shape) as DeviceArray;
    });
  }
}
