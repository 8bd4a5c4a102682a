import type { Membership, ReduceOp } from "../backend/collectives.js";
import type { DType } from "../dtype/dtypes.js";
import type { GpuArray, MaybeArray, OutOption } from "./array.js";
import type { Device } from "./device.js";
import type { Result } from "./inference.js";

/** `timeout` is five minutes by default, and `compareCalls` is true. */
export type CommunicatorOptions = Pick<Membership, "id" | "rank" | "size"> & Partial<Membership>;

export interface OpOption {
  /** How the ranks' elements combine; `"sum"` by default. The result keeps their dtype. */
  readonly op?: ReduceOp;
}

export interface RootOption {
  /** The rank that gives or gets the data; 0 by default. */
  readonly root?: number;
}

/**
 * One rank of a group of devices. Every rank must make the same calls in the same order, on arrays
 * of the same shape and dtype. A call queues its work and returns at once. If that work fails, reads
 * of its result reject, and the communicator is of no more use.
 */
export interface Communicator extends Disposable {
  readonly device: Device;
  /** From 0 to `size - 1`. */
  readonly rank: number;
  /** The number of ranks. */
  readonly size: number;

  /** Every rank's `x`, combined element by element. */
  allReduce<D extends DType, Out extends MaybeArray = undefined>(
    x: GpuArray<D>,
    options?: OpOption & OutOption<Out>,
  ): Result<D, Out>;
  /** As `allReduce`, for the root alone. The others get undefined, and their `out` is left as it is. */
  reduce<D extends DType, Out extends MaybeArray = undefined>(
    x: GpuArray<D>,
    options?: OpOption & RootOption & OutOption<Out>,
  ): Result<D, Out> | undefined;
  /** The root's `x`. On the other ranks, `x` gives only the shape and the dtype. */
  broadcast<D extends DType, Out extends MaybeArray = undefined>(
    x: GpuArray<D>,
    options?: RootOption & OutOption<Out>,
  ): Result<D, Out>;
  /** Every rank's `x`, stacked along a new first axis of length `size`. */
  allGather<D extends DType, Out extends MaybeArray = undefined>(
    x: GpuArray<D>,
    options?: OutOption<Out>,
  ): Result<D, Out>;
  /** `allReduce(x).slice(rank)`, for an `x` whose first axis has length `size`. */
  reduceScatter<D extends DType, Out extends MaybeArray = undefined>(
    x: GpuArray<D>,
    options?: OpOption & OutOption<Out>,
  ): Result<D, Out>;

  /** Leaves the group, once the collectives already queued are over. */
  dispose(): void;
}
