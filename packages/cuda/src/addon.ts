// The addon's interface, as native/ implements it.
import type { CollectiveName, Kernel, NativeQueue, Stretch } from "@gpuarray/core/backend";
import { requireAddon, type CompileJob } from "@gpuarray/core/node";
import type { Gemm } from "./cublas.js";

export interface NativeCompiler {
  /** Such as "13.0". */
  version(): string;
  /** The compute capabilities that it can target, such as 90. */
  architectures(): Int32Array;
  /** Gives a cubin. */
  compile(source: string, options: readonly string[]): Uint8Array;
  startCompiling(source: string, options: readonly string[]): CompileJob<Uint8Array>;
}

export interface CudaQueue extends NativeQueue {
  load(cubin: Uint8Array, kernel: Kernel): number;
  openBlas(path: string): void;
  /** A program that is launched with the buffers and arguments of a `MatrixProduct`. */
  loadGemm(gemm: Gemm): number;

  /** Gives a graph of these launches, and runs none of them. */
  capture(commands: readonly Uint8Array[]): number;
  replay(graph: number): void;
  releaseGraph(graph: number): void;

  /** The whole allocation that a pointer lies in, which must be on this GPU. */
  findAllocation(pointer: bigint): { start: bigint; bytes: number };
  /** A buffer on memory that `free` leaves alone. */
  borrow(start: bigint, bytes: number): number;
  addressOf(buffer: number): bigint;
  handles(): { context: bigint; stream: bigint };
}

export interface NcclCall {
  readonly name: CollectiveName;
  readonly input: Stretch<number>;
  readonly output: Stretch<number>;
  readonly count: number;
  /** An `ncclDataType_t` and an `ncclRedOp_t`. */
  readonly dataType: number;
  readonly op: number;
  readonly root: number;
}

/** One communicator. No call waits for another rank. */
export interface NativeNccl {
  createId(): Uint8Array;
  join(id: Uint8Array, rank: number, size: number): void;
  /** A thread of NCCL's puts the collective on the stream, some time later. */
  start(call: NcclCall): void;
  /** Whether it has joined, or the collective is on the stream. Throws if the group has failed. */
  isReady(): boolean;
  /** Says that what was started has finished. Until then, leaving aborts it. */
  markIdle(): void;
  leave(): void;
  hasLeft(): boolean;
}

export interface Addon {
  describeDriver(
    driverPath: string,
    attributeIds: readonly number[],
  ): { version: number; devices: { name: string; bytes: number; attributes: number[] }[] };
  loadLibrary: (path: string) => void;
  Compiler: new (nvrtcPath: string) => NativeCompiler;
  Nccl: new (ncclPath: string, queue: CudaQueue) => NativeNccl;
  Queue: new (
    driverPath: string,
    ordinal: number,
    hasMemoryPools: boolean,
    cores: number,
  ) => CudaQueue;
}

export const loadAddon = (): Addon => requireAddon("cuda", import.meta.url) as Addon;
