// The part of a backend that is the same for every native driver: errors, transfers and waits.
import { DeviceError, OutOfMemoryError, type GpuArrayError } from "../errors.js";
import { Completions, type Fences } from "./completions.js";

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
  release(program: number): void;
  close(): void;
}

/** What an addon's errors say of themselves, in their `code`. */
export type NativeErrorCode = "unavailable" | "memory" | "compile" | "lost" | "driver";

export const codeOf = (error: unknown): NativeErrorCode | undefined =>
  (error as { code?: NativeErrorCode }).code;

/** Large transfers go in pieces, so that the device copies one while the host fills the next. */
const LARGEST_PIECE = 4 << 20;
const SMALLEST_PIECE = 4 << 10;
const MOST_IDLE_BYTES = 128 << 20;

interface Piece {
  readonly staging: number;
  readonly capacity: number;
}

/** Implements the methods of `Backend` that move bytes and wait, over a native queue. */
export class NativeBackend<Queue extends NativeQueue> {
  readonly lost: Promise<GpuArrayError>;
  readonly #completions: Completions;
  readonly #idle = new Map<number, Piece[]>();
  #idleBytes = 0;
  #announceLoss: (error: GpuArrayError) => void = () => undefined;

  constructor(protected readonly queue: Queue) {
    this.lost = new Promise((resolve) => (this.#announceLoss = resolve));
    this.#completions = new Completions({
      placeFence: () => this.checked(() => queue.placeFence()),
      hasPassed: (fence) => this.checked(() => queue.hasPassed(fence)),
      releaseFence: (fence) => queue.releaseFence(fence),
    });
  }

  allocate(bytes: number): number {
    return this.checked(() => this.queue.allocate(bytes));
  }

  free(buffer: number): void {
    this.queue.free(buffer);
  }

  write(buffer: number, bytes: Uint8Array): void {
    for (let start = 0; start < bytes.length; start += LARGEST_PIECE) {
      const part = bytes.subarray(start, start + LARGEST_PIECE);
      this.#completions.poll();
      const piece = this.#take(part.length);
      this.checked(() => this.queue.upload(buffer, start, piece.staging, part));
      this.afterQueuedWork(() => this.#giveBack(piece));
    }
  }

  async read(buffer: number, byteOffset: number, byteLength: number): Promise<ArrayBuffer> {
    const result = new Uint8Array(byteLength);
    const parts: Promise<void>[] = [];
    for (let start = 0; start < byteLength; start += LARGEST_PIECE) {
      const part = result.subarray(start, start + LARGEST_PIECE);
      if (start > 0) this.#completions.poll();
      const piece = this.#take(part.length);
      this.checked(() =>
        this.queue.download(piece.staging, buffer, byteOffset + start, part.length),
      );
      const collected = this.#completions.wait(() => {
        this.queue.collect(piece.staging, part);
        this.#giveBack(piece);
      });
      // If a later piece throws, nothing awaits this one.
      collected.catch(() => undefined);
      parts.push(collected);
    }
    await Promise.all(parts);
    return result.buffer;
  }

  release(program: number): void {
    this.afterQueuedWork(() => this.queue.release(program));
  }

  synchronize(): Promise<void> {
    return this.#completions.wait();
  }

  dispose(): void {
    this.afterQueuedWork(() => this.queue.close());
  }

  /** Tidies up when the queue gets here, or at once if the device has failed. */
  protected afterQueuedWork(tidy: () => void): void {
    try {
      this.#completions.after(tidy, { keepsAlive: false });
    } catch {
      this.#completions.poll();
      tidy();
    }
  }

  /** Runs a native call, and turns what it throws into one of gpuarray's errors. */
  protected checked<T>(call: () => T): T {
    try {
      return call();
    } catch (error) {
      throw this.translate(error);
    }
  }

  protected translate(cause: unknown): GpuArrayError {
    const { message } = cause as Error;
    if (codeOf(cause) === "memory") return new OutOfMemoryError(message, { cause });
    const error = new DeviceError(message, { cause });
    if (codeOf(cause) === "lost") this.#announceLoss(error);
    return error;
  }

  #take(bytes: number): Piece {
    const capacity = Math.max(SMALLEST_PIECE, 2 ** Math.ceil(Math.log2(bytes)));
    const idle = this.#idle.get(capacity)?.pop();
    if (idle) this.#idleBytes -= capacity;
    return idle ?? { staging: this.checked(() => this.queue.allocateStaging(capacity)), capacity };
  }

  #giveBack(piece: Piece): void {
    if (this.#idleBytes + piece.capacity > MOST_IDLE_BYTES)
      return this.queue.freeStaging(piece.staging);
    this.#idleBytes += piece.capacity;
    const idle = this.#idle.get(piece.capacity) ?? [];
    idle.push(piece);
    this.#idle.set(piece.capacity, idle);
  }
}
