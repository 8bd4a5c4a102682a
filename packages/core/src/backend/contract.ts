import type { DType } from "../dtype/dtypes.js";
import type { CompileError, GpuArrayError, OutOfMemoryError } from "../errors.js";
import type { Grid, Kernel, Target } from "../ir/nodes.js";
import type { Collectives } from "./collectives.js";
import type { ProfileOption } from "./profile.js";

/** A device as `listDevices` shows it. */
export interface DeviceSummary {
  /** The backend's name, such as `"cuda"`. */
  readonly backend: string;
  readonly name: string;
  /** `"cpu"` also for a GPU API whose driver runs on the CPU. */
  readonly kind: "gpu" | "cpu";
}

/** The most that a device allows. */
export interface DeviceLimits {
  /** The largest array. */
  readonly maxBufferBytes: number;
  /** The most arrays with distinct memory that one kernel can take. */
  readonly maxBuffers: number;
  readonly maxArgumentBytes: number;
  readonly maxGroupSize: number;
  readonly maxSharedBytes: number;
  /** The most groups, and the most threads in a group, along each axis. */
  readonly maxGrid: Grid;
  readonly maxGroupShape: Grid;
}

/** All that core knows of a device. */
export interface BackendDescription extends DeviceSummary {
  readonly target: Target;
  readonly limits: DeviceLimits;
  /** Whether float32 arithmetic may treat subnormal numbers as zero. */
  readonly flushesSubnormals: boolean;
  /** The vendor library that serves matrix products, if one is in use. */
  readonly vendorBlas?: string;
  /** Which of a raw kernel's sources `print` takes, such as `"wgsl"`. */
  readonly dialect?: string;
  /** Its default profile, if not the one for its `kind`. Changes hold whenever that base is used. */
  readonly profile?: ProfileOption;
}

/** The element strides of a batch of matrices. */
export type MatrixStrides = readonly [batch: number, row: number, column: number];

/** c = alpha · a · b + beta · c, for each of a batch. No size is 0, and beta 0 must not read c. */
export interface MatrixProduct {
  readonly dtype: DType;
  readonly batch: number;
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly a: MatrixStrides;
  readonly b: MatrixStrides;
  readonly c: MatrixStrides;
  /** Set if float32 factors may be rounded to TF32. A backend is free to ignore it. */
  readonly precision?: "tf32";
}

/**
 * Where the argument bytes of a `MatrixProduct` launch hold its offsets, in elements, as int64, and
 * its factors, as complex128. Its buffers are those of a, b and c, which need not be distinct.
 */
export const PRODUCT_ARGUMENTS = { a: 0, b: 8, c: 16, alpha: 24, beta: 40, bytes: 56 } as const;

/** A kernel and its text. */
export interface Compilation {
  readonly source: string;
  readonly kernel: Kernel;
}

/** What a driver tells of a compiled program. */
export interface ProgramFacts {
  /** The most threads in a group that its registers allow. */
  readonly maxGroupSize?: number;
  /** Groups whose size is a multiple of this waste no threads. */
  readonly groupSizeMultiple?: number;
  readonly sharedBytes?: number;
  /** For each thread: its registers, and its memory outside them. */
  readonly registers?: number;
  readonly privateBytes?: number;
  /** The compiled code, in the driver's format. */
  readonly binary?: () => Uint8Array;
}

/** Memory that someone else allocated, and will free. */
export interface ForeignBuffer<Buffer = unknown> {
  /** The driver's whole allocation, whose start is aligned for any vector. */
  readonly buffer: Buffer;
  /** The part of it that the caller offers. */
  readonly byteOffset?: number;
  readonly byteLength: number;
  /** How many bytes from the buffer's start a kernel may load; by default, to that part's end. */
  readonly capacity?: number;
  /** Equal for two buffers just when they are one allocation. */
  readonly identity: unknown;
  /** Called once, when core has no more use for `buffer`. Work queued on it must still finish. */
  release(): void;
}

/** The arguments of `Backend.launch`. Core runs no `Replay` after changing or freeing any of them. */
export interface QueuedLaunch<Buffer = unknown, Program = unknown> {
  readonly program: Program;
  readonly buffers: readonly Buffer[];
  readonly argumentBytes: Uint8Array;
  readonly groups: Grid;
}

