import {
  UnsupportedError,
  type CompileError,
  type GpuArrayError,
  type OutOfMemoryError,
} from "@gpuarray/core";
import type {
  Backend,
  BackendDescription,
  Compilation,
  Grid,
  Kernel,
  QueuedLaunch,
  Replay,
} from "@gpuarray/core/backend";
import { Batch } from "./batch.js";
import { BindGroups } from "./bind-groups.js";
import { ARRAY_USAGE, Buffers, type Buffer } from "./buffers.js";
import type { Capabilities } from "./description.js";
import { BUFFER } from "./flags.js";
import { Compiler, type Program } from "./programs.js";
import { prepareReplay } from "./replay.js";
import { Stopwatch } from "./stopwatch.js";
import { Transfers } from "./transfers.js";
import { Watchdog } from "./watchdog.js";

/** Where a GPUDevice came from. */
export interface Provenance {
  /** A caller's device is never destroyed. */
  readonly isBorrowed: boolean;
  /** Whether `uncapturederror` fires within the call that is at fault, as it does in Dawn. */
  readonly raisesErrorsAtOnce: boolean;
}

const FIREFOX_POLL_MILLISECONDS = 100;

export class WebGpuBackend implements Backend<Buffer, Program> {
  readonly description: BackendDescription;
  readonly lost: Promise<GpuArrayError>;
  readonly isBorrowed: boolean;
  readonly #watchdog: Watchdog;
  readonly #buffers: Buffers;
  readonly #batch: Batch;
  readonly #transfers: Transfers;
  readonly #compiler: Compiler;
  readonly #bindGroups: BindGroups;
  #stopwatch: Stopwatch | undefined;
  #waits = 0;
  #poll: ReturnType<typeof setTimeout> | undefined;
  #isDisposed = false;

  constructor(
    readonly device: GPUDevice,
    { description, language }: Capabilities,
    { isBorrowed, raisesErrorsAtOnce }: Provenance,
  ) {
    const watchdog = (this.#watchdog = new Watchdog(device));
    this.description = description;
    this.lost = watchdog.lost;
    this.isBorrowed = isBorrowed;
    this.#buffers = new Buffers(device, watchdog, raisesErrorsAtOnce);
    this.#batch = new Batch(device, watchdog, this.#buffers);
    this.#transfers = new Transfers(watchdog, this.#buffers, this.#batch);
    this.#compiler = new Compiler(device, watchdog, language);
    this.#bindGroups = new BindGroups(device, watchdog, this.#batch.ring);
  }

  get isPrecompiling(): boolean {
    return this.#compiler.isPrecompiling;
  }

  allocate(size: number): Buffer {
    return this.#buffers.create(size, ARRAY_USAGE);
  }

  free(buffer: Buffer): void {
    // Destroying a buffer before its commands are submitted would void them all.
    this.#batch.submitIfUsing(buffer);
    this.#buffers.destroy(buffer);
  }

  shortfall(buffer: Buffer): Promise<OutOfMemoryError | undefined> | undefined {
    return buffer.verdict;
  }

  identify({ handle }: Buffer): GPUBuffer {
    return handle;
  }

  write(buffer: Buffer, bytes: Uint8Array): void {
    this.#transfers.write(buffer, bytes);
  }

  read(buffer: Buffer, byteOffset: number, byteLength: number): Promise<ArrayBuffer> {
    if (buffer.isForeign && !(buffer.handle.usage & BUFFER.COPY_SRC)) {
      throw new UnsupportedError(
        "A wrapped GPUBuffer without the usage COPY_SRC cannot be read. Read a copy() of the array.",
      );
    }
    return this.#wait(this.#transfers.read(buffer, byteOffset, byteLength));
  }

  print(kernel: Kernel): string {
    return this.#compiler.print(kernel);
  }

  compile(source: string, kernel: Kernel): Program {
    return this.#compiler.compile(source, kernel);
  }

  /** It counts as a wait, because destroying a device blocks until its compilations end. */
  precompileAsync(compilations: readonly Compilation[]): Promise<void> {
    return this.#wait(this.#compiler.precompile(compilations));
  }

  verdict(program: Program): Promise<CompileError | undefined> | undefined {
    return program.verdict;
  }

  /** WebGPU leaves pipelines to the garbage collector. */
  release(): void {}

  launch(program: Program, buffers: readonly Buffer[], args: Uint8Array, groups: Grid): void {
    this.#watchdog.throwIfFailed();
    const bindings = this.#bindGroups.get(program.layout, buffers);
    const timestamps = this.#stopwatch?.next([program, ...buffers]);
    this.#batch.dispatch(program, buffers, bindings, args, groups, timestamps);
  }

  prepare(launches: readonly QueuedLaunch<Buffer, Program>[]): Replay {
    const machinery = {
      device: this.device,
      watchdog: this.#watchdog,
      buffers: this.#buffers,
      batch: this.#batch,
      transfers: this.#transfers,
    };
    return prepareReplay(machinery, launches);
  }

  startTiming(): () => Promise<number[]> {
    if (!this.device.features.has("timestamp-query")) {
      const remedy = this.isBorrowed ? "Request it for the GPUDevice." : "This adapter lacks it.";
      throw new UnsupportedError(`profile: it needs WebGPU's feature "timestamp-query". ${remedy}`);
    }
    const stopwatch = new Stopwatch(this.device, this.#buffers, this.#batch, (buffer, length) =>
      this.read(buffer, 0, length),
    );
    this.#stopwatch = stopwatch;
    return () => {
      this.#stopwatch = undefined;
      return stopwatch.stop();
    };
  }

  flush(): void {
    this.#batch.submit();
  }

  synchronize(): Promise<void> {
    this.#batch.submit();
    return this.#wait(this.#watchdog.confirm(this.device.queue.onSubmittedWorkDone()));
  }

  dispose(): void {
    this.#batch.submit();
    this.#isDisposed = true;
    if (this.#waits === 0) this.#close();
  }

  /** The last wait on a disposed device is the one to close it. */
  async #wait<T>(result: Promise<T>): Promise<T> {
    if (this.#waits++ === 0) this.#pollIn(0);
    try {
      return await result;
    } finally {
      if (--this.#waits === 0) clearTimeout(this.#poll);
      if (this.#waits === 0 && this.#isDisposed) this.#close();
    }
  }

  /** Firefox looks for finished work only at a submit, and otherwise on a timer of its own. */
  #pollIn(milliseconds: number): void {
    if (milliseconds > FIREFOX_POLL_MILLISECONDS) return;
    this.#poll = setTimeout(() => {
      this.device.queue.submit([]);
      this.#pollIn(1 + 1.25 * milliseconds);
    }, milliseconds);
  }

  #close(): void {
    this.#watchdog.close();
    this.#buffers.destroyAll();
    if (!this.isBorrowed) this.device.destroy();
  }
}
