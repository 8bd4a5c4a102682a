import { checkNotTracing } from "../api/arguments.js";
import type { GpuArray } from "../api/array.js";
import type { Body, Planned } from "../api/context.js";
import type { Device, DeviceInfo } from "../api/device.js";
import type { Backend } from "../backend/contract.js";
import { itemSize, type DType } from "../dtype/dtypes.js";
import { ArgumentError } from "../errors.js";
import { schedule } from "../graph/schedule.js";
import { checkSupported } from "../ir/machine.js";
import type { Target } from "../ir/nodes.js";
import type { Shape } from "../layout/shape.js";
import { contiguous, type Layout, type Order } from "../layout/strides.js";
import { assemble } from "../runtime/assembly.js";
import { Executor } from "../runtime/executor.js";
import { FaultLog } from "../runtime/faults.js";
import { internForm, type Form } from "../runtime/form.js";
import { checkStorable, withinLimits } from "../runtime/limits.js";
import { Allocation, Lease, Memory, type ArrayHandle } from "../runtime/memory.js";
import { Operands } from "../runtime/operands.js";
import { PlanCache, type PlannedCall } from "../runtime/plan-cache.js";
import { PlanBuilder, type PlanningHost } from "../runtime/planner.js";
import { Pool } from "../runtime/pool.js";
import { ProgramCache } from "../runtime/programs.js";
import { follow, recipeFor } from "../runtime/recipe.js";
import type { Recorder, RecordingHost } from "../runtime/recording.js";
import { Replays } from "../runtime/replays.js";
import { activeTracer, checkNotJitting } from "../runtime/tracer.js";
import { WrappedMemory } from "../runtime/wrapped.js";
import { DeviceArray, type ArrayHome } from "./array.js";

/** Joins one backend to the runtime's pool, caches and log. */
export class DeviceContext implements ArrayHome, PlanningHost, RecordingHost {
  readonly memory: Memory;
  readonly programs: ProgramCache;
  readonly faults: FaultLog;
  readonly executor: Executor;
  readonly wrapped: WrappedMemory;
  readonly recorders: Recorder[] = [];
  readonly #plans: PlanCache;
  readonly #replays: Replays;
  /** Those of the call under way, of which there is only ever one. */
  readonly #operands = new Operands();
  /** Set while an operation's body runs. */
  #planner: PlanBuilder | undefined;

