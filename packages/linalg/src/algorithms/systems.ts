// What all the solves have in common.
import type { DType, GpuArray } from "@gpuarray/core";
import { jointBatch } from "../arguments.js";
import { computedDType } from "../dtypes.js";
import { asColumn, batchOf, inDType, sidesOf } from "../matrices.js";

export interface Solved {
  readonly x: GpuArray;
  readonly failed: GpuArray;
}

export const noFailures = (a: GpuArray): GpuArray => a.device.zeros(batchOf(a), { dtype: "int32" });

/** Runs `solve` on a matrix `b` with all the batch axes, in the system's dtype. A 1-D `b` is a vector. */
export function solving<R extends Solved>(
  a: GpuArray,
  given: GpuArray,
  solve: (b: GpuArray, dtype: DType) => R,
): R {
  const dtype = computedDType(a.dtype, given.dtype);
  const b = given.ndim === 1 ? asColumn(given) : given;
  const batch = jointBatch("solve", a, b);
  const solved = solve(inDType(b, dtype).broadcastTo([...batch, ...sidesOf(b)]), dtype);
  return {
    ...solved,
    x: given.ndim === 1 ? solved.x.slice("...", 0) : solved.x,
    failed: inDType(solved.failed, "int32").broadcastTo(batch),
  };
}
