import { CompileError, UnavailableError } from "@gpuarray/core";
import { DiskCache } from "@gpuarray/core/node";
import { loadAddon, type NativeCompiler } from "./addon.js";
import { candidatesFor, firstUsable, majorOf } from "./libraries.js";

/** NVRTC, set up for one GPU architecture, and the cubins that it has left on disk. */
export class Compiler {
  compilations = 0;
  readonly #cache = new DiskCache("cuda");
  /** All that a cubin depends on but its source. */
  readonly #key: readonly string[];
  readonly #nvrtc: NativeCompiler;
  readonly #options: readonly string[];

  /** `capability` is ten times the compute capability's major number, plus its minor one. */
  constructor(capability: number, driverVersion: number) {
    const driverMajor = majorOf(driverVersion);
    const found = firstUsable(candidatesFor("nvrtc", driverMajor), (path) => {
      const nvrtc = new (loadAddon().Compiler)(path);
      // A cubin also runs on later chips of its major version. PTX would need a newer driver.
      const fit = nvrtc
        .architectures()
        .filter((arch) => arch <= capability && arch >= capability - (capability % 10));
      return fit.length > 0 ? { nvrtc, architecture: Math.max(...fit) } : undefined;
    });
    if (!found) {
      throw new UnavailableError(
        `No NVRTC for sm_${capability} and a CUDA ${driverMajor} driver was found. Install the CUDA toolkit ` +
          `(12 or 13) or conda-forge's cuda-nvrtc, and set CUDA_PATH if it is not on the library path.`,
      );
    }
    this.#nvrtc = found.nvrtc;
    // Products are fused only where the kernel asks, so that every backend rounds alike.
    this.#options = [`--gpu-architecture=sm_${found.architecture}`, "--fmad=false"];
    this.#key = [
      `NVRTC ${found.nvrtc.version()}`,
      `driver ${driverVersion}`,
      `sm_${capability}`,
      ...this.#options,
    ];
  }

  /** The cubin that an earlier `compile` made of this source, in any process. */
  stored(source: string): Uint8Array | undefined {
    return this.#cache.get([...this.#key, source]);
  }

  /** Gives a cubin, and stores it. */
  compile(name: string, source: string): Uint8Array {
    let cubin: Uint8Array;
    try {
      cubin = this.#nvrtc.compile(source, this.#options);
    } catch (error) {
      throw new CompileError(name, (error as Error).message, source);
    }
    this.compilations++;
    this.#cache.set([...this.#key, source], cubin);
    return cubin;
  }
}
