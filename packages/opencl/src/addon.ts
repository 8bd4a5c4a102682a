// The addon's interface, as native/ implements it.
import { UnavailableError } from "@gpuarray/core";
import type { Grid, NativeQueue } from "@gpuarray/core/backend";
import { createRequire } from "node:module";

export interface OpenClQueue extends NativeQueue {
  compile(source: string, options: string, name: string, groupShape: Grid): number;
  launch(
    program: number,
    buffers: readonly number[],
    args: Uint8Array,
    x: number,
    y: number,
    z: number,
  ): void;
  release(program: number): void;
  flush(): void;
}

export interface Addon {
  /** For each device of each platform, the bytes that `clGetDeviceInfo` gives for each id. */
  describeDevices(libraryPath: string, infoIds: readonly number[]): Buffer[][];
  Queue: new (libraryPath: string, deviceIndex: number) => OpenClQueue;
}

const LIBRARIES: Partial<Record<NodeJS.Platform, string>> = {
  win32: "OpenCL.dll",
  darwin: "/System/Library/Frameworks/OpenCL.framework/OpenCL",
};

/** The system's OpenCL loader. */
export const LIBRARY = LIBRARIES[process.platform] ?? "libOpenCL.so.1";

export function loadAddon(): Addon {
  try {
    return createRequire(import.meta.url)(
      `../prebuilds/${process.platform}-${process.arch}/opencl.node`,
    ) as Addon;
  } catch (cause) {
    throw new UnavailableError(
      "The OpenCL addon is not built. Install a C++ compiler, make and Python, then run `npm run build`.",
      { cause },
    );
  }
}
