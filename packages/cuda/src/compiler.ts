import { CompileError, UnavailableError } from "@gpuarray/core";
import type { Compilation } from "@gpuarray/core/backend";
import { DiskCache, Precompiler, type CompileJob } from "@gpuarray/core/node";
import { loadAddon, type NativeCompiler } from "./addon.js";
import { builtinsBeside, candidatesFor, firstUsable, majorsFor } from "./libraries.js";

/** NVRTC, set up for one GPU architecture, and the cubins that it has left on disk. */
export class Compiler {
  compilations = 0;
  readonly precompiler = new Precompiler((compilation) => this.#start(compilation));
  readonly #cache = new DiskCache("cuda");
  /** All that a cubin depends on but its source. */
  readonly #key: readonly string[];
  private readonly nvrtc: NativeCompiler;
  readonly #options: readonly string[];
  readonly #hasMinimal: boolean;

  /** `capability` is ten times the compute capability's major number, plus its minor one. */
  constructor(capability: number, driverVersion: number) {
    const majors = majorsFor(capability, driverVersion);
    if (majors.length === 0) {
      throw new UnavailableError(
        `CUDA needs a GPU of sm_50 or later, and a driver of version 525 or later. This is ` +
          `sm_${capability}, with a driver for CUDA ${Math.floor(driverVersion / 1000)}.`,
      );
    }
    const found = firstUsable(candidatesFor("nvrtc", majors), (path) => {
      const nvrtc = new (loadAddon().Compiler)(path);
      // A cubin also runs on later chips of its major version. PTX would need a newer driver.
      const fit = nvrtc
        .architectures()
        .filter((arch) => arch <= capability && arch >= capability - (capability % 10));
      return fit.length > 0 ? { nvrtc, path, architecture: Math.max(...fit) } : undefined;
    });
    if (!found) {
      throw new UnavailableError(
        `No NVRTC for sm_${capability} and this driver was found. Install the toolkit of CUDA ` +
          `${majors.join(" or ")}, or conda-forge's cuda-nvrtc=${majors[0]}, and set CUDA_PATH if ` +
          `it is not on the library path.`,
      );
    }
    this.nvrtc = found.nvrtc;
    // Windows would not look for it in NVRTC's own folder, but does find a library that is loaded.
    firstUsable([builtinsBeside(found.path, found.nvrtc.version())], loadAddon().loadLibrary);
    // Products are fused only where the kernel asks, so that every backend rounds alike.
    this.#options = [`--gpu-architecture=sm_${found.architecture}`, "--fmad=false"];
    const [major, minor] = found.nvrtc.version().split(".").map(Number);
    this.#hasMinimal = major > 12 || minor >= 4;
    this.#key = [
      `NVRTC ${found.nvrtc.version()}`,
      `driver ${driverVersion}`,
      `sm_${capability}`,
      ...this.#options,
    ];
  }

  /** The cubin that an earlier `compile` made of this source, in any process, unless a new one is due. */
  stored(source: string): Uint8Array | undefined {
    return this.precompiler.has(source) ? undefined : this.#cache.get([...this.#key, source]);
  }

  /** Gives a cubin, and stores it. */
  compile(name: string, source: string, isRaw = false): Uint8Array {
    let cubin: Uint8Array;
    try {
      cubin = this.precompiler.take(source) ?? this.nvrtc.compile(source, this.#optionsFor(isRaw));
    } catch (error) {
      throw new CompileError(name, (error as Error).message, source);
    }
    this.compilations++;
    this.#cache.set([...this.#key, source], cubin);
    return cubin;
  }

  #start({ source, kernel }: Compilation): CompileJob<Uint8Array> | undefined {
    if (this.stored(source)) return undefined;
    const options = this.#optionsFor(kernel.verbatim !== undefined);
    // NVRTC would lift the whole process's limit meanwhile, though a thread's stack cannot grow.
    return this.nvrtc.startCompiling(source, [...options, "--modify-stack-limit=false"]);
  }

  /**
   * NVRTC parses its own declarations for each source, one thread at a time. `--minimal` leaves out
   * those of textures and the runtime, which only a raw kernel could use, and changes no code.
   */
  #optionsFor(isRaw: boolean): readonly string[] {
    return this.#hasMinimal && !isRaw ? [...this.#options, "--minimal"] : this.#options;
  }
}
