import { checkOptions } from "../../api/arguments.js";
import type { Context } from "../../api/context.js";
import type { Extent, GpuKernel, KernelLimits, LaunchOptions, Schedule } from "../../api/kernel.js";
import { ScalarArgument } from "../../api/launch.js";
import type { Backend, ProgramFacts } from "../../backend/contract.js";
import { ArgumentError, show, UnsupportedError } from "../../errors.js";
import { checkSupported } from "../../ir/machine.js";
import type { Grid } from "../../ir/nodes.js";
import { ceilToPowerOfTwo, ceilDiv, sameShape, sizeOf } from "../../layout/shape.js";
import { LimitError } from "../../runtime/limits.js";
import type { Memory } from "../../runtime/memory.js";
import { PlanBuilder, type Dispatch, type PlanningHost } from "../../runtime/planner.js";
import type { Program } from "../../runtime/programs.js";
import { activeTracer } from "../../runtime/tracer.js";
import type { Definition } from "./definition.js";
import { checkExtent } from "./extents.js";
import { planLaunch } from "./launch.js";
import { operandsOf } from "./params.js";

/** What a kernel needs of its device. */
export interface KernelHost extends Context, PlanningHost {
  readonly backend: Backend;
  readonly memory: Memory;
  planning<T>(planner: PlanBuilder, plan: () => T): T;
}

const OPTIONS = ["groups", "groupSize"] as const;

/** A profile's groups may be single threads that each do much, but a user's threads each do little. */
const SMALLEST_DEFAULT = 64;

/** A power of two of threads along `axes` axes. Neighbours along x should touch neighbours in memory. */
function spread(threads: number, axes: number): Grid {
  const x = axes === 1 ? threads : Math.min(threads, 32);
  const z = axes === 3 && threads >= 4 * x ? 2 : 1;
  return [x, threads / x / z, z];
}

const groupsFor = (size: Grid, groupSize: Grid): Grid => [
  ceilDiv(size[0], groupSize[0]),
  ceilDiv(size[1], groupSize[1]),
  ceilDiv(size[2], groupSize[2]),
];

export class CompiledKernel implements GpuKernel {
  readonly name: string;
  readonly groupSize: Grid;
  readonly source: string;
  readonly #context: KernelHost;
  readonly #definition: Definition;
  /** What `schedule` has picked, by the number of axes. */
  readonly #groupSizes: (Grid | undefined)[] = [];

  constructor(context: KernelHost, definition: Definition) {
    this.name = definition.name;
    this.#context = context;
    this.#definition = definition;
    for (const { dtype } of definition.paramList)
      checkSupported(this.name, context.programs.target, dtype);
    this.groupSize = this.#groupSizeFor(1);
    // Under `jit` it can wait, and compile side by side with the rest of the plan.
    this.source = this.#program(this.groupSize, { compiles: !activeTracer() }).code.source;
  }

  get limits(): KernelLimits {
    const { limits, features } = this.#context.info;
    const program = this.#program(this.groupSize);
    const facts = this.#inspect(program);
    return {
      maxGroupSize: Math.min(facts.maxGroupSize ?? Infinity, limits.maxGroupSize),
      groupSizeMultiple: facts.groupSizeMultiple ?? features.subgroupSize,
      sharedBytes: facts.sharedBytes ?? program.sharedBytes,
      registers: facts.registers,
      privateBytes: facts.privateBytes,
    };
  }

  binary(): Uint8Array | undefined {
    return this.#inspect(this.#program(this.groupSize)).binary?.();
  }

  schedule(extent: Extent): Schedule {
    const size = checkExtent(this.name, "the size to schedule", extent, 0);
    const usual = this.#groupSizeFor(typeof extent === "number" ? 1 : extent.length);
    const groupSize = this.#definition.kind === "rawKernel" ? this.#grown(usual, size) : usual;
    return { groups: groupsFor(size, groupSize), groupSize };
  }

  launch(args: unknown, options: LaunchOptions): void {
    const { name } = this;
    const definition = this.#definition;
    const given = checkOptions(name, options, OPTIONS);
    const groups = checkExtent(name, "groups", given.groups, 0);
    const groupSize = checkExtent(name, "groupSize", given.groupSize ?? this.groupSize, 1);
    if (definition.groupSize && !sameShape(groupSize, definition.groupSize)) {
      throw new ArgumentError(
        `${name}: the kernel is defined for a groupSize of ${show(definition.groupSize)}, not ` +
          `${show(given.groupSize)}. Leave the option out.`,
      );
    }
    const operands = operandsOf(name, definition.paramList, args);
    this.#context.run(name, planLaunch, [definition, operands, groups, groupSize]);
  }

  /** The definition's, or else the largest up to the profile's that the kernel can run with. */
  #groupSizeFor(axes: number): Grid {
    const known = this.#definition.groupSize ?? this.#groupSizes[axes];
    if (known) return known;
    let threads = Math.max(this.#context.info.profile.groupSize, SMALLEST_DEFAULT);
    while (threads > 1 && !this.#canRun(spread(threads, axes))) threads /= 2;
    return (this.#groupSizes[axes] = Object.freeze(spread(threads, axes)));
  }

  /** A raw kernel sees the device's own grid, so only larger groups can make it reach further. */
  #grown(usual: Grid, size: Grid): Grid {
    const { maxGrid } = this.#context.info.limits;
    const needed = groupsFor(size, maxGrid);
    if (size.includes(0) || needed.every((n, axis) => n <= usual[axis])) return usual;
    const grow = (axis: number): number => Math.max(1, ceilToPowerOfTwo(needed[axis]));
    const grown: Grid = [Math.max(usual[0], grow(0)), grow(1), grow(2)];
    if (!this.#definition.groupSize && this.#canRun(grown)) return grown;
    throw new UnsupportedError(
      `${this.name}: no launch has ${show(size)} threads, as this device's maxGrid is ` +
        `${show(maxGrid)}. Give each thread several elements, or write it with kernel.`,
    );
  }

  #canRun(groupSize: Grid): boolean {
    try {
      const { maxGroupSize = Infinity } = this.#inspect(this.#program(groupSize));
      return sizeOf(groupSize) <= maxGroupSize;
    } catch (error) {
      if (error instanceof LimitError && error.dependsOnGroupSize) return false;
      throw error;
    }
  }

  #inspect({ code }: Program): ProgramFacts {
    return this.#context.backend.inspect?.(code.handle) ?? {};
  }

  /** Plans a launch on separate arrays without memory. The cache may have dropped an earlier answer. */
  #program(groupSize: Grid, { compiles = true } = {}): Program {
    const context = this.#context;
    context.memory.checkOpen(this.name);
    const planner = new PlanBuilder(this.name, context);
    const operands = context.planning(planner, () =>
      this.#definition.paramList.map(({ dtype, access, rank = 1 }) =>
        access ? planner.allocate(Array<number>(rank).fill(0), dtype) : new ScalarArgument(0),
      ),
    );
    this.#definition.launch(planner, this.#definition.named(operands), [1, 1, 1], groupSize);
    const { program } = planner.log[0].work as Dispatch;
    if (compiles) context.programs.compile(this.name, [program.code]);
    return program;
  }
}
