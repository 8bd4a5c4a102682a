// Logs what the bodies of operations do, without touching the device.
import type { GpuArray } from "../api/array.js";
import type { Context, Planner, ProductOperands, Work, Body, Planned } from "../api/context.js";
import type { DeviceInfo } from "../api/device.js";
import type { Launch, RawArguments, RawTemplate, Template } from "../api/launch.js";
import { groupsWithin, type Profile } from "../api/profile.js";
import type { MatrixProduct } from "../backend/contract.js";
import type { DType } from "../dtype/dtypes.js";
import { show, UnsupportedError } from "../errors.js";
import type { Grid, Target } from "../ir/nodes.js";
import { ceilDiv, type Shape } from "../layout/shape.js";
import type { Order } from "../layout/strides.js";
import { checkStorable } from "./limits.js";
import { ArrayHandle, type Allocation } from "./memory.js";
import type { Program, ProgramCache } from "./programs.js";
import { signatureOf, type Leaf } from "./signature.js";

/** The parts of a device that planning needs. */
export interface PlanningHost extends Pick<Context, "allocate"> {
  readonly info: DeviceInfo;
  readonly programs: ProgramCache;
}

/** Where an allocation's new contents come from, and how many of its elements they replace. */
export interface Origin {
  readonly sources: readonly Allocation[];
  readonly replaces: number;
}

/** A launch whose kernel is traced, but has no buffers yet and may not be compiled. */
export class Dispatch {
  /** The operations that it does the work of, in order. */
  operations: readonly string[];
  /** For a fused kernel with several outputs, each of which may depend on only some inputs. */
  origins: ReadonlyMap<Allocation, Origin> | undefined;

  constructor(
    readonly operation: string,
    readonly program: Program,
    readonly leaves: readonly Leaf[],
    readonly groups: Grid,
  ) {
    this.operations = [operation];
  }

  /** An array for each of its buffers, or for those that it writes. */
  arrays(which: "all" | "written"): ArrayHandle[] {
    return this.program.buffers
      .filter(({ use }) => which === "all" || use !== "reads")
      .map(({ leaf }) => this.leaves[leaf])
      .filter((leaf) => leaf instanceof ArrayHandle);
  }
}

export interface Logged {
  readonly operation: string;
  readonly work: Work | Dispatch;
}

/** A call of a body, and the stretch of the log that it filled. */
export interface Call {
  readonly body: object;
  readonly args: readonly unknown[];
  readonly result: unknown;
  readonly start: number;
  readonly stop: number;
}

export class PlanBuilder implements Planner {
  readonly target: Target;
  readonly profile: Profile;
  readonly info: DeviceInfo;
  readonly log: Logged[] = [];
  /** Set by a tape that wants them, each after those that it made. */
  calls: Call[] | undefined;
  /** Set while deferred work becomes launches. */
  #lowered: Dispatch[] | undefined;

  constructor(
    public operation: string,
    private readonly host: PlanningHost,
    maxGroupSize = host.info.limits.maxGroupSize,
  ) {
    const { programs, info } = host;
    const isLimited = maxGroupSize < info.limits.maxGroupSize;
    const profile = isLimited
      ? { ...info.profile, ...groupsWithin(info.profile, maxGroupSize) }
      : info.profile;
    this.target = programs.target;
    this.info = isLimited ? { ...info, profile, limits: { ...info.limits, maxGroupSize } } : info;
    this.profile = profile;
  }

  get isLowering(): boolean {
    return this.#lowered !== undefined;
  }

  allocate<D extends DType>(shape: Shape, dtype: D, order?: Order): GpuArray<D> {
    return this.host.allocate(this.operation, shape, dtype, order);
  }

  recall<T>(key: unknown, find: () => T): T {
    return this.host.programs.recall(key, find);
  }

  defer(work: Work): void {
    if (this.#lowered) work.launch(this);
    else this.log.push({ operation: this.operation, work });
  }

  call<Args extends readonly unknown[], R extends Planned>(
    body: Body<Args, R>,
    args: Args,
    knownAs: object = body,
  ): R {
    const start = this.log.length;
    const result = body(this, ...args);
    this.calls?.push({ body: knownAs, args, result, start, stop: this.log.length });
    return result;
  }

  /** The launches that do some work, and any more that it defers. */
  lower({ operation, work }: Logged): Dispatch[] {
    if (work instanceof Dispatch) return [work];
    const lowered: Dispatch[] = (this.#lowered = []);
    this.operation = operation;
    try {
      work.launch(this);
      return lowered;
    } finally {
      this.#lowered = undefined;
    }
  }

  launch<Args, Spec>(template: Template<Args, Spec>, launch: Launch<Args, Spec>): void {
    const { groups, spec, groupSize = this.profile.groupSize } = launch;
    if (groups === 0) return;
    const [widest, tallest] = this.info.limits.maxGrid;
    const groupsY = Math.min(ceilDiv(groups, this.profile.gridWidth), tallest);
    const groupsX = ceilDiv(groups, groupsY);
    const args = { groups, gridWidth: groupsX, args: launch.args };
    const signature = signatureOf(args, groups * groupSize, this.profile.narrowIndexLimit);
    this.#checkStorable(signature.leaves);
    if (groupsX > widest) {
      throw new UnsupportedError(
        `${this.operation}: ${groups} groups of threads are over this device's maxGrid. ` +
          `Work on slices of the arrays.`,
      );
    }
    const program = this.host.programs.get(
      this.operation,
      template,
      { args, spec, groupSize },
      signature,
    );
    this.#dispatch(program, signature.leaves, [groupsX, groupsY, 1]);
  }

  launchRaw(template: RawTemplate, args: RawArguments, groups: Grid, groupShape: Grid): void {
    const { maxGrid } = this.info.limits;
    if (groups.some((count, axis) => count > maxGrid[axis])) {
      throw new UnsupportedError(
        `${this.operation}: ${show(groups)} groups are over this device's maxGrid, ` +
          `${show(maxGrid)}. Use larger groups, or give each thread several elements.`,
      );
    }
    const signature = signatureOf(args, 0, this.profile.narrowIndexLimit);
    this.#checkStorable(signature.leaves);
    const program = this.host.programs.getRaw(template, args, groupShape, signature);
    this.#dispatch(program, signature.leaves, groups);
  }

  accelerate(product: MatrixProduct, { a, b, c, alpha, beta }: ProductOperands): boolean {
    const leaves = [a, b, c, alpha, beta] as Leaf[];
    const program = this.host.programs.accelerated(product, beta.isZero);
    if (!program) return false;
    this.#checkStorable(leaves);
    this.#dispatch(program, leaves, [1, 1, 1]);
    return true;
  }

  #checkStorable(leaves: readonly Leaf[]): void {
    for (const leaf of leaves) {
      if (leaf instanceof ArrayHandle)
        checkStorable(this.operation, leaf.allocation, leaf.form, this.info.limits);
    }
  }

  #dispatch(program: Program, leaves: readonly Leaf[], groups: Grid): void {
    const work = new Dispatch(this.operation, program, leaves, groups);
    if (this.#lowered) this.#lowered.push(work);
    else this.log.push({ operation: this.operation, work });
  }
}
