import {
  NativeBackend,
  type Backend,
  type BackendDescription,
  type Kernel,
  type MatrixProduct,
  type NativeProgram,
} from "@gpuarray/core/backend";
import type { CudaQueue } from "./addon.js";
import type { Compiler } from "./compiler.js";
import { launchGemm, planGemm } from "./cublas.js";
import { printCuda } from "./print.js";

export class CudaBackend
  extends NativeBackend<CudaQueue>
  implements Backend<number, NativeProgram>
{
  readonly print = printCuda;

  constructor(
    queue: CudaQueue,
    private readonly compiler: Compiler,
    readonly description: BackendDescription,
  ) {
    super(queue);
  }

  compile(source: string, { name, groupShape }: Kernel): NativeProgram {
    const { queue } = this;
    const cubin = this.compiler.compile(name, source);
    let id: number;
    this.whenIdle(() => (id = queue.load(cubin, name, groupShape)));
    return {
      launch: (buffers, args, groups) =>
        queue.launch(id, buffers, args, groups[0], groups[1], groups[2]),
      release: () => queue.release(id),
    };
  }

  accelerate(product: MatrixProduct): NativeProgram | undefined {
    const gemm = this.description.vendorBlas ? planGemm(product) : undefined;
    if (!gemm) return undefined;
    // The first launch comes next, and cuBLAS may load a kernel of its own for it.
    this.whenIdle(() => undefined);
    return {
      launch: (buffers, args) => launchGemm(this.queue, gemm, buffers, args),
      release: () => undefined,
    };
  }

  /** The driver starts each launch by itself. */
  flush(): void {}
}
