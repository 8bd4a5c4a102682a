import { CompileError, UnavailableError } from "@gpuarray/core";
import { loadAddon, type NativeCompiler } from "./addon.js";
import { candidatesFor, firstUsable } from "./libraries.js";

/** NVRTC, set up for one GPU architecture. */
export class Compiler {
  readonly #nvrtc: NativeCompiler;
  readonly #options: readonly string[];

  /** `capability` is ten times the compute capability's major number, plus its minor one. */
  constructor(capability: number, driverMajor: number) {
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
  }

  /** Gives a cubin. */
  compile(name: string, source: string): Uint8Array {
    try {
      return this.#nvrtc.compile(source, this.#options);
    } catch (error) {
      throw new CompileError(name, (error as Error).message, source);
    }
  }
}
