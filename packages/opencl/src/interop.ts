// Sharing buffers with other OpenCL code in this process.
import type { Device, DType, GpuArray, WrapOptions } from "@gpuarray/core";
import { backendOf, bufferOf, wrapBuffer } from "@gpuarray/core/backend";
import { OpenClBackend } from "./backend.js";

/** These last until the device is disposed, unless the caller retains them. */
export interface OpenClHandles {
  /** The `cl_context`. */
  readonly context: bigint;
  /** The `cl_device_id`. */
  readonly device: bigint;
  /** The in-order `cl_command_queue` that all the device's work goes to. */
  readonly queue: bigint;
}

/** What `expose` gives: an array's memory, and the queue that orders work on it. */
export interface ExposedMemory extends OpenClHandles {
  /** The `cl_mem`. */
  readonly memory: bigint;
  /** Where the array lies in it, in bytes. */
  readonly offset: number;
  readonly size: number;
}

const openClOf = (operation: string, device: Device): OpenClBackend =>
  OpenClBackend.check(operation, backendOf(device, operation));

/** The handles by which other code makes buffers and orders its work. It flushes the device. */
export const handlesOf = (device: Device): OpenClHandles => openClOf("handlesOf", device).handles();

/** An array on a `cl_mem` of the device's context, with no copy. The array retains it. */
export function wrap<D extends DType>(
  device: Device,
  memory: bigint,
  options: WrapOptions<D>,
): GpuArray<D> {
  return wrapBuffer(device, openClOf("wrap", device).borrow(memory), options, "wrap");
}

/** The memory of a row-major array, until the array is disposed. It flushes the device. */
export function expose(array: GpuArray): ExposedMemory {
  const { buffer, byteOffset, byteLength } = bufferOf(array, "expose");
  const backend = openClOf("expose", array.device);
  const memory = byteLength > 0 ? backend.identify(buffer as number) : 0n;
  return { ...backend.handles(), memory, offset: byteOffset, size: byteLength };
}
