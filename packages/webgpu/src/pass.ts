import type { Grid } from "@gpuarray/core/backend";
import { IMMEDIATE_BYTES } from "./programs.js";

/** A compute pass that skips the calls that would change nothing, as each costs about a microsecond. */
export class Pass {
  /** Dawn takes an ArrayBuffer in half the time of a view. */
  readonly #immediateBuffer = new ArrayBuffer(IMMEDIATE_BYTES);
  readonly #immediates = new Uint8Array(this.#immediateBuffer);
  readonly #offsets = [0];
  #pipeline: GPUComputePipeline | undefined;
  #bindings: GPUBindGroup | undefined;

  constructor(private readonly encoder: GPUComputePassEncoder) {}

  /** `args` are immediate bytes, or else the offset of the arguments in the uniform buffer. */
  dispatch(
    pipeline: GPUComputePipeline,
    bindings: GPUBindGroup,
    args: Uint8Array | number,
    groups: Grid,
  ): void {
    const { encoder } = this;
    const isNewPipeline = pipeline !== this.#pipeline;
    if (isNewPipeline) encoder.setPipeline((this.#pipeline = pipeline));
    if (typeof args === "number") {
      this.#offsets[0] = args;
      encoder.setBindGroup(0, bindings, this.#offsets);
    } else {
      if (bindings !== this.#bindings) encoder.setBindGroup(0, bindings);
      if (isNewPipeline || !this.#holds(args)) {
        this.#immediates.set(args);
        encoder.setImmediates(0, this.#immediateBuffer);
      }
    }
    this.#bindings = bindings;
    encoder.dispatchWorkgroups(groups[0], groups[1], groups[2]);
  }

  end(): void {
    this.encoder.end();
  }

  #holds(args: Uint8Array): boolean {
    for (let i = 0; i < args.length; i++) if (args[i] !== this.#immediates[i]) return false;
    return true;
  }
}
