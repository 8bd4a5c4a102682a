// LU factors, and the solves that rest on them.
import { any, type GpuArray } from "@gpuarray/core";
import { computedDType } from "../dtypes.js";
import { canHold, crewOnMemory, crewToFactor, groupsFor } from "../kernels/crews.js";
import { crewOfRows, WIDEST_IN_REGISTERS } from "../kernels/crews.js";
import { factorPanel, finishRows, permuteRows, solveForVector, solveHeld } from "../kernels/lu.js";
import { asColumn, batchOf, block, copyByColumns, copyByRows, diagonalOf } from "../matrices.js";
import { emptyBeside, emptyByColumns, identityLike, inDType } from "../matrices.js";
import { sidesOf, sizeOf, spreadLike } from "../matrices.js";
import { gemm, trsm } from "./blas.js";
import { inPanels } from "./panels.js";
import { solving, type Solved } from "./systems.js";

export interface Factors {
  readonly lu: GpuArray;
  readonly pivots: GpuArray;
}

/** In place. Gives the pivots. */
function eliminate(lu: GpuArray): GpuArray {
  const [m, n] = sidesOf(lu);
  const swaps = emptyBeside(lu, [Math.min(m, n)], "int32");
  const pivots = asColumn(swaps);
  if (canHold(lu.dtype, lu)) {
    factorPanel(crewToFactor(crewOfRows, lu), { panel: lu, pivots, offset: 0 });
    return swaps;
  }
  const capacity = WIDEST_IN_REGISTERS;
  const beside = { ...crewOnMemory(lu, [8, capacity]), capacity, isByRows: true };
  const updateBelow = (rows: [number, number], columns: [number, number?]): void => {
    const out = block(lu, [rows[1]], columns);
    gemm(block(lu, [rows[1]], rows), block(lu, rows, columns), { alpha: -1, beta: 1, out });
  };
  inPanels(lu, crewOfRows, {
    narrow(start, end, stop, crew = crewOnMemory(lu, [512, 1], 2)) {
      const [panel, own] = [block(lu, [start], [start, end]), block(pivots, [start, end], [0])];
      factorPanel(crew, { panel, pivots: own, offset: start });
      finishRows(beside, { a: lu, pivots, start, end, stop }, Math.ceil(n / capacity));
      updateBelow([start, end], [end, stop]);
    },
    wide(start, end, stop) {
      const out = block(lu, [start, end], [stop]);
      out.assign(trsm(block(lu, [start, end], [start, end]), out, { uplo: "lower", diag: "unit" }));
      updateBelow([start, end], [stop]);
    },
  });
  return swaps;
}

export function factorLu(a: GpuArray, dtype = computedDType(a.dtype)): Factors {
  const lu = (canHold(dtype, a) ? copyByRows : copyByColumns)(a, dtype);
  return { lu, pivots: eliminate(lu) };
}

export const hasZeroPivot = (triangle: GpuArray): GpuArray =>
  any(diagonalOf(triangle).eq(0), { axis: -1 });

export function substitute({ lu, pivots }: Factors, b: GpuArray): Solved {
  const [n] = sidesOf(b);
  const x = emptyBeside(b, sidesOf(b));
  const crew = { ...crewOnMemory(b, [1, 64]), isSplit: true };
  permuteRows(crew, { b, pivots: spreadLike(asColumn(pivots), b), out: x }, groupsFor(crew, n));
  trsm(lu, x, { uplo: "lower", diag: "unit", out: x });
  trsm(lu, x, { uplo: "upper", out: x });
  return { x, failed: hasZeroPivot(lu) };
}

/** Eliminating in [a | b] does the first of the two triangular solves on the way. */
function solveLarge(a: GpuArray, b: GpuArray): Solved {
  const [n, count] = sidesOf(b);
  const room = emptyByColumns(b, [n, n + count]);
  const [lu, right] = [block(room, [0], [0, n]), block(room, [0], [n])];
  lu.assign(a);
  right.assign(b);
  eliminate(room);
  return { x: trsm(lu, right, { uplo: "upper" }), failed: hasZeroPivot(lu) };
}

export const solveSystem = (a: GpuArray, given: GpuArray): Solved =>
  solving(a, given, (b, dtype) => {
    // A matrix that many systems share is factored once.
    if (sizeOf(batchOf(a)) < sizeOf(batchOf(b))) return substitute(factorLu(a, dtype), b);
    if (!canHold(dtype, a, b)) return solveLarge(spreadLike(a, b), b);
    const [x, failed] = [emptyBeside(b, sidesOf(b)), emptyBeside(b, [1, 1], "int32")];
    const matrix = spreadLike(inDType(a, dtype), b);
    const crew = crewToFactor(crewOfRows, matrix, b);
    const solve = crew.registers && sidesOf(b)[1] === 1 && a.size > 0 ? solveForVector : solveHeld;
    solve(crew, { matrix, b, solution: x, failed });
    return { x, failed: failed.slice("...", 0, 0) };
  });

export const invert = (a: GpuArray): Solved => solveSystem(a, identityLike(a));
