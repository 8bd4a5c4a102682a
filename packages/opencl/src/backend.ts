import { CompileError } from "@gpuarray/core";
import { codeOf, NativeBackend, type Backend, type Kernel } from "@gpuarray/core/backend";
import type { OpenClQueue } from "./addon.js";
import type { OpenClDevice } from "./devices.js";
import { printOpenCl } from "./print.js";

export class OpenClBackend extends NativeBackend<OpenClQueue> implements Backend<number, number> {
  readonly print = printOpenCl;

  constructor(
    queue: OpenClQueue,
    readonly description: OpenClDevice,
  ) {
    super(queue);
  }

  compile(source: string, { name, groupSize }: Kernel): number {
    try {
      return this.queue.compile(source, this.description.buildOptions, name, groupSize);
    } catch (error) {
      if (codeOf(error) === "compile")
        throw new CompileError(name, (error as Error).message, source);
      throw this.translate(error);
    }
  }

  launch(
    program: number,
    buffers: readonly number[],
    args: Uint8Array,
    x: number,
    y: number,
  ): void {
    try {
      this.queue.launch(program, buffers, args, x, y);
    } catch (error) {
      throw this.translate(error);
    }
  }

  flush(): void {
    this.checked(() => this.queue.flush());
  }
}
