// A traced function for one kind of arguments: its plan, and what it needs beside them.
import type { DeviceArray } from "../device/array.js";
import type { DeviceContext } from "../device/context.js";
import { writtenBy } from "../graph/nodes.js";
import { schedule } from "../graph/schedule.js";
import { assemble } from "../runtime/assembly.js";
import { checkStorable } from "../runtime/limits.js";
import type { Allocation } from "../runtime/memory.js";
import { Operands } from "../runtime/operands.js";
import { FAULT_LOG, type Plan } from "../runtime/plan.js";
import type { Code } from "../runtime/programs.js";
import { Returns } from "./returns.js";
import { isArray } from "./structure.js";
import { copying, type Home, type Outcome, type Tracing } from "./tracing.js";

/** With fewer launches, a replay saves less than it costs to find. */
const FEWEST_TO_REPLAY = 3;

/** Copies, at the start of the log, the uploads that are written or returned. Gives the others' aliases. */
function placeConstants(
  { constants }: Tracing,
  { planner }: Home,
  results: readonly Allocation[],
): Map<Allocation, Allocation> {
  const changing = new Set([...results, ...planner.log.flatMap(writtenBy)]);
  const aliases = new Map<Allocation, Allocation>();
  for (const [allocation, constant] of constants) {
    if (!changing.has(allocation)) aliases.set(allocation, constant.allocation);
    else if (constant.size > 0)
      planner.log.unshift({ operation: "array", work: copying(constant, allocation) });
  }
  return aliases;
}

export class Program {
  isCompiled = false;
  readonly captured: readonly DeviceArray[];
  readonly #context: DeviceContext;
  readonly #epoch: number;
  readonly #constants: readonly DeviceArray[];
  readonly #returns: Returns;
  readonly #plan: Plan;
  /** A recording that has run it goes on using its constants. */
  #isRecorded = false;

  constructor(
    private readonly name: string,
    tracing: Tracing,
    home: Home,
    tokens: readonly unknown[],
    outcome: Outcome,
  ) {
    const { context, planner } = home;
    this.captured = [...tracing.captured];
    this.#context = context;
    this.#epoch = context.programs.epoch;
    this.#constants = [...tracing.constants.values()];
    const operands = this.operandsFor(tokens);
    this.#returns = new Returns(context, tracing.standIns, operands, outcome);

    const { results } = this.#returns;
    const aliases = placeConstants(tracing, home, results);
    for (const { allocation, form } of outcome.arrays)
      checkStorable(name, allocation, form, context.info.limits);
    const live = [...operands.arrays, ...outcome.arrays]
      .filter(({ form }) => form.size > 0)
      .map(({ allocation, form, offset }) => ({ allocation, layout: { ...form, offset } }));
    const dispatches = context.planning(planner, () => schedule(planner, live));
    for (const constant of this.#constants) operands.add(constant);
    const plan = assemble(dispatches, { operands, results, aliases }, context.faults);
    // A checked launch needs a new serial number each time.
    const checked = plan.steps.findIndex(({ slots }) => slots.includes(FAULT_LOG));
    const leading = checked < 0 ? plan.steps.length : checked;
    this.#plan = { ...plan, replayedSteps: leading >= FEWEST_TO_REPLAY ? leading : 0 };
  }

  /** Whether the device still has its kernels. */
  get isCurrent(): boolean {
    this.#context.memory.checkOpen(this.name);
    this.#context.makeRoomForPrograms();
    return this.#epoch === this.#context.programs.epoch;
  }

  get uploadedBytes(): number {
    return this.#constants.reduce((sum, { allocation }) => sum + allocation.size, 0);
  }

  /** The arrays of some arguments, and then the captured ones. */
  operandsFor(tokens: readonly unknown[]): Operands {
    const operands = new Operands();
    for (const array of [...tokens.filter(isArray), ...this.captured]) operands.add(array);
    return operands;
  }

  precompile(): Promise<void> {
    return this.#context.programs.precompile(this.#codes);
  }

  compile(): void {
    this.#context.programs.compile(this.name, this.#codes);
    this.isCompiled = true;
  }

  run(operands: Operands): unknown {
    const { executor, recorders } = this.#context;
    this.#isRecorded ||= recorders.length > 0;
    for (const constant of this.#constants) operands.add(constant);
    return this.#returns.build(operands, executor.run(this.name, this.#plan, operands));
  }

  /** It must not run afterwards. What a recording uses is left to the garbage collector. */
  release(): void {
    if (!this.#isRecorded) for (const constant of this.#constants) constant.dispose();
  }

  get #codes(): Code[] {
    return this.#plan.steps.map(({ code }) => code);
  }
}
