import { CompileError } from "@gpuarray/core";
import { memoriesWritten, type Compilation, type Kernel } from "@gpuarray/core/backend";
import { COMPUTE_STAGE } from "./flags.js";
import { printWgsl } from "./print.js";
import type { Resource, Watchdog } from "./watchdog.js";

/** Arguments that fit go into the command stream, where WGSL allows. Others need a uniform buffer. */
export const IMMEDIATE_BYTES = 64;
export const MAX_ARGUMENT_BYTES = 4096;

/** What decides how a device's kernels are printed. */
export interface Language {
  readonly hasImmediates: boolean;
  readonly hasNvidiaDriver: boolean;
}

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

/** A pipeline that is being made ahead. It stays undefined if that fails. */
interface Draft {
  readonly settled: Promise<unknown>;
  pipeline?: GPUComputePipeline;
}

export class Compiler {
  readonly #layouts = new Map<string, Layout>();
  readonly #drafts = new Map<string, Draft>();
  #pending = 0;

  constructor(
    private readonly device: GPUDevice,
    private readonly watchdog: Watchdog,
    private readonly language: Language,
  ) {}

  print(kernel: Kernel): string {
    const { hasNvidiaDriver } = this.language;
    return printWgsl(kernel, {
      hasImmediateArguments: this.#hasImmediateArguments(kernel),
      hasNvidiaDriver,
    });
  }

  compile(code: string, kernel: Kernel): Program {
    const { name: label, groupSize } = kernel;
    const programOf = (pipeline: GPUComputePipeline): Program => ({
      pipeline,
      layout: this.#layoutOf(kernel),
      groupSize,
      verdict: undefined,
    });
    const ready = this.#drafts.get(code)?.pipeline;
    this.#drafts.delete(code);
    // WebGPU hands out a pipeline that was made ahead only if it is good.
    if (ready) return programOf(ready);

    const [program, verdict] = this.watchdog.make(
      "internal",
      () => programOf(this.device.createComputePipeline(this.#describe(code, kernel))),
      (log) => new CompileError(label, log, code),
    );
    // A generated kernel compiles, barring a bug, so its launches need not wait in quarantine.
    if (kernel.verbatim) this.watchdog.tolerate(program, verdict);
    else this.watchdog.require(verdict);
    return program;
  }

  get isPrecompiling(): boolean {
    return this.#pending > 0;
  }

  async precompile(compilations: readonly Compilation[]): Promise<void> {
    const drafts = compilations.map((each) => this.#drafts.get(each.source) ?? this.#draft(each));
    this.#pending++;
    await Promise.all(drafts.map(({ settled }) => settled));
    this.#pending--;
  }

  /** Its errors are caught and dropped, since `compile` meets them again. */
  #draft({ source, kernel }: Compilation): Draft {
    const [making] = this.watchdog.make(
      "internal",
      () => this.device.createComputePipelineAsync(this.#describe(source, kernel)),
      () => undefined,
    );
    const draft: Draft = {
      settled: making.then(
        (pipeline) => (draft.pipeline = pipeline),
        () => undefined,
      ),
    };
    this.#drafts.set(source, draft);
    return draft;
  }

  #describe(code: string, kernel: Kernel): GPUComputePipelineDescriptor {
    const label = kernel.name;
    const compute = { module: this.device.createShaderModule({ label, code }) };
    return { label, layout: this.#layoutOf(kernel).pipeline, compute };
  }

  #hasImmediateArguments({ argumentBytes }: Kernel): boolean {
    return this.language.hasImmediates && argumentBytes <= IMMEDIATE_BYTES;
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
