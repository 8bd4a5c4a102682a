// Runs a function once on stand-ins, and collects what its operations ask for.
import { isThenable } from "../api/arguments.js";
import type { GpuArray } from "../api/array.js";
import type { Body, Context, Planned } from "../api/context.js";
import { DeviceArray } from "../device/array.js";
import type { DeviceContext } from "../device/context.js";
import { ArgumentError } from "../errors.js";
import { MapWork, passThrough, type Compute } from "../kernels/map.js";
import { internForm } from "../runtime/form.js";
import { Allocation, Lease, type ArrayHandle } from "../runtime/memory.js";
import { PlanBuilder } from "../runtime/planner.js";
import { leavesIn, mapLeaves } from "../runtime/signature.js";
import { activeTracer, withTracer, type Tracer } from "../runtime/tracer.js";
import { Alias, parametersOf } from "./alias.js";
import { CallHistory } from "./calls.js";
import type { Tape } from "./grad/tape.js";
import { areSame, isArray, mapArrays, tokenize, tokenizeArguments } from "./structure.js";

const ESCAPED =
  "belongs to a call of a jitted function, where it has no elements yet. Return it from the " +
  "function, and use what the call returns.";

/** The device that a function runs on, and the log of its work. */
export interface Home {
  readonly context: DeviceContext;
  readonly planner: PlanBuilder;
}

/** What a function returned, and the arrays in it. */
export interface Outcome {
  readonly value: unknown;
  readonly arrays: ReadonlySet<DeviceArray>;
}

/** Whether disposing of an array frees its memory, and so ends its views too. */
export const isSoleOwner = (array: DeviceArray): boolean =>
  array.isOwner && (array.lease.heirs?.size ?? 1) === 1;

/** Work that copies one whole allocation to another. */
export function copying({ context, dtype, allocation }: DeviceArray, to: Allocation): MapWork {
  const form = internForm(dtype, [to.length], [1], true);
  const [source, target] = [allocation, to].map(
    (own) => new DeviceArray(context, new Lease(own), form, 0, false),
  );
  return new MapWork(passThrough as Compute<unknown>, [source], [target], undefined);
}

export const activeTracing = activeTracer as () => Tracing | undefined;

export class Tracing implements Tracer {
  /** Set once the function has touched a device. */
  home: Home | undefined;
  tape: Tape | undefined;
  readonly history = new CallHistory();
  /** For each array from outside. */
  readonly standIns = new Map<DeviceArray, DeviceArray>();
  /** Those that the function reached other than through its arguments. */
  readonly captured = new Set<DeviceArray>();
  /** For each upload: the allocation that the function sees, and the array that holds the elements. */
  readonly constants = new Map<Allocation, DeviceArray>();
  /** The lease that stands in for each real one. */
  readonly #leaseFor = new Map<Lease, Lease>();
  readonly #leases = new Set<Lease>();
  readonly #lastChecks: (() => void)[] = [];

  constructor(
    private readonly name: string,
    private readonly maxGroupSize: number | undefined,
  ) {}

