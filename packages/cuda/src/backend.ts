import {
  NativeBackend,
  type Backend,
  type BackendDescription,
  type Kernel,
  type MatrixProduct,
} from "@gpuarray/core/backend";
import type { CudaQueue } from "./addon.js";
import type { Compiler } from "./compiler.js";
import { launchGemm, planGemm, type Gemm } from "./cublas.js";
import { printCuda } from "./print.js";

/** A loaded kernel, or a cuBLAS call. */
type Program = number | Gemm;

export class CudaBackend extends NativeBackend<CudaQueue> implements Backend<number, Program> {
  readonly print = printCuda;

  constructor(
    queue: CudaQueue,
    private readonly compiler: Compiler,
    readonly description: BackendDescription,
  ) {
    super(queue);
  }

  compile(source: string, { name, groupSize }: Kernel): Program {
    const cubin = this.compiler.compile(name, source);
    return this.checked(() => this.queue.load(cubin, name, groupSize));
  }

  accelerate(product: MatrixProduct): Program | undefined {
    return this.description.vendorBlas ? planGemm(product) : undefined;
  }

  override release(program: Program): void {
    if (typeof program === "number") super.release(program);
  }

  launch(
    program: Program,
    buffers: readonly number[],
    args: Uint8Array,
    x: number,
    y: number,
  ): void {
    try {
      if (typeof program === "number") this.queue.launch(program, buffers, args, x, y);
      else launchGemm(this.queue, program, buffers, args);
    } catch (error) {
      throw this.translate(error);
    }
  }

  /** The driver starts each launch by itself. */
  flush(): void {}
}