/** Launches that a backend has prepared to repeat. */
export interface Replay {
  /** Queues the launches, in order. */
  run(): void;
  /** Runs already queued must still finish. */
  release(): void;
}

/**
 * All that core needs from a platform: it prints kernels and moves bytes, and knows no operation.
 *
 * Work runs on one queue in the order of the calls. No method waits for the device, and none keeps
 * the host bytes or lists that it is given. A failure throws a `GpuArrayError` at the call, or
 * rejects every later read that it could have affected.
 */
export interface Backend<Buffer = unknown, Program = unknown> {
  readonly description: BackendDescription;
  /** Resolves if the device fails for good. */
  readonly lost: Promise<GpuArrayError>;

  /** Memory with unknown contents. `bytes` is a positive multiple of 256. */
  allocate(bytes: number): Buffer;
  /** Work already queued on the buffer must still finish. */
  free(buffer: Buffer): void;
  /** Fills the start of a buffer. Up to three bytes after the data may change too. */
  write(buffer: Buffer, bytes: Uint8Array): void;
  /** The bytes as they are once the work queued so far is done. */
  read(buffer: Buffer, byteOffset: number, byteLength: number): Promise<ArrayBuffer>;

  /** The kernel in the backend's language. Core compiles each distinct text once. */
  print(kernel: Kernel): string;
  compile(source: string, kernel: Kernel): Program;
  /** Work already queued with the program must still finish. */
  release(program: Program): void;
  /** `buffers` follows the order of `Kernel.buffers`. No axis of `groups` is 0. */
  launch(
    program: Program,
    buffers: readonly Buffer[],
    argumentBytes: Uint8Array,
    groups: Grid,
  ): void;

  /**
   * Works on several kernels side by side, so that `compile` is then quick for each. It throws for
   * no bad source: `compile` still does.
   */
  precompile?(compilations: readonly Compilation[]): void;
  /**
   * `precompile`, with the event loop left free. It never rejects, and any method may be called
   * before it resolves, `compile` of the same source and `dispose` included.
   */
  precompileAsync?(compilations: readonly Compilation[]): Promise<void>;
  /** A vendor library's program for a product, or undefined to leave it to core's own kernel. */
  accelerate?(product: MatrixProduct): Program | undefined;
  /** The `ForeignBuffer.identity` of a buffer from `allocate`, if that is not the buffer itself. */
  identify?(buffer: Buffer): unknown;
  /** What the driver made of a program. Without this, the device's limits stand for its own. */
  inspect?(program: Program): ProgramFacts;
  /**
   * For a compiler that may leave a program unable to run in its kernel's groups: the most threads
   * in a group that it can run. Core then plans with smaller groups. It must not wait for the device.
   */
  largestGroup?(program: Program): number | undefined;
  /**
   * For a compiler that reports late: the verdict on a raw kernel's program, or undefined if it is
   * known to be good. Launching a bad program must do nothing, and harm no other work.
   */
  verdict?(program: Program): Promise<CompileError | undefined> | undefined;
  /**
   * For a driver that reports late: whether it had no room for a buffer from `allocate`, as one
   * promise for each buffer, or undefined if it is known to have had. Work on such a buffer must do
   * nothing, and harm no other work.
   */
  shortfall?(buffer: Buffer): Promise<OutOfMemoryError | undefined> | undefined;
  /** A faster way to repeat these launches, or undefined to have core issue them one by one. */
  prepare?(launches: readonly QueuedLaunch<Buffer, Program>[]): Replay | undefined;
  /**
   * Starts timing each `launch` on the device. The function returned stops that, and gives their
   * milliseconds in order. Throws `UnsupportedError` if this device has no clock.
   */
  startTiming?(): () => Promise<number[]>;
  /** How many programs it has compiled, if `compile` can find some in a cache of its own. */
  readonly compilations?: number;
  readonly collectives?: Collectives;

  /** Starts queued work without waiting for it. */
  flush(): void;
  synchronize(): Promise<void>;
  /** Gives everything back, buffers and programs included, once pending reads have settled. */
  dispose(): void;
}
