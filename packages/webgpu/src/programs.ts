import { CompileError } from "@gpuarray/core";
import { memoriesWritten, type Kernel } from "@gpuarray/core/backend";
import { COMPUTE_STAGE } from "./flags.js";
import { printWgsl } from "./print.js";
import type { Resource, Watchdog } from "./watchdog.js";

/** Arguments that fit go into the command stream, where WGSL allows. Others need a uniform buffer. */
export const IMMEDIATE_BYTES = 64;
export const MAX_ARGUMENT_BYTES = 4096;

/** How a program is bound. Programs that are bound alike share one, and so share bind groups. */
export interface Layout {
  readonly bindings: GPUBindGroupLayout;
  readonly pipeline: GPUPipelineLayout;
  readonly hasImmediateArguments: boolean;
}

export interface Program extends Resource<CompileError> {
  readonly pipeline: GPUComputePipeline;
  readonly layout: Layout;
  readonly groupSize: number;
}

export class Compiler {
  readonly #layouts = new Map<string, Layout>();

  constructor(
    private readonly device: GPUDevice,
    private readonly watchdog: Watchdog,
    private readonly hasImmediates: boolean,
  ) {}

  print(kernel: Kernel): string {
    return printWgsl(kernel, this.#hasImmediateArguments(kernel));
  }

  compile(code: string, kernel: Kernel): Program {
    const { device } = this;
    const { name: label, groupSize } = kernel;
    const [program, verdict] = this.watchdog.make(
      "internal",
      (): Program => {
        const layout = this.#layoutOf(kernel);
        const compute = { module: device.createShaderModule({ label, code }) };
        const pipeline = device.createComputePipeline({ label, layout: layout.pipeline, compute });
        return { pipeline, layout, groupSize, verdict: undefined };
      },
      (log) => new CompileError(label, log, code),
    );
    // A generated kernel compiles, barring a bug, so its launches need not wait in quarantine.
    if (kernel.verbatim) this.watchdog.tolerate(program, verdict);
    else this.watchdog.require(verdict);
    return program;
  }

  #hasImmediateArguments({ argumentBytes }: Kernel): boolean {
    return this.hasImmediates && argumentBytes <= IMMEDIATE_BYTES;
  }

  /** An automatic layout would drop the bindings that the code does not use. */
  #layoutOf(kernel: Kernel): Layout {
    const hasImmediateArguments = this.#hasImmediateArguments(kernel);
    const written = memoriesWritten(kernel);
    const types = kernel.buffers.map((buffer) =>
      written.has(buffer) ? "storage" : "read-only-storage",
    );
    const key = [hasImmediateArguments, ...types].join();
    const known = this.#layouts.get(key);
    if (known) return known;

    const entry = (binding: number, buffer: GPUBufferBindingLayout): GPUBindGroupLayoutEntry => ({
      binding,
      visibility: COMPUTE_STAGE,
      buffer,
    });
    const entries = types.map((type, i) => entry(i + 1, { type }));
    if (!hasImmediateArguments) entries.push(entry(0, { type: "uniform", hasDynamicOffset: true }));
    const bindings = this.device.createBindGroupLayout({ entries });
    const pipeline = this.device.createPipelineLayout({
      bindGroupLayouts: [bindings],
      immediateSize: hasImmediateArguments ? IMMEDIATE_BYTES : 0,
    });
    const layout = { bindings, pipeline, hasImmediateArguments };
    this.#layouts.set(key, layout);
    return layout;
  }
}
