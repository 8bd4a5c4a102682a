// LU factors, and the solves that rest on them.
import { any, type GpuArray } from "@gpuarray/core";
import { computedDType } from "../dtypes.js";
import { canHold, crewHolding, crewOnMemory, groupsFor, threadPerRow } from "../kernels/crews.js";
import { factorPanel, permuteRows, solveHeld, swapAroundPanel } from "../kernels/elimination.js";
import type { Crew } from "../kernels/team.js";
import { asColumn, block, copyByColumns, copyByRows, diagonalOf } from "../matrices.js";
import {
  batchOf,
  emptyBeside,
  identityLike,
  inDType,
  sidesOf,
  sizeOf,
  spreadLike,
} from "../matrices.js";
import { gemm, trsm } from "./blas.js";
import { inPanels } from "./panels.js";
import { solving, type Solved } from "./systems.js";

export interface Factors {
  readonly lu: GpuArray;
  readonly pivots: GpuArray;
}

const spreadOut = (a: GpuArray): Crew => ({ ...crewOnMemory(a, [1, 64]), isSplit: true });

export function factorLu(a: GpuArray, dtype = computedDType(a.dtype)): Factors {
  const [m, n] = sidesOf(a);
  const pivots = emptyBeside(a, [Math.min(m, n)], "int32");
  const column = asColumn(pivots);
  if (canHold(dtype, a)) {
    const lu = copyByRows(a, dtype);
    factorPanel(crewHolding([lu], threadPerRow), { panel: lu, pivots: column, offset: 0 });
    return { lu, pivots };
  }
  const lu = copyByColumns(a, dtype);
  inPanels(Math.min(m, n), n, {
    factor(start, stop) {
      const [panel, own] = [block(lu, [start], [start, stop]), block(column, [start, stop], [0])];
      const crew = crewOnMemory(lu, [m - start > 256 ? 512 : 128, 1], 2);
      factorPanel(crew, { panel, pivots: own, offset: start });
      swapAroundPanel(
        spreadOut(lu),
        { a: lu, pivots: column, start, stop },
        groupsFor(spreadOut(lu), n),
      );
    },
    update(start, end, stop) {
      const [corner, beside] = [
        block(lu, [start, end], [start, end]),
        block(lu, [start, end], [end, stop]),
      ];
      const upper = trsm(corner, beside, { uplo: "lower", diag: "unit" });
      const out = block(lu, [end], [end, stop]);
      gemm(block(lu, [end], [start, end]), upper, { alpha: -1, beta: 1, out });
      beside.assign(upper);
    },
  });
  return { lu, pivots };
}

export const hasZeroPivot = (triangle: GpuArray): GpuArray =>
  any(diagonalOf(triangle).eq(0), { axis: -1 });

export function substitute({ lu, pivots }: Factors, b: GpuArray): Solved {
  const [n] = sidesOf(b);
  const x = emptyBeside(b, sidesOf(b));
  permuteRows(
    spreadOut(b),
    { b, pivots: spreadLike(asColumn(pivots), b), out: x },
    groupsFor(spreadOut(b), n),
  );
  trsm(lu, x, { uplo: "lower", diag: "unit", out: x });
  trsm(lu, x, { uplo: "upper", out: x });
  return { x, failed: hasZeroPivot(lu) };
}

export const solveSystem = (a: GpuArray, given: GpuArray): Solved =>
  solving(a, given, (b, dtype) => {
    // A matrix that many systems share is factored once.
    const isShared = sizeOf(batchOf(a)) < sizeOf(batchOf(b));
    if (isShared || !canHold(dtype, a, b)) return substitute(factorLu(a, dtype), b);
    const [x, failed] = [emptyBeside(b, sidesOf(b)), emptyBeside(b, [1, 1], "int32")];
    const matrix = spreadLike(inDType(a, dtype), b);
    solveHeld(crewHolding([matrix, b], threadPerRow), { matrix, b, solution: x, failed });
    return { x, failed: failed.slice("...", 0, 0) };
  });

export const invert = (a: GpuArray): Solved => solveSystem(a, identityLike(a));
