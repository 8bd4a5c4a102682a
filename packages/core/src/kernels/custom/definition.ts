// What `kernel` and `rawKernel` have in common.
import type { Planner } from "../../api/context.js";
import type { GpuKernel, KernelDefinition, KernelParams } from "../../api/kernel.js";
import { ArgumentError, show } from "../../errors.js";
import type { Grid } from "../../ir/nodes.js";
import { CompiledKernel, type KernelHost } from "./compiled.js";
import { checkExtent } from "./extents.js";
import {
  checkOperand,
  checkParams,
  type ArrayRules,
  type KernelOperand,
  type Param,
} from "./params.js";

/** Arguments by the names of their parameters, which printed source then shows. */
export type NamedOperands = Readonly<Record<string, KernelOperand>>;

export abstract class Definition implements KernelDefinition {
  abstract readonly kind: KernelDefinition["kind"];
  readonly name: string;
  readonly params: KernelParams;
  readonly paramList: readonly Param[];
  /** The only one that it may be launched with, if it says. */
  readonly groupSize: Grid | undefined;
  readonly #compiled = new WeakMap<KernelHost, GpuKernel>();

  constructor(
    operation: string,
    { name, params, groupSize }: { name?: unknown; params?: unknown; groupSize?: unknown },
    rules: ArrayRules,
  ) {
    if (typeof name !== "string" || name === "") {
      throw new ArgumentError(
        `${operation}: name must be a string to show in errors and profiles, not ${show(name)}.`,
      );
    }
    this.name = name;
    this.paramList = checkParams(name, params, rules);
    this.params = params as KernelParams;
    this.groupSize =
      groupSize === undefined
        ? undefined
        : Object.freeze(checkExtent(name, "groupSize", groupSize, 1));
  }

  compiledFor(host: KernelHost): GpuKernel {
    const kernel = this.#compiled.get(host) ?? new CompiledKernel(host, this);
    this.#compiled.set(host, kernel);
    return kernel;
  }

  /** Adds the kernel's own launch to a plan, with arguments that it can take as they are. */
  abstract launch(planner: Planner, args: NamedOperands, groups: Grid, groupSize: Grid): void;

  /** Throws if the kernel cannot take this argument. */
  check(param: Param, operand: KernelOperand): void {
    checkOperand(this.name, param, operand);
  }

  /** As `launch`, with any copies that the arguments need before and after it. */
  stage(planner: Planner, operands: readonly KernelOperand[], groups: Grid, groupSize: Grid): void {
    this.launch(planner, this.named(operands), groups, groupSize);
  }

  named(operands: readonly KernelOperand[]): NamedOperands {
    return Object.fromEntries(this.paramList.map(({ name }, i) => [name, operands[i]]));
  }
}
