import { OutOfMemoryError } from "@gpuarray/core";
import { BUFFER } from "./flags.js";
import type { Resource, Watchdog } from "./watchdog.js";

export interface Buffer extends Resource<OutOfMemoryError> {
  readonly handle: GPUBuffer;
  /** How much of it kernels see. */
  readonly size: number;
  /** Whether it is a caller's, whose own commands may use it at any time. */
  readonly isForeign: boolean;
  /** The serial number of the latest batch that uses it. */
  batch: number;
}

/** Arrays can also be drawn from. */
export const ARRAY_USAGE =
  BUFFER.STORAGE |
  BUFFER.COPY_SRC |
  BUFFER.COPY_DST |
  BUFFER.VERTEX |
  BUFFER.INDEX |
  BUFFER.INDIRECT;

/** How long to keep asking for memory that was destroyed, but that queued work may still hold. */
const RECLAIM_MILLISECONDS = 1000;

/** From this size, work on a buffer takes long enough to afford its own submit while it is in doubt. */
const LARGE_BYTES = 4 << 20;

const ownBuffer = (handle: GPUBuffer, { size }: GPUBufferDescriptor): Buffer => ({
  handle,
  size,
  isForeign: false,
  batch: -1,
  verdict: undefined,
});

const noRoom = (size: number, message: string): OutOfMemoryError =>
  new OutOfMemoryError(
    `WebGPU had no room for ${size} bytes. Free temporaries with device.scope, or open the device ` +
      `with a memoryLimit. ${message}`,
  );

/** Makes a backend's buffers, and keeps a list of them, as the GPUDevice may outlive it. */
export class Buffers {
  readonly #owned = new Set<GPUBuffer>();
  #lastDestroyed = -Infinity;

  constructor(
    private readonly device: GPUDevice,
    private readonly watchdog: Watchdog,
    private readonly raisesErrorsAtOnce: boolean,
  ) {}

  create(size: number, usage: number): Buffer {
    this.watchdog.throwIfFailed();
    const descriptor = { label: "gpuarray", size, usage };
    const buffer = this.raisesErrorsAtOnce
      ? this.#createOrThrow(descriptor)
      : this.#createOnTrust(descriptor);
    this.#owned.add(buffer.handle);
    return buffer;
  }

  destroy({ handle }: Buffer): void {
    this.#owned.delete(handle);
    handle.destroy();
    this.#lastDestroyed = performance.now();
  }

  /** Dawn takes memory back only at a submit, which finds the work that used it done. */
  reclaim(): void {
    this.watchdog.watch(() => this.device.queue.submit([]));
  }

  destroyAll(): void {
    for (const handle of this.#owned) handle.destroy();
    this.#owned.clear();
  }

  #createOrThrow(descriptor: GPUBufferDescriptor): Buffer {
    for (;;) {
      const { handle, error } = this.#tryToCreate(descriptor);
      if (!error) return ownBuffer(handle, descriptor);
      if (performance.now() - this.#lastDestroyed > RECLAIM_MILLISECONDS)
        throw noRoom(descriptor.size, error.message);
      this.reclaim();
    }
  }

  #tryToCreate(descriptor: GPUBufferDescriptor): { handle: GPUBuffer; error?: GPUError } {
    let error: GPUError | undefined;
    const listener = (event: GPUUncapturedErrorEvent): void => {
      event.preventDefault();
      error = event.error;
    };
    this.device.addEventListener("uncapturederror", listener);
    const handle = this.device.createBuffer(descriptor);
    this.device.removeEventListener("uncapturederror", listener);
    return { handle, error };
  }

  #createOnTrust(descriptor: GPUBufferDescriptor): Buffer {
    const [buffer, verdict] = this.watchdog.make(
      "out-of-memory",
      () => ownBuffer(this.device.createBuffer(descriptor), descriptor),
      (message) => noRoom(descriptor.size, message),
    );
    if (descriptor.size >= LARGE_BYTES) this.watchdog.tolerate(buffer, verdict);
    else this.watchdog.require(verdict);
    return buffer;
  }
}
