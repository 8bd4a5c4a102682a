import { DisposedError, OutOfMemoryError, ShapeError } from "@gpuarray/core";
import type { Device, DType, GpuArray } from "@gpuarray/core";

/** Runs `compute` in a scope. What core refuses on the way is put down to `operation`. */
export function scoped<D extends DType>(
  operation: string,
  device: Device,
  compute: () => GpuArray<D>,
): GpuArray<D> {
  try {
    return device.scope(compute);
  } catch (cause) {
    for (const Kind of [DisposedError, OutOfMemoryError, ShapeError]) {
      if (cause instanceof Kind)
        throw new Kind(cause.message.replace(/^\w+/, operation), { cause });
    }
    throw cause;
  }
}
