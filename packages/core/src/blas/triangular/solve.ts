// Triangular solves by halving: solve for the first half, take it out of the second, solve for that.
// Nothing is inverted, so the result is as stable as plain substitution.
import { isGpuArray, type GpuArray } from "../../api/array.js";
import { asOneStep, type Planner } from "../../api/context.js";
import { ScalarArgument } from "../../api/launch.js";
import { isComplex } from "../../dtype/dtypes.js";
import { workingOf } from "../../dtype/promotion.js";
import { conjugate } from "../../ir/complex-parts.js";
import { apartFrom, mapInto, type Compute } from "../../kernels/map.js";
import { multiplyInto, ONE, scaled, swapLastAxes, type Factor } from "../../kernels/product.js";
import { widened } from "../../kernels/reduction.js";
import { ceilDiv } from "../../layout/shape.js";
import type { SliceRange } from "../../layout/slicing.js";
import { coreRank, type Matrix } from "../formats.js";
import { DIAGONAL_BLOCK, eliminate, substitute, type Rows, type System } from "./substitution.js";

/** The most rows that one launch solves. Beyond it, products that fill the device do better. */
const LONGEST_SUBSTITUTION = 8 * DIAGONAL_BLOCK;

const MINUS_ONE = new ScalarArgument(-1);

/** `eliminate` as a matrix product, for a triangle in the general format. */
function subtractProduct(planner: Planner, system: System, solved: Rows, stop: number): void {
  const { matrix, residual, solution } = system;
  const [known, rest] = [solved, { start: solved.stop, stop }].map((rows): SliceRange =>
    matrix.above === 0 ? rows : { start: matrix.rows - rows.stop, stop: matrix.rows - rows.start },
  );
  const [block, unknowns] = [
    matrix.data.slice("...", rest, known),
    solution.slice("...", known, ":"),
  ];
  multiplyInto(planner, block, unknowns, residual.slice("...", rest, ":"), MINUS_ONE, ONE);
}

function solveRows(planner: Planner, system: System, { start, stop }: Rows): void {
  const longest = Math.min(LONGEST_SUBSTITUTION, 8 * planner.profile.longestChain);
  if (stop - start <= longest) return substitute(planner, system, { start, stop });
  const first = { start, stop: start + longest * ceilDiv(stop - start, 2 * longest) };
  solveRows(planner, system, first);
  (system.matrix.format === "general" ? subtractProduct : eliminate)(planner, system, first, stop);
  solveRows(planner, system, { start: first.stop, stop });
}

const enter: Compute<boolean> = ([b, alpha], conjugates) => {
  const side = scaled(alpha, widened(b));
  return [conjugates ? conjugate(side) : side];
};

/** An `alpha` of 0 must hide even a singular matrix. */
const leave: Compute<boolean> = ([x, alpha], conjugates) => [
  alpha
    .astype(x.dtype)
    .eq(0)
    .select(0, conjugates ? conjugate(x) : x),
];

/**
 * Solves `matrix · out = alpha · b`, for `b` and `out` of shape `[..., n, columns]`. Batch axes
 * broadcast to those of `out`, which may overlap the others.
 */
export const solveInto = /* @__PURE__ */ asOneStep(function (
  planner: Planner,
  matrix: Matrix,
  b: GpuArray,
  out: GpuArray,
  alpha: Factor = ONE,
): void {
  if (out.size === 0) return;
  const dtype = workingOf(out.dtype);
  const [rowStep, columnStep] = out.strides.slice(-2).map(Math.abs);
  const allocateLikeOut = (): GpuArray =>
    rowStep < columnStep
      ? swapLastAxes(planner.allocate(swapLastAxes(out).shape, dtype))
      : planner.allocate(out.shape, dtype);

  // conj(a) · x = b is a · conj(x) = conj(b), which spares the products a conjugated copy of a.
  const conjugates = isComplex(dtype) && matrix.isConjugated === 1;
  const isDirect = dtype === out.dtype && !conjugates && !isGpuArray(alpha) && !alpha.isZero;
  const residual = allocateLikeOut();
  const solution = isDirect ? out : allocateLikeOut();
  const data = apartFrom(planner, matrix.data, [solution]).broadcastTo([
    ...out.shape.slice(0, -2),
    ...matrix.data.shape.slice(-coreRank(matrix.format)),
  ]);
  mapInto(planner, enter, [b, alpha], [residual], conjugates);
  const system = { matrix: { ...matrix, data, isConjugated: 0 }, residual, solution };
  solveRows(planner, system, { start: 0, stop: matrix.rows });
  if (!isDirect) mapInto(planner, leave, [solution, alpha], [out], conjugates);
});
