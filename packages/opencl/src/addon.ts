// The addon's interface, as native/ implements it.
import type { Kernel, NativeQueue } from "@gpuarray/core/backend";
import { requireAddon, type CompileJob } from "@gpuarray/core/node";

export interface OpenClQueue extends NativeQueue {
  compile(source: string, options: string, kernel: Kernel): number;
  /** As `compile`, on a thread, which can also get ready what `binary` gives. */
  startCompiling(
    source: string,
    options: string,
    kernel: Kernel,
    needsBinary: boolean,
  ): CompileJob<number>;
  /** As `compile`, from what `binary` gave. */
  load(binary: Uint8Array, options: string, kernel: Kernel): number;
  flush(): void;

  /** Retains a `cl_mem` of this context, until `free`. */
  borrow(memory: bigint): { buffer: number; bytes: number };
  memoryOf(buffer: number): bigint;
  handles(): { context: bigint; device: bigint; queue: bigint };
}

export interface Addon {
  /** For each device of each platform, the bytes that `clGetDeviceInfo` gives for each id. */
  describeDevices(libraryPath: string, infoIds: readonly number[]): Buffer[][];
  /** Indices into that list; none if the handle is no `cl_context`. */
  devicesOfContext(libraryPath: string, context: bigint): number[];
  Queue: new (
    libraryPath: string,
    deviceIndex: number,
    context: bigint | undefined,
    cores: number,
  ) => OpenClQueue;
}

const LIBRARIES: Partial<Record<NodeJS.Platform, string>> = {
  win32: "OpenCL.dll",
  darwin: "/System/Library/Frameworks/OpenCL.framework/OpenCL",
};

/** The system's OpenCL loader. */
export const LIBRARY = LIBRARIES[process.platform] ?? "libOpenCL.so.1";

export const loadAddon = (): Addon => requireAddon("opencl", import.meta.url) as Addon;
