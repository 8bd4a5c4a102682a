import { all, real, type GpuArray } from "@gpuarray/core";
import { computedDType } from "../dtypes.js";
import { canHold, crewOnMemory, crewHolding, largestHeld, threadPerRow } from "../kernels/crews.js";
import { choleskyHeld, choleskyPanel } from "../kernels/elimination.js";
import { block, copyByRows, diagonalOf, emptyBeside, inDType, sidesOf } from "../matrices.js";
import { gemm } from "./blas.js";

/** The lower factor, from the lower triangle. */
export function factorCholesky(a: GpuArray): { factor: GpuArray; failed: GpuArray } {
  const dtype = computedDType(a.dtype);
  const [n] = sidesOf(a);
  if (canHold(dtype, a)) {
    const [factor, failed] = [emptyBeside(a, [n, n], dtype), emptyBeside(a, [1, 1], "int32")];
    choleskyHeld(crewHolding([a], threadPerRow), { matrix: inDType(a, dtype), factor, failed });
    return { factor, failed: failed.slice("...", 0, 0) };
  }
  // Each panel is finished from those to its left.
  const [rest, factor] = [copyByRows(a, dtype), a.device.zeros(a.shape, { dtype })];
  const capacity = largestHeld(a.device, dtype, 2);
  const crew = { ...crewOnMemory(a, [256, 1]), capacity, isTall: true };
  for (let start = 0; start < n; start += capacity) {
    const own = [start, Math.min(start + capacity, n)] as const;
    const [panel, left] = [block(rest, [start], own), block(factor, [start], [0, start])];
    if (start > 0)
      gemm(left, block(factor, own, [0, start]), {
        transB: "conjugate",
        alpha: -1,
        beta: 1,
        out: panel,
      });
    const groups = Math.max(1, Math.ceil((n - own[1]) / capacity));
    choleskyPanel(crew, { panel, factor: block(factor, [start], own) }, groups);
  }
  return {
    factor,
    failed: all(real(diagonalOf(factor)).gt(0), { axis: -1 })
      .eq(false)
      .astype("int32"),
  };
}
