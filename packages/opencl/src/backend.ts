import { CompileError } from "@gpuarray/core";
import {
  codeOf,
  NativeBackend,
  type Backend,
  type Compilation,
  type ForeignBuffer,
  type Kernel,
  type NativeProgram,
} from "@gpuarray/core/backend";
import { DiskCache, Precompiler, type CompileJob } from "@gpuarray/core/node";
import type { OpenClQueue } from "./addon.js";
import type { OpenClDevice } from "./devices.js";
import { printOpenCl } from "./print.js";

interface Program extends NativeProgram {
  /** Set only if the kernel's own groups are over it. */
  readonly largestGroup?: number;
}

export class OpenClBackend extends NativeBackend<OpenClQueue> implements Backend<number, Program> {
  compilations = 0;
  readonly #cache = new DiskCache("opencl");
  readonly #precompiler = new Precompiler((compilation) => this.#startBuild(compilation));

  constructor(
    queue: OpenClQueue,
    override readonly description: OpenClDevice,
  ) {
    super(queue, description);
  }

  print(kernel: Kernel): string {
    return printOpenCl(kernel, this.description);
  }

  compile(source: string, kernel: Kernel): Program {
    const { kind } = this.description;
    const stored = this.#stored(source);
    const load = (): Program => this.#load(stored, kernel) ?? this.#build(source, kernel);
    // A GPU's driver may wait for the device as it builds. That can be put off only for a source
    // that is known to compile and to fit its groups, since either failure is due now.
    return stored && kind === "gpu" ? this.loadWhenIdle(() => load().id) : this.checked(load);
  }

  precompile(compilations: readonly Compilation[]): void {
    this.#precompiler.run(compilations);
  }

  precompileAsync(compilations: readonly Compilation[]): Promise<void> {
    return this.#precompiler.runAsync(compilations);
  }

  largestGroup(program: Program): number | undefined {
    return program.largestGroup;
  }

  override flush(): void {
    super.flush();
    this.checked(() => this.queue.flush());
  }

  identify(buffer: number): bigint {
    return this.queue.memoryOf(buffer);
  }

  borrow(memory: bigint): ForeignBuffer<number> {
    const { buffer, bytes } = this.withHandle(
      memory,
      "a read-write cl_mem of handlesOf(device).context",
      (handle) => this.queue.borrow(handle),
    );
    return { buffer, byteLength: bytes, identity: memory, release: () => this.free(buffer) };
  }

  handles(): ReturnType<OpenClQueue["handles"]> {
    return this.share(() => this.queue.handles());
  }

  override dispose(): void {
    this.#precompiler.close();
    super.dispose();
  }

  #keyOf(source: string): string[] {
    return [this.description.identity, this.description.buildOptions, source];
  }

  /** The binary on disk, unless a new program is due. */
  #stored(source: string): Uint8Array | undefined {
    return this.#precompiler.has(source) ? undefined : this.#cache.get(this.#keyOf(source));
  }

  #startBuild({ source, kernel }: Compilation): CompileJob<number> | undefined {
    if (!this.description.buildsOnThreads || this.#stored(source)) return undefined;
    const needsBinary = this.#cache.folder !== undefined;
    return this.queue.startCompiling(source, this.description.buildOptions, kernel, needsBinary);
  }

  /** Undefined if there is no binary, or the driver rejects it. */
  #load(binary: Uint8Array | undefined, kernel: Kernel): Program | undefined {
    try {
      return binary && { id: this.queue.load(binary, this.description.buildOptions, kernel) };
    } catch {
      return undefined;
    }
  }

  #build(source: string, kernel: Kernel): Program {
    try {
      const id =
        this.#precompiler.take(source) ??
        this.queue.compile(source, this.description.buildOptions, kernel);
      this.compilations++;
      const largestGroup = this.queue.inspect(id).maxGroupSize ?? Infinity;
      if (kernel.groupSize > largestGroup && !this.description.fitsAnyGroup)
        return { id, largestGroup };
      // Asking for a binary can cost as much as building it.
      if (this.#cache.folder) this.#cache.set(this.#keyOf(source), this.queue.binary(id));
      return { id };
    } catch (error) {
      if (codeOf(error) !== "compile") throw error;
      throw new CompileError(kernel.name, (error as Error).message, source);
    }
  }
}
