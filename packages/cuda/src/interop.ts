// Sharing device memory with other CUDA code in this process.
import type { Device, DType, GpuArray, WrapOptions } from "@gpuarray/core";
import { backendOf, bufferOf, wrapBuffer } from "@gpuarray/core/backend";
import { CudaBackend } from "./backend.js";

/** These stay the device's own, and last until it is disposed. */
export interface CudaHandles {
  /** The GPU's primary `CUcontext`, which the CUDA runtime uses too. */
  readonly context: bigint;
  /** The `CUstream` that all the device's work goes to. */
  readonly stream: bigint;
}

/** What `expose` gives: an array's memory, and the stream that orders work on it. */
export interface ExposedMemory extends CudaHandles {
  /** The `CUdeviceptr` of the first element. */
  readonly pointer: bigint;
  /** In bytes. */
  readonly size: number;
}

const cudaOf = (operation: string, device: Device): CudaBackend =>
  CudaBackend.check(operation, backendOf(device, operation));

/** The handles by which other code orders its work with the device's. It flushes the device. */
export const handlesOf = (device: Device): CudaHandles => cudaOf("handlesOf", device).handles();

/**
 * An array on the memory at a device pointer, with no copy. The memory stays the caller's, and must
 * last until the work on the array is done.
 */
export function wrap<D extends DType>(
  device: Device,
  pointer: bigint,
  options: WrapOptions<D>,
): GpuArray<D> {
  return wrapBuffer(device, cudaOf("wrap", device).borrow(pointer), options, "wrap");
}

/** The memory of a row-major array, until the array is disposed. It flushes the device. */
export function expose(array: GpuArray): ExposedMemory {
  const { buffer, byteOffset, byteLength } = bufferOf(array, "expose");
  const backend = cudaOf("expose", array.device);
  const pointer = byteLength > 0 ? backend.identify(buffer as number) + BigInt(byteOffset) : 0n;
  return { ...backend.handles(), pointer, size: byteLength };
}
