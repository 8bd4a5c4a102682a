import type { Grid } from "@gpuarray/core/backend";
import type { Buffer, Buffers } from "./buffers.js";
import { BUFFER } from "./flags.js";
import { Pass } from "./pass.js";
import { MAX_ARGUMENT_BYTES, type Program } from "./programs.js";
import type { Resource, Watchdog } from "./watchdog.js";

/**
 * A batch is submitted once it weighs enough: little at first, so that an idle device starts soon,
 * and more each time while the script runs on. A dispatch weighs more the more threads it has.
 */
const [FIRST_WEIGHT, FULL_WEIGHT] = [16, 256];
const THREADS_PER_WEIGHT = 65536;

const RING_BYTES = 65536;

export const roundUp = (n: number, multiple: number): number => Math.ceil(n / multiple) * multiple;

/** Gathers commands into one command buffer, because a submit costs as much as several dispatches. */
export class Batch {
  /** Holds the arguments that are not immediate, each at a dynamic offset, and small uploads. */
  readonly ring: GPUBuffer;
  readonly #staged = new Uint8Array(RING_BYTES + MAX_ARGUMENT_BYTES);
  readonly #queue: GPUQueue;
  readonly #alignment: number;
  #serial = 0;
  #used = 0;
  #weight = 0;
  #dueWeight = FIRST_WEIGHT;
  #awaitsYield = false;
  #encoder: GPUCommandEncoder | undefined;
  #pass: Pass | undefined;

  constructor(
    private readonly device: GPUDevice,
    private readonly watchdog: Watchdog,
    buffers: Buffers,
  ) {
    const usage = BUFFER.UNIFORM | BUFFER.COPY_SRC | BUFFER.COPY_DST;
    this.ring = buffers.create(this.#staged.length, usage).handle;
    this.#queue = device.queue;
    this.#alignment = device.limits.minUniformBufferOffsetAlignment;
  }

  /** `args` are the bytes, or their offset if they already lie in a uniform buffer of `bindings`. */
  dispatch(
    program: Program,
    buffers: readonly Buffer[],
    bindings: GPUBindGroup,
    args: Uint8Array | number,
    groups: Grid,
    timestampWrites?: GPUComputePassTimestampWrites,
  ): void {
    const isAlone = this.#admit(buffers, program.verdict !== undefined);
    if (timestampWrites) this.#endPass();
    this.#pass ??= new Pass(this.#open().beginComputePass({ timestampWrites }));
    const isReady = typeof args === "number" || program.layout.hasImmediateArguments;
    this.#pass.dispatch(program.pipeline, bindings, isReady ? args : this.#stage(args), groups);
    if (timestampWrites) this.#endPass();

    const threads = groups[0] * groups[1] * groups[2] * program.groupSize;
    this.#weight += Math.min(1 + threads / THREADS_PER_WEIGHT, FIRST_WEIGHT);
    if (isAlone) {
      this.submit([program, ...buffers]);
    } else if (this.#weight >= this.#dueWeight || this.#used >= RING_BYTES) {
      this.#dueWeight = Math.min(4 * this.#dueWeight, FULL_WEIGHT);
      this.submit();
    }
  }

  /** Adds commands on `buffers` that belong in no pass, and submits. */
  finishWith(buffers: readonly Buffer[], encode: (encoder: GPUCommandEncoder) => void): void {
    this.#admit(buffers, false);
    this.#endPass();
    encode(this.#open());
    this.submit(buffers);
  }

  /** Writes whole words to a buffer, which commands in the batch may still read. */
  write(buffer: Buffer, at: number, bytes: Uint8Array<ArrayBuffer>): void {
    const { handle } = buffer;
    if (buffer.batch === this.#serial && bytes.length <= MAX_ARGUMENT_BYTES) {
      this.#endPass();
      this.#open().copyBufferToBuffer(this.ring, this.#stage(bytes), handle, at, bytes.length);
      if (this.#used >= RING_BYTES) this.submit();
    } else {
      this.submitIfUsing(buffer);
      this.watchdog.watch(() => this.#queue.writeBuffer(handle, at, bytes), [buffer]);
    }
  }

  submitIfUsing(buffer: Buffer): void {
    if (buffer.batch === this.#serial) this.submit();
  }

  submit(uses?: readonly Resource[]): void {
    const encoder = this.#encoder;
    if (!encoder) return;
    this.#endPass();
    this.watchdog.watch(() => {
      // The queue is in order, so earlier batches have read the ring before this lands on it.
      if (this.#used > 0) this.#queue.writeBuffer(this.ring, 0, this.#staged, 0, this.#used);
      this.#queue.submit([encoder.finish()]);
    }, uses);
    this.#encoder = undefined;
    this.#used = this.#weight = 0;
    this.#serial++;
  }

  /**
   * Whether the next command goes alone. One that may be invalid would take the others with it, and
   * one on a foreign buffer must keep its order with whatever the caller submits next.
   */
  #admit(buffers: readonly Buffer[], isInDoubt: boolean): boolean {
    let isAlone = isInDoubt;
    for (const buffer of buffers) isAlone ||= buffer.isForeign || buffer.verdict !== undefined;
    if (isAlone) this.submit();
    for (const buffer of buffers) buffer.batch = this.#serial;
    return isAlone;
  }

  #stage(bytes: Uint8Array): number {
    const offset = this.#used;
    this.#staged.set(bytes, offset);
    this.#used += roundUp(bytes.length, this.#alignment);
    return offset;
  }

  #open(): GPUCommandEncoder {
    if (!this.#awaitsYield) queueMicrotask(this.#onYield);
    this.#awaitsYield = true;
    return (this.#encoder ??= this.device.createCommandEncoder());
  }

  readonly #onYield = (): void => {
    this.#awaitsYield = false;
    this.#dueWeight = FIRST_WEIGHT;
    this.submit();
  };

  #endPass(): void {
    this.#pass?.end();
    this.#pass = undefined;
  }
}
