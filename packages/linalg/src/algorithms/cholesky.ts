import { all, real, tril, type GpuArray } from "@gpuarray/core";
import { computedDType } from "../dtypes.js";
import { canHold, crewOfRows, crewOnMemory, crewToFactor, largestHeld } from "../kernels/crews.js";
import { choleskyHeld, choleskyPanel } from "../kernels/cholesky.js";
import type { Crew } from "../kernels/team.js";
import { block, copyByColumns, diagonalOf, emptyBeside, emptyByColumns } from "../matrices.js";
import { inDType, sidesOf } from "../matrices.js";
import { gemm } from "./blas.js";

/** A group holds a square of the panel's width, and as many rows again. */
function panelsOf(a: GpuArray): { crew: Crew; width: number } {
  const crew = crewOfRows(a, [128, 64]);
  if (crew?.registers?.[0] === 1) return { crew, width: crew.registers[1] };
  const capacity = largestHeld(a.device, a.dtype, 1);
  return { crew: { ...crewOnMemory(a, [4, capacity]), capacity }, width: capacity / 2 };
}

/** The lower factor, from the lower triangle. */
export function factorCholesky(a: GpuArray): { factor: GpuArray; failed: GpuArray } {
  const dtype = computedDType(a.dtype);
  const [n] = sidesOf(a);
  if (canHold(dtype, a)) {
    const [factor, failed] = [emptyBeside(a, [n, n], dtype), emptyBeside(a, [1, 1], "int32")];
    choleskyHeld(crewToFactor(crewOfRows, factor), { matrix: inDType(a, dtype), factor, failed });
    return { factor, failed: failed.slice("...", 0, 0) };
  }
  // Each panel is finished from those to its left.
  const [rest, factor] = [copyByColumns(a, dtype), emptyByColumns(a, [n, n], dtype)];
  const { crew, width } = panelsOf(rest);
  for (let start = 0; start < n; start += width) {
    const own = [start, Math.min(start + width, n)] as const;
    const [panel, left] = [block(rest, [start], own), block(factor, [start], [0, start])];
    if (start > 0)
      gemm(left, block(factor, own, [0, start]), {
        transB: "conjugate",
        alpha: -1,
        beta: 1,
        out: panel,
      });
    const groups = Math.max(1, Math.ceil((n - own[1]) / width));
    choleskyPanel(crew, { panel, factor: block(factor, [start], own) }, groups);
  }
  return {
    factor: tril(factor),
    failed: all(real(diagonalOf(factor)).gt(0), { axis: -1 })
      .eq(false)
      .astype("int32"),
  };
}
