import { CompileError } from "@gpuarray/core";
import {
  codeOf,
  NativeBackend,
  type Backend,
  type Kernel,
  type NativeProgram,
} from "@gpuarray/core/backend";
import type { OpenClQueue } from "./addon.js";
import type { OpenClDevice } from "./devices.js";
import { printOpenCl } from "./print.js";

export class OpenClBackend
  extends NativeBackend<OpenClQueue>
  implements Backend<number, NativeProgram>
{
  readonly print = printOpenCl;

  constructor(
    queue: OpenClQueue,
    readonly description: OpenClDevice,
  ) {
    super(queue);
  }

  compile(source: string, { name, groupShape }: Kernel): NativeProgram {
    const { queue, description } = this;
    let id: number;
    const build = (): void => {
      try {
        id = queue.compile(source, description.buildOptions, name, groupShape);
      } catch (error) {
        throw codeOf(error) === "compile"
          ? new CompileError(name, (error as Error).message, source)
          : error;
      }
    };
    // A GPU's driver also loads what it builds.
    if (description.kind === "gpu") this.whenIdle(build);
    else this.checked(build);
    return {
      launch: (buffers, args, groups) =>
        queue.launch(id, buffers, args, groups[0], groups[1], groups[2]),
      release: () => queue.release(id),
    };
  }

  flush(): void {
    this.checked(() => this.queue.flush());
  }
}
