import type { Grid } from "@gpuarray/core/backend";
import { BUFFER } from "./flags.js";
import type { Watchdog } from "./watchdog.js";

/** Room for the arguments of about 256 dispatches, after which the batch is submitted. */
const RING_BYTES = 65536;

export const MAX_ARGUMENT_BYTES = 4096;

/** Gathers dispatches into one command buffer, because a submit costs as much as several of them. */
export class Batch {
  /** The uniform buffer that holds each dispatch's arguments, at a dynamic offset. */
  readonly ring: GPUBuffer;
  readonly #arguments = new Uint8Array(RING_BYTES + MAX_ARGUMENT_BYTES);
  readonly #alignment: number;
  #used = 0;
  #encoder: GPUCommandEncoder | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #pipeline: GPUComputePipeline | undefined;

  constructor(
    private readonly device: GPUDevice,
    private readonly watchdog: Watchdog,
  ) {
    this.ring = device.createBuffer({
      size: this.#arguments.length,
      usage: BUFFER.UNIFORM | BUFFER.COPY_DST,
    });
    this.#alignment = device.limits.minUniformBufferOffsetAlignment;
  }

  dispatch(
    pipeline: GPUComputePipeline,
    bindings: GPUBindGroup,
    args: Uint8Array,
    groups: Grid,
  ): void {
    this.#pass ??= this.#open().beginComputePass();
    if (pipeline !== this.#pipeline) this.#pass.setPipeline((this.#pipeline = pipeline));
    this.#pass.setBindGroup(0, bindings, [this.#used]);
    this.#pass.dispatchWorkgroups(groups[0], groups[1], groups[2]);
    this.#arguments.set(args, this.#used);
    this.#used += Math.ceil(args.length / this.#alignment) * this.#alignment;
    if (this.#used >= RING_BYTES) this.submit();
  }

  copy(source: GPUBuffer, byteOffset: number, target: GPUBuffer): void {
    this.#endPass();
    this.#open().copyBufferToBuffer(source, byteOffset, target, 0, target.size);
  }

  submit(): void {
    const encoder = this.#encoder;
    if (!encoder) return;
    this.#endPass();
    this.watchdog.watch(() => {
      // The queue is in order, so earlier batches have read the ring before this lands on it.
      if (this.#used > 0)
        this.device.queue.writeBuffer(this.ring, 0, this.#arguments, 0, this.#used);
      this.device.queue.submit([encoder.finish()]);
    });
    this.#encoder = undefined;
    this.#used = 0;
  }

  #open(): GPUCommandEncoder {
    if (!this.#encoder) queueMicrotask(() => this.submit());
    return (this.#encoder ??= this.device.createCommandEncoder());
  }

  #endPass(): void {
    this.#pass?.end();
    this.#pass = this.#pipeline = undefined;
  }
}
