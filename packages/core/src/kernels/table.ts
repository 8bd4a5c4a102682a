import { INTERNALS, type GpuArray } from "../api/array.js";
import { encode } from "../dtype/elements.js";

/** Integers that the host worked out for a kernel, on the device of `beside`, as narrow as they fit. */
export function indexTable(
  operation: string,
  beside: GpuArray,
  cells: readonly number[],
): GpuArray {
  const dtype = cells.every((cell) => Math.abs(cell) < 2 ** 31) ? "int32" : "int64";
  return beside[INTERNALS].context.table(operation, encode(cells, dtype), dtype);
}
