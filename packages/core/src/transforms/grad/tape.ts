// The steps of a traced function, in order, with the values that each one read and wrote.
import type { GpuArray } from "../../api/array.js";
import { DeviceArray } from "../../device/array.js";
import { copyOf } from "../../kernels/map.js";
import { withLayout } from "../../kernels/operands.js";
import { extent } from "../../layout/overlap.js";
import { unspread } from "../../layout/strides.js";
import type { Allocation } from "../../runtime/memory.js";
import type { Call, Logged } from "../../runtime/planner.js";
import { leavesIn } from "../../runtime/signature.js";
import { parametersOf } from "../alias.js";
import { isArray } from "../structure.js";
import type { Home, Tracing } from "../tracing.js";
import { Regions } from "./regions.js";
import type { Rule, Step } from "./step.js";

/** What an array held at some point. It moves to a copy just before that would be overwritten. */
export class Saved {
  value: DeviceArray;

  constructor(readonly array: DeviceArray) {
    this.value = array;
  }

  get isOverwritten(): boolean {
    return this.value !== this.array;
  }
}

export interface Entry extends Step {
  readonly before: readonly Saved[];
  readonly after: readonly Saved[];
  /** The innermost jitted function that it is part of. */
  readonly caller: string | undefined;
  /** Whether it only saves a value. */
  readonly isSaving: boolean;
  readonly unseen?: Unseen;
}

/** What else a function with its own rule touched, which that rule knows nothing of. */
interface Unseen {
  readonly reads: readonly DeviceArray[];
  readonly writes: readonly DeviceArray[];
  /** Those of the reads that were there before it ran. */
  readonly captured: readonly Saved[];
  /** Its results that are views of what was there before, and the copies that stand in for them. */
  readonly shared: readonly Saved[];
}

/** What such a function returned, and the outputs that stand for those arrays. */
type Outcome = readonly [returned: DeviceArray[], outputs: DeviceArray[]];

/** How the log of an operation is cut into steps. */
export interface Rules {
  ofCall(operation: string, call: Call): Step | undefined;
  ofWork(logged: Logged): Step;
}

const arraysIn = (args: unknown): DeviceArray[] => [...new Set(leavesIn(args).filter(isArray))];

/** Whether an array is a view that was taken of another. */
function isPartOf(part: DeviceArray, whole: DeviceArray): boolean {
  if (part.allocation !== whole.allocation) return false;
  const [[first, last], [lowest, highest]] = [part, whole].map(extent);
  const isDerived = parametersOf(whole).every((number, i) => parametersOf(part)[i] === number);
  return first >= lowest && last <= highest && isDerived;
}

/** One tape serves nested calls of `grad`, to which an inner one's backward pass is more steps. */
export class Tape {
  readonly entries: Entry[] = [];
  /** Off where no rule will be asked for, so that writes there copy nothing. */
  saves = true;
  #parameters = 0;
  #caller: string | undefined;
  readonly #watched = new Regions<Allocation, Saved>();

  constructor(
    private readonly tracing: Tracing,
    private readonly home: Home,
    private readonly rules: Rules,
  ) {}

  /** A view that is told apart from the same memory reached in another way. */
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

  /** Runs `forward` on some arrays as one step. */
  recordWhole(
    operation: string,
    args: DeviceArray[],
    forward: () => Outcome,
    rule: Rule<GpuArray[]>,
  ): void {
    const [before, start, saves] = [this.#save(arraysIn(args)), this.entries.length, this.saves];
    let [returned, outputs]: Outcome = [[], []];
    this.saves = false;
    try {
      [returned, outputs] = this.tracing.history.apart(forward);
    } finally {
      this.saves = saves;
      const inner = this.entries.splice(start);
      for (const entry of inner) if (entry.isSaving) this.entries.push(entry);
      const steps = inner.filter((entry) => !entry.isSaving);
      const unseen = this.#unseenIn(steps, args, [returned, outputs]);
      this.#add({ operation, args, outputs, derivative: rule, unseen }, before);
    }
  }

  /** Whether a step from number `start` on has written to an array. */
  hasWritten(start: number, x: DeviceArray): boolean {
    return this.entries
      .slice(start)
      .some(({ outputs }) => arraysIn(outputs).some((output) => isPartOf(output, x)));
  }

  #unseenIn(steps: readonly Entry[], args: DeviceArray[], [returned, outputs]: Outcome): Unseen {
    const outside = (some: DeviceArray[], known: DeviceArray[]): DeviceArray[] =>
      some.filter((x) => !known.some((whole) => isPartOf(x, whole)));
    const reads = outside(
      steps
        .filter(({ derivative }) => derivative !== "constant")
        .flatMap((step) => [...arraysIn(step.args), ...(step.unseen?.reads ?? [])]),
      args,
    );
    const writes = steps.flatMap((step) => [
      ...arraysIn(step.outputs),
      ...(step.unseen?.writes ?? []),
    ]);
    const written = new Set(writes.map(({ allocation }) => allocation));
    const isOld = ({ allocation }: DeviceArray): boolean => !written.has(allocation);
    return {
      reads,
      writes: outside(writes, outputs),
      captured: this.#save(reads.filter(isOld)),
      shared: this.#save(returned.flatMap((y, i) => (isOld(y) ? [y, outputs[i]] : []))),
    };
  }

  #add(step: Step & Pick<Entry, "unseen">, before: readonly Saved[], isSaving = false): void {
    const after = this.#save(step.outputs as DeviceArray[]);
    this.entries.push({ ...step, before, after, caller: this.#caller, isSaving });
  }

  #save(arrays: readonly DeviceArray[]): Saved[] {
    return arrays.map((array) => {
      const saved = new Saved(array);
      if (this.saves) this.#watched.add(array.allocation, array, saved);
      return saved;
    });
  }

  /** Copies what a write would spoil. Fusion drops the copies that no rule turns out to read. */
  #protect(output: DeviceArray): void {
    const copies = new Map<DeviceArray, DeviceArray>();
    for (const saved of this.#watched.remove(output.allocation, output)) {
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
