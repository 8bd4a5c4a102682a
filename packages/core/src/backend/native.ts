// The part of a backend that is the same for every native driver: errors, transfers and waits.
import { DeviceError, GpuArrayError, OutOfMemoryError } from "../errors.js";
import type { Grid } from "../ir/nodes.js";
import { Backlog } from "./backlog.js";
import { Completions, type Fences } from "./completions.js";
import { LARGEST_PIECE, StagingPool, type Piece } from "./staging.js";

/** A driver's in-order queue, as an addon exposes it. Numbers stand for its handles. */
export interface NativeQueue extends Fences {
  allocate(bytes: number): number;
  free(buffer: number): void;
  /** Page-locked host memory: the only kind that a driver copies without blocking. */
  allocateStaging(bytes: number): number;
  freeStaging(staging: number): void;
  /** Copies `bytes` into `staging` now, and queues their copy to the buffer. */
  upload(buffer: number, byteOffset: number, staging: number, bytes: Uint8Array): void;
  download(staging: number, buffer: number, byteOffset: number, byteLength: number): void;
  /** Copies the start of `staging`, once its download is done. */
  collect(staging: number, into: Uint8Array): void;
  close(): void;
}

/** What an addon's errors say of themselves, in their `code`. */
export type NativeErrorCode = "unavailable" | "memory" | "compile" | "lost" | "driver";

export const codeOf = (error: unknown): NativeErrorCode | undefined =>
  (error as { code?: NativeErrorCode }).code;

/** Something that the queue can launch. */
export interface NativeProgram {
  launch(buffers: readonly number[], args: Uint8Array, groups: Grid): void;
  release(): void;
}

/** Implements all of `Backend` but its description, printing and compiling, over a native queue. */
export class NativeBackend<Queue extends NativeQueue> {
  readonly lost: Promise<GpuArrayError>;
  readonly #completions: Completions;
  readonly #backlog: Backlog;
  readonly #stagings: StagingPool;
  #failure: GpuArrayError | undefined;
  #announceLoss: (error: GpuArrayError) => void = () => undefined;
  #isFreeingSurplus = false;
  #isDisposed = false;

  constructor(protected readonly queue: Queue) {
    this.lost = new Promise((resolve) => (this.#announceLoss = resolve));
    this.#completions = new Completions(queue);
    this.#backlog = new Backlog(this.#completions, (error) => this.#fail(this.#translate(error)));
    this.#stagings = new StagingPool(
      (bytes) => queue.allocateStaging(bytes),
      (staging) => queue.freeStaging(staging),
    );
  }

  allocate(bytes: number): number {
    try {
      return this.queue.allocate(bytes);
    } catch (error) {
      if (codeOf(error) !== "memory" || !this.#backlog.isHolding()) throw this.#translate(error);
    }
    // The frees that would make room may be among the tasks held back.
    while (this.#backlog.isHolding());
    return this.allocate(bytes);
  }

  free(buffer: number): void {
    this.#backlog.add(() => this.queue.free(buffer));
  }

  write(buffer: number, bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; start += LARGEST_PIECE) {
      // Pieces that the device is done with serve again.
      this.#completions.poll();
      const part = this.#lasting(bytes.subarray(start, start + LARGEST_PIECE));
      this.#submit(() => {
        const piece = this.#stagings.take(part.length);
        this.queue.upload(buffer, start, piece.staging, part);
        this.#completions.after(() => this.#giveBack(piece), { keepsAlive: false });
      });
    }
  }

  async read(buffer: number, byteOffset: number, byteLength: number): Promise<ArrayBuffer> {
    const result = new Uint8Array(byteLength);
    const parts: Promise<void>[] = [];
    for (let start = 0; start < byteLength; start += LARGEST_PIECE) {
      const part = result.subarray(start, start + LARGEST_PIECE);
      const download = (): (() => void) => {
        const piece = this.#stagings.take(part.length);
        this.queue.download(piece.staging, buffer, byteOffset + start, part.length);
        return () => {
          this.queue.collect(piece.staging, part);
          this.#giveBack(piece);
        };
      };
      if (start > 0) this.#completions.poll();
      parts.push(this.#wait(download));
    }
    await Promise.all(parts);
    return result.buffer;
  }

  launch(program: NativeProgram, buffers: readonly number[], args: Uint8Array, groups: Grid): void {
    const bytes = this.#lasting(args);
    this.#submit(() => program.launch(buffers, bytes, groups));
  }

  release(program: NativeProgram): void {
    this.#backlog.addWhenIdle(() => program.release());
  }

  synchronize(): Promise<void> {
    return this.#wait(() => undefined);
  }

  dispose(): void {
    this.#isDisposed = true;
    const close = (): void => this.queue.close();
    this.#backlog.add(() => this.#completions.after(close, { keepsAlive: false }));
  }

  /** Makes a driver call that may wait for the device, now or else as soon as the device is idle. */
  protected whenIdle(call: () => void): void {
    this.checked(() => this.#backlog.addSoon(call));
  }

  /** Runs a native call, and turns what it throws into one of gpuarray's errors. */
  protected checked<T>(call: () => T): T {
    if (this.#failure) throw this.#failure;
    try {
      return call();
    } catch (error) {
      throw this.#translate(error);
    }
  }

  /** The caller's bytes, or a copy if the task that takes them will be held back. */
  #lasting(bytes: Uint8Array): Uint8Array {
    return this.#backlog.isHolding() ? new Uint8Array(bytes) : bytes;
  }

  #submit(task: () => void): void {
    this.checked(() => this.#backlog.add(task));
  }

  /** Runs `start` in its turn, and what that returns once the device has caught up. */
  #wait(start: () => (() => void) | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#submit(() => {
        try {
          const finish = this.checked(start);
          const settle = (failure?: unknown): void =>
            failure ? reject(this.#translate(failure)) : resolve(finish?.());
          this.#completions.after(settle, { keepsAlive: true });
        } catch (error) {
          reject(this.#translate(error));
        }
      });
    });
  }

  #giveBack(piece: Piece): void {
    this.#stagings.giveBack(piece);
    if (!this.#stagings.hasSurplus || this.#isFreeingSurplus || this.#isDisposed) return;
    this.#isFreeingSurplus = true;
    this.#backlog.addWhenIdle(() => {
      this.#stagings.freeSurplus();
      this.#isFreeingSurplus = false;
    });
  }

  #translate(cause: unknown): GpuArrayError {
    if (cause instanceof GpuArrayError) return cause;
    const { message } = cause as Error;
    if (codeOf(cause) === "memory") return new OutOfMemoryError(message, { cause });
    const error = new DeviceError(message, { cause });
    if (codeOf(cause) === "lost") this.#fail(error);
    return error;
  }

  #fail(error: GpuArrayError): void {
    this.#announceLoss((this.#failure ??= error));
  }
}