  constructor(
    readonly device: Device,
    readonly info: DeviceInfo,
    readonly backend: Backend,
    readonly target: Target,
    memoryLimit: number,
  ) {
    this.faults = new FaultLog(backend);
    this.#replays = new Replays(backend);
    this.memory = new Memory(
      new Pool(backend, memoryLimit, () => this.#replays.clear()),
      (buffer) => {
        const shortfall = backend.shortfall?.(buffer);
        return shortfall && this.faults.doubtAbout(shortfall);
      },
    );
    this.wrapped = new WrappedMemory(this.memory);
    this.programs = new ProgramCache(backend, target, info.profile.longestUnroll);
    this.executor = new Executor(backend, this.memory, this.faults, this.#replays);
    this.#plans = new PlanCache(this.memory, info.profile.narrowIndexLimit);
  }

  allocate<D extends DType>(
    operation: string,
    shape: Shape,
    dtype: D,
    order?: Order,
  ): DeviceArray<D> {
    checkNotTracing(operation);
    checkSupported(operation, this.target, dtype);
    const form = internForm(dtype, shape, contiguous(shape, order).strides, true);
    const size = this.memory.pool.sizeFor(form.size * itemSize(dtype));
    const planned = new Allocation(form.size, undefined, size);
    const tracer = activeTracer();
    if (!tracer) checkStorable(operation, planned, form, this.info.limits);
    const lease = this.#planner
      ? new Lease(planned)
      : (tracer?.lease(this, operation, planned) ??
        this.memory.lease(this.memory.borrow(operation, form.size, size)));
    return new DeviceArray(this, lease, form, 0, true);
  }

  upload<D extends DType>(
    operation: string,
    bytes: Uint8Array,
    shape: Shape,
    dtype: D,
    order?: Order,
  ): GpuArray<D> {
    const upload = (): GpuArray<D> => this.#upload(operation, bytes, shape, dtype, order);
    const tracer = activeTracer();
    if (tracer) return tracer.constant(this, operation, upload);
    this.checkNotRecording(operation, "an upload");
    return upload();
  }

  table<D extends DType>(
    operation: string,
    bytes: Uint8Array,
    dtype: D,
    shape: Shape = [bytes.length / itemSize(dtype)],
  ): GpuArray<D> {
    return this.constant(operation, () => this.#upload(operation, bytes, shape, dtype));
  }

  /** An array that is never written. A jitted function or recording under way holds on to it. */
  constant<D extends DType>(operation: string, make: () => GpuArray<D>): GpuArray<D> {
    const tracer = activeTracer();
    if (tracer) return tracer.constant(this, operation, make);
    if (this.recorders.length === 0) return make();
    // Replays do not make it again, so no temporary may ever share its buffer.
    const array = this.memory.outside(operation, make);
    this.recorders[0].own(array);
    return this.view(operation, array, array);
  }

  /** Refuses work that neither a replay nor a jitted function could repeat. */
  checkNotRecording(operation: string, work = "it"): void {
    checkNotJitting(operation);
    if (this.recorders.length === 0) return;
    throw new ArgumentError(
      `${operation}: a replay cannot repeat ${work}. Move it out of the function given to record.`,
    );
  }

  view<D extends DType>(
    operation: string,
    base: GpuArray<D>,
    layout: Layout,
    isReadOnly = false,
  ): GpuArray<D> {
    let array = base as DeviceArray<D>;
    // Deferred work outlives the arrays that a jitted function has disposed of.
    if (!this.#planner?.isLowering) array.checkAlive(operation);
    if (!this.#planner) array = activeTracer()?.admit(operation, array) ?? array;
    const { lease, form } = array;
    const viewed = internForm(
      form.dtype,
      layout.shape,
      layout.strides,
      form.isWritable && !isReadOnly,
    );
    return new DeviceArray(this, lease, viewed, layout.offset, false);
  }

  run<Args extends readonly unknown[], R extends Planned>(
    operation: string,
    body: Body<Args, R>,
    args: Args,
  ): R {
    checkNotTracing(operation);
    // Inside another operation, the body adds to that one's plan.
    if (this.#planner) return this.#planner.call(body, args);
    const tracer = activeTracer();
    if (tracer) return tracer.run(this, operation, body, args);
    this.makeRoomForPrograms();
    const operands = this.#operands;
    try {
      const entry = this.#plans.find(operation, body, args, operands);
      const { plan, recipe } =
        entry.value ?? this.#plans.store(entry, this.#plan(operation, body, args, operands));
      const slots = this.executor.run(operation, plan, operands);
      return follow(recipe, operands, slots, this.makeOwner) as R;
    } finally {
      operands.clear();
    }
  }

  readonly makeOwner = (allocation: Allocation, form: Form, offset: number): DeviceArray =>
    new DeviceArray(this, this.memory.lease(allocation), form, offset, true);

  /** Call this before looking for a plan, since it may drop them all. */
  makeRoomForPrograms(): void {
    if (!this.programs.isFull) return;
    this.#replays.clear();
    this.#plans.clear();
    this.programs.clear();
  }

  /** Runs `fn` with all that it allocates and launches going to `planner`. */
  planning<T>(planner: PlanBuilder, fn: () => T): T {
    this.#planner = planner;
    try {
      return fn();
    } finally {
      this.#planner = undefined;
    }
  }

  read(operation: string, array: ArrayHandle): Promise<ArrayBuffer> {
    this.#checkNotPlanning(operation);
    array.checkAlive(operation);
    const { allocation, form, offset } = array;
    const size = itemSize(form.dtype);
    const bytes =
      form.size > 0
        ? this.backend.read(allocation.buffer, offset * size, form.size * size)
        : Promise.resolve(new ArrayBuffer(0));
    if (!allocation.taint) return bytes;
    return Promise.all([bytes, this.faults.check(allocation.taint)]).then(([checked]) => checked);
  }

  #upload<D extends DType>(
    operation: string,
    bytes: Uint8Array,
    shape: Shape,
    dtype: D,
    order?: Order,
  ): GpuArray<D> {
    this.#checkNotPlanning(operation);
    const array = this.allocate(operation, shape, dtype, order);
    try {
      if (bytes.length > 0) this.backend.write(array.allocation.buffer, bytes);
      return array;
    } catch (error) {
      array.dispose();
      throw error;
    }
  }

  #plan<Args extends readonly unknown[]>(
    operation: string,
    body: Body<Args, Planned>,
    args: Args,
    operands: Operands,
  ): PlannedCall {
    return withinLimits((maxGroupSize) => {
      const planner = new PlanBuilder(operation, this, maxGroupSize);
      const results: Allocation[] = [];
      return this.planning(planner, () => {
        const recipe = recipeFor(body(planner, ...args), operands, results);
        const live = [...results, ...operands.arrays.map(({ allocation }) => allocation)];
        // Most operations are one piece of work, which needs no graph.
        const [only, another] = planner.log;
        const dispatches =
          only && !another
            ? planner.lower(only)
            : schedule(
                planner,
                live.map((allocation) => ({ allocation })),
              );
        const plan = assemble(dispatches, { operands, results }, this.faults);
        this.programs.compile(
          operation,
          plan.steps.map(({ code }) => code),
        );
        return { plan, recipe };
      });
    });
  }

  #checkNotPlanning(operation: string): void {
    checkNotTracing(operation);
    if (this.#planner) throw new TypeError(`${operation}: a body cannot upload or read.`);
  }
}
