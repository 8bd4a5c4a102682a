// The addon's interface, as native/ implements it.
import { UnavailableError } from "@gpuarray/core";
import type { Grid, NativeQueue } from "@gpuarray/core/backend";
import { createRequire } from "node:module";

export interface NativeCompiler {
  /** The compute capabilities that it can target, such as 90. */
  architectures(): Int32Array;
  /** Gives a cubin. */
  compile(source: string, options: readonly string[]): Uint8Array;
}

export interface GemmSizes {
  readonly dataType: number;
  readonly computeType: number;
  readonly batch: number;
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

/** A batch of column-major matrices. */
export interface GemmMatrix {
  readonly buffer: number;
  readonly byteOffset: number;
  readonly byteLength: number;
  readonly isTransposed: boolean;
  readonly leading: number;
  readonly batchStride: number;
}

export interface CudaQueue extends NativeQueue {
  load(cubin: Uint8Array, name: string, groupShape: Grid): number;
  launch(
    program: number,
    buffers: readonly number[],
    args: Uint8Array,
    x: number,
    y: number,
    z: number,
  ): void;
  release(program: number): void;
  openBlas(path: string): void;
  /** `factors` holds alpha at byte 0 and beta at byte 16, in the compute type. */
  gemm(sizes: GemmSizes, a: GemmMatrix, b: GemmMatrix, c: GemmMatrix, factors: Uint8Array): void;
}

export interface Addon {
  describeDriver(
    driverPath: string,
    attributeIds: readonly number[],
  ): { version: number; devices: { name: string; bytes: number; attributes: number[] }[] };
  Compiler: new (nvrtcPath: string) => NativeCompiler;
  Queue: new (driverPath: string, ordinal: number, hasMemoryPools: boolean) => CudaQueue;
}

export function loadAddon(): Addon {
  try {
    return createRequire(import.meta.url)(
      `../prebuilds/${process.platform}-${process.arch}/cuda.node`,
    ) as Addon;
  } catch (cause) {
    throw new UnavailableError(
      "The CUDA addon is not built. Install a C++ compiler, make and Python, then run `npm run build`.",
      { cause },
    );
  }
}
