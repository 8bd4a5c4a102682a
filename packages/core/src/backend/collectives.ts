// What a backend supplies to join devices of several processes. Core deals with views and dtypes.
import type { GpuArrayError } from "../errors.js";

/** One device's place in a group. */
export interface Membership {
  /** From `createCommunicatorId`, called once for the whole group. */
  readonly id: string;
  /** From 0 to `size - 1`. */
  readonly rank: number;
  readonly size: number;
  /** The most milliseconds to wait for the other ranks, to join or in any one collective. */
  readonly timeout: number;
  /** Whether the ranks compare their calls before each collective. All must choose alike. */
  readonly compareCalls: boolean;
}

/** The collectives that a backend provides. */
export type CollectiveName = "allReduce" | "reduce" | "broadcast" | "allGather" | "reduceScatter";

/** How the ranks' elements combine. */
export type ReduceOp = "sum" | "prod" | "min" | "max";

/** The dtypes that travel. Integers wrap around, and floats never meet `min` or `max`. */
export type WireDType =
  "int8" | "uint8" | "int32" | "uint32" | "int64" | "uint64" | "float32" | "float64";

/** Adjacent elements in a buffer. */
export interface Stretch<Buffer = unknown> {
  readonly buffer: Buffer;
  readonly byteOffset: number;
  readonly byteLength: number;
}

/** One rank's part in one collective. */
export interface Collective<Buffer = unknown> {
  readonly name: CollectiveName;
  /** The call as the user made it, in words that are the same on every rank that agrees. */
  readonly call: string;
  readonly dtype: WireDType;
  /** The elements in one rank's share, which may be 0. */
  readonly count: number;
  /** For the collectives that reduce, and for those that have a root. */
  readonly op?: ReduceOp;
  readonly root?: number;
  /** They are one stretch, or do not overlap. A rank that needs only one gives it as both. */
  readonly input: Stretch<Buffer>;
  readonly output: Stretch<Buffer>;
}

/** A device's link to the other ranks. */
export interface Channel<Buffer = unknown> {
  /**
   * Queues a collective, in order with the backend's other work, and resolves with its failure if
   * it has one. That comes within the timeout, and fails every later collective too.
   */
  queue(collective: Collective<Buffer>): Promise<GpuArrayError | undefined>;
  /** Collectives already queued must still finish. */
  close(): void;
}

/** What a backend offers if its devices can form groups. */
export interface Collectives<Buffer = unknown> {
  createId(): string;
  /** Resolves once every rank has joined. Disposing the backend closes the channel. */
  join(membership: Membership): Promise<Channel<Buffer>>;
}