  call(fn: (...args: unknown[]) => unknown, args: readonly unknown[]): Outcome {
    const { name } = this;
    const given = args.map((arg) => mapArrays(arg, (array) => this.#standIn(name, array)));
    const returned = withTracer(this, () => this.callUnchanging(fn, given));
    for (const check of this.#lastChecks) check();
    tokenize(name, "return", returned, []);
    const arrays = new Set<DeviceArray>();
    const value = mapArrays(returned, (array) => {
      const own = this.admit(name, array);
      arrays.add(own);
      return own;
    });
    return { value, arrays };
  }

  /** Calls a function that must be synchronous, and leave the lists and objects among its arguments alone. */
  callUnchanging(fn: (...args: unknown[]) => unknown, given: readonly unknown[]): unknown {
    const { name } = this;
    const before = tokenizeArguments(name, given);
    const returned = fn(...given);
    if (isThenable(returned)) {
      // What it goes on to do with dead arrays would only hide this error.
      returned.then(undefined, () => undefined);
      throw new ArgumentError(
        `${name}: a jitted function must be synchronous. Return the arrays, and await their reads outside.`,
      );
    }
    if (!areSame(before, tokenizeArguments(name, given))) {
      throw new ArgumentError(
        `${name}: a jitted function changed a list or object among its arguments, which later calls ` +
          `could not repeat. Return the new arrays, or write into the old ones with assign or out.`,
      );
    }
    return returned;
  }

  checkAtEnd(check: () => void): void {
    this.#lastChecks.push(check);
  }

  admit<A extends ArrayHandle>(operation: string, given: A): A {
    const array = given as ArrayHandle as DeviceArray;
    const own = this.#leases.has(array.lease) ? array : this.#capture(operation, array);
    own.checkAlive(operation);
    return own as ArrayHandle as A;
  }

  dispose(array: ArrayHandle): void {
    this.#capture("dispose", array as DeviceArray).dispose();
  }

  lease(context: Context, operation: string, allocation: Allocation): Lease {
    const { memory } = this.#bind(context, operation).context;
    memory.checkOpen(operation);
    const lease = memory.adopt(new Lease(allocation));
    this.#leases.add(lease);
    return lease;
  }

  constant<A extends GpuArray>(context: Context, operation: string, upload: () => A): A {
    const { memory } = this.#bind(context, operation).context;
    const real = withTracer(undefined, () =>
      memory.outside(operation, upload),
    ) as GpuArray as DeviceArray;
    const own = this.#owner(
      operation,
      real,
      new Allocation(real.size, undefined, real.allocation.size),
    );
    this.constants.set(own.allocation, real);
    return own as GpuArray as A;
  }

  run<Args extends readonly unknown[], R extends Planned>(
    home: Context,
    operation: string,
    body: Body<Args, R>,
    args: Args,
  ): R {
    const { planner } = this.#bind(home, operation);
    const arrays = leavesIn(args).filter(isArray);
    for (const array of arrays) this.admit(operation, array);
    planner.operation = operation;
    const plan = (): R => this.#plan(operation, planner, body, args);
    const result = this.tape ? this.tape.record(plan) : plan();
    const operands = new Set<unknown>(arrays);
    return mapLeaves(result, (leaf) =>
      operands.has(leaf) ? leaf : this.#owner(operation, leaf as DeviceArray),
    ) as R;
  }

  /** A view that lives until the trace ends, even if its array is disposed of or is a body's own. */
  alias(array: DeviceArray, parameters = parametersOf(array)): DeviceArray {
    const { context, allocation, form, offset } = array;
    const lease = new Alias(allocation, parameters);
    this.#leases.add(lease);
    return new DeviceArray(context, lease, form, offset, false);
  }

  /** Kills every array that the function has seen, so that one that escaped says why. */
  end(): void {
    for (const lease of this.#leases) {
      lease.ending = ESCAPED;
      this.home?.context.memory.free(lease);
    }
  }

  #plan<Args extends readonly unknown[], R extends Planned>(
    operation: string,
    planner: PlanBuilder,
    body: Body<Args, R>,
    args: Args,
  ): R {
    const call = this.history.find(operation, body, args);
    const earlier = this.history.earlierResult(call);
    if (earlier) return mapLeaves(earlier, (leaf) => this.#copy(planner, leaf as DeviceArray)) as R;

    const start = planner.log.length;
    try {
      const result = (this.home as Home).context.planning(planner, () => planner.call(body, args));
      this.history.note(call, args, result, planner.log.slice(start));
      return result;
    } catch (error) {
      planner.log.length = start;
      throw error;
    }
  }

  #bind(given: Context, operation: string): Home {
    const context = given as DeviceContext;
    if (!this.home) context.makeRoomForPrograms();
    this.home ??= { context, planner: new PlanBuilder(operation, context, this.maxGroupSize) };
    if (this.home.context === context) return this.home;
    throw new ArgumentError(
      `${operation}: the arrays are on different devices, but one call of a jitted function runs on one. ` +
        `Move one with await x.to(device).`,
    );
  }

  #capture(operation: string, array: DeviceArray): DeviceArray {
    const own = this.#standIn(operation, array);
    this.captured.add(array);
    return own;
  }

  #standIn(operation: string, array: DeviceArray): DeviceArray {
    array.checkAlive(operation);
    const { context } = this.#bind(array.context, operation);
    const lease = this.#leaseFor.get(array.lease) ?? new Lease(array.allocation);
    const own =
      this.standIns.get(array) ??
      new DeviceArray(context, lease, array.form, array.offset, isSoleOwner(array));
    this.#leaseFor.set(array.lease, lease);
    this.#leases.add(lease);
    this.standIns.set(array, own);
    return own;
  }

  /** A new array of the program, which scopes treat as any other. */
  #owner(operation: string, like: DeviceArray, allocation = like.allocation): DeviceArray {
    const { context, form, offset } = like;
    return new DeviceArray(context, this.lease(context, operation, allocation), form, offset, true);
  }

  /** Either may be written later, so a repeated result is a copy. Fusion does away with it if it can. */
  #copy(planner: PlanBuilder, original: DeviceArray): DeviceArray {
    const { context, form, offset, allocation } = original;
    const { length, size } = allocation;
    const copy = new DeviceArray(
      context,
      new Lease(new Allocation(length, undefined, size)),
      form,
      offset,
      true,
    );
    if (length > 0) planner.defer(copying(original, copy.allocation));
    this.history.noteCopy(copy.allocation, allocation);
    return copy;
  }
}
