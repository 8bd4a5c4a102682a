// What the body of a `kernel` is written with. This is the part of the API most likely to grow.
import type { DType } from "../dtype/dtypes.js";
import type { Scalar } from "../dtype/scalars.js";
import type { GpuArrayError } from "../errors.js";
import type { Exit, LoopRange } from "../ir/control.js";
import type { Value, ValueLike } from "../ir/value.js";
import type { KernelParams } from "./kernel.js";

type Index = Value | number;

/** One index for each axis. A single axis needs no list. */
export type Coordinates<Rank extends number = number> = number extends Rank
  ? Index | readonly Index[]
  : Rank extends 0 | 1 | 2 | 3
    ? [
        readonly [],
        Index | readonly [Index],
        readonly [Index, Index],
        readonly [Index, Index, Index],
      ][Rank]
    : readonly Index[];

/** An array inside a kernel. Indices start at 0, and negative ones are out of range. */
export interface KernelInput<D extends DType = DType, At = Coordinates> {
  readonly dtype: D;
  readonly shape: readonly Value[];
  readonly size: Value;
  get(at: At): Value<D>;
}

/**
 * An array that a kernel may change. The atomic methods give the element as it was before. They take
 * integers of 32 or 64 bits, and `atomicAdd`, `atomicMin`, `atomicMax` and `atomicExchange` floats too.
 */
export interface KernelArray<D extends DType = DType, At = Coordinates> extends KernelInput<D, At> {
  /** Converts `value` as `assign` does. */
  set(at: At, value: ValueLike): void;
  atomicAdd(at: At, value: ValueLike): Value<D>;
  atomicMin(at: At, value: ValueLike): Value<D>;
  atomicMax(at: At, value: ValueLike): Value<D>;
  atomicAnd(at: At, value: ValueLike): Value<D>;
  atomicOr(at: At, value: ValueLike): Value<D>;
  atomicXor(at: At, value: ValueLike): Value<D>;
  atomicExchange(at: At, value: ValueLike): Value<D>;
  /** Stores `value` if, and only if, the element is `expected`. */
  atomicCompareExchange(at: At, expected: ValueLike, value: ValueLike): Value<D>;
}

type RankOf<A> = A extends { readonly rank: infer Rank extends number } ? Rank : 1;

/** What a body sees for each parameter. */
export type TracedArguments<P extends KernelParams> = {
  readonly [K in keyof P]: P[K][] extends (infer D extends DType)[]
    ? Value<D>
    : P[K] extends { readonly dtype: infer D extends DType }
      ? P[K] extends { readonly access: "readwrite" }
        ? KernelArray<D, Coordinates<RankOf<P[K]>>>
        : KernelInput<D, Coordinates<RankOf<P[K]>>>
      : Value<P[K] & DType>;
};

/** A value that one thread can change, and so carry out of a branch or a loop. */
export interface KernelVariable<D extends DType = DType> {
  /** What it holds now. Later calls of `set` do not change the value returned. */
  get(): Value<D>;
  set(value: ValueLike): void;
}

/** Where a thread is, along one axis or in the launch as a whole, where x counts fastest. */
export interface ThreadPlace {
  /** The thread's index in its group. */
  readonly thread: Value;
  readonly groupSize: number;
  /** The group's index in the launch. */
  readonly group: Value;
  readonly groups: Value;
  /** The thread's index in the launch. */
  readonly globalThread: Value;
  readonly globalThreads: Value;
}

/** A value, or a tuple of them that is combined as one. */
export type Combined = Value | readonly Value[];

/** The same number of values, of any dtypes. */
type Like<T extends Combined> = T extends readonly unknown[]
  ? { readonly [K in keyof T]: Value }
  : Value;

type Given<T extends Combined> = T extends readonly unknown[] ? readonly ValueLike[] : ValueLike;

export interface Scanned<T> {
  /** The combination of the earlier threads' values, without and with this thread's own. */
  readonly exclusive: T;
  readonly inclusive: T;
  readonly total: T;
}

/** What a kernel's body asks where its thread is, and builds its control flow with. */
export interface KernelBuilder extends ThreadPlace {
  readonly x: ThreadPlace;
  readonly y: ThreadPlace;
  readonly z: ThreadPlace;

  /** A scalar as a value of a given dtype. */
  constant<D extends DType>(value: Scalar, dtype: D): Value<D>;
  /** A variable of this thread, which starts as `initial`. */
  variable<D extends DType>(initial: Value<D>): KernelVariable<D>;
  variable<D extends DType>(initial: ValueLike, dtype: D): KernelVariable<D>;
  /** `a · b + c`, in one step and with one rounding on devices that can. */
  mulAdd(a: ValueLike, b: ValueLike, c: ValueLike): Value;

  /** Runs `body` if `condition` is true or not zero, else `otherwise`. */
  when(condition: ValueLike, body: () => void, otherwise?: () => void): void;
  /** Runs `body` for each integer in a range, or below a count, until it calls `exit`. */
  loop(range: LoopRange | Value | number, body: (i: Value, exit: Exit) => void): void;
  /** Runs `body` again and again until it calls `exit`. */
  repeat(body: (exit: Exit) => void): void;
  /**
   * Reports a late error, and goes on. Reads of what the launch wrote reject with what `error` makes of
   * the integer `detail`. If several threads fail, one of them is heard. The kernel must be checked.
   */
  fail(error: (detail: number) => GpuArrayError, detail?: Index): void;

  /** An array that the threads of a group share. It starts out with unknown contents. */
  shared<D extends DType>(dtype: D, length: number): KernelArray<D, Coordinates<1>>;
  shared<D extends DType, const S extends readonly number[]>(
    dtype: D,
    shape: S,
  ): KernelArray<D, Coordinates<S["length"]>>;
  /** Waits for the whole group, whose stores each of its threads then sees. */
  barrier(): void;
  /** Gives every thread the combination of all their values. `combine` must associate and commute. */
  groupReduce<const T extends Combined>(value: T, combine: (a: Like<T>, b: Like<T>) => Given<T>): T;
  /** Combines values in the order of `thread`. `combine` must associate, and need not commute. */
  groupScan<const T extends Combined>(
    value: T,
    combine: (earlier: Like<T>, later: Like<T>) => Given<T>,
    identity: Given<T>,
  ): Scanned<T>;
  /** Whether `condition` holds in any thread. Barriers may depend on this, so a loop with them can exit. */
  groupAny(condition: ValueLike): Value<"bool">;
}
