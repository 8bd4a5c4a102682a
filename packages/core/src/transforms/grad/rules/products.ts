// Matrix products, and the BLAS routines on dense matrices.
import { run } from "../../../api/arguments.js";
import { isGpuArray, type GpuArray, type Precision } from "../../../api/array.js";
import type { Update } from "../../../blas/arguments.js";
import { transposed, type Matrix } from "../../../blas/formats.js";
import { planRotg, planRotmg } from "../../../blas/level1/givens.js";
import { planGer } from "../../../blas/level2/outer.js";
import { multiplyByStripes } from "../../../blas/level2/stripes.js";
import { planUpdate } from "../../../blas/level2/symmetric-updates.js";
import { planRankK } from "../../../blas/level3/rank-k.js";
import { multiplyStructured } from "../../../blas/level3/structured-product.js";
import { solveInto } from "../../../blas/triangular/solve.js";
import type { Planner } from "../../../api/context.js";
import { UnsupportedError } from "../../../errors.js";
import { multiplyInto, ONE, swapLastAxes, ZERO, type Factor } from "../../../kernels/product.js";
import { range, sizeOf } from "../../../layout/shape.js";
import { where } from "../../../ops/elementwise/selection.js";
import { matmul } from "../../../ops/shapes/matmul.js";
import { like, ruleOf, type ArgsOf, type BodyRule, type Pullback } from "../step.js";
import { positions, times } from "./arrays.js";

const scaledBy = (factor: Factor, x: GpuArray): GpuArray =>
  !isGpuArray(factor) && factor.isOne ? x : times(factor, x);

/** `alpha · total + beta · out`, where with no beta `out` is not read. */
export function updated(total: GpuArray, { alpha, beta, out }: Update): GpuArray {
  const own = scaledBy(alpha, total);
  return !out || (!isGpuArray(beta) && beta.isZero) ? own : own.add(scaledBy(beta, out));
}

/** `left · right`, summed over the batch axes along which `x` is broadcast. They join the axis of the product. */
function productFor(x: GpuArray, left: GpuArray, right: GpuArray, precision?: Precision): GpuArray {
  const rank = Math.max(left.ndim, right.ndim) - 2;
  const lengthOf = (own: GpuArray, axis: number): number => own.shape.at(axis - rank - 2) ?? 1;
  const isShared = (axis: number): boolean =>
    lengthOf(x, axis) === 1 && lengthOf(left, axis) === lengthOf(right, axis);
  const [summed, kept] = [true, false].map((wanted) =>
    range(rank).filter((axis) => isShared(axis) === wanted),
  );
  const [a, b] = [swapLastAxes(left), right].map((own) => {
    const shape = range(rank + 2).map((axis) => lengthOf(own, axis));
    const batch = shape.slice(0, rank).map((length, axis) => (isShared(axis) ? 1 : length));
    const depth = sizeOf([...summed, rank].map((axis) => shape[axis]));
    return own
      .reshape(shape)
      .transpose([...kept, ...summed, rank, rank + 1])
      .reshape([...batch, depth, shape[rank + 1]]);
  });
  return matmul(swapLastAxes(a), b, { precision });
}

function pullProduct(
  { g, give }: Pullback,
  ...[a, b, out, alpha = ONE, beta = ZERO, precision]: ArgsOf<typeof multiplyInto>
): void {
  const own = scaledBy(alpha, g);
  give(a, () => productFor(a, own, swapLastAxes(b), precision));
  give(b, () => productFor(b, swapLastAxes(a), own, precision));
  give(alpha, () => times(g, matmul(a, b, { precision })));
  if (isGpuArray(beta) || !beta.isZero) give(out, () => scaledBy(beta, g));
  give(beta, () => times(g, out));
}

/** How far each element of a square matrix is inside a triangle: 0 on the diagonal, and negative outside. */
const depthIn = (beside: GpuArray, order: number, isLower: boolean): GpuArray =>
  positions(beside, [order, order], {
    shape: [order, order],
    strides: isLower ? [1, -1] : [-1, 1],
    offset: 0,
  });

function checkDense(operation: string, format: Matrix["format"]): void {
  if (format === "general") return;
  throw new UnsupportedError(
    `grad: ${operation} has no gradient rule, since its matrix is in ${format} storage. ` +
      `Use the routine for a dense one, or give it a rule with customVjp.`,
  );
}

/** Every element of a matrix of which one triangle is stored. */
function denseOf({ data, structure, rows, above, isUnit }: Matrix): GpuArray {
  const depth = depthIn(data, rows, above === 0);
  if (structure !== "triangular") return where(depth.lt(0), swapLastAxes(data), data);
  return where(depth.lt(0), 0, isUnit ? where(depth.eq(0), 1, data) : data);
}

/** What a routine that updates one triangle of `out` leaves there. */
const inTriangle = (whole: GpuArray, isLower: boolean, out: GpuArray | undefined): GpuArray =>
  where(depthIn(whole, whole.shape[whole.ndim - 1], isLower).lt(0), out ?? 0, whole);

/** `a · bᵀ + b · aᵀ`, or with no `b`, `a · aᵀ`. */
function symmetricProduct(a: GpuArray, b: GpuArray | undefined): GpuArray {
  const product = matmul(a, swapLastAxes(b ?? a));
  return b ? product.add(swapLastAxes(product)) : product;
}

const asColumn = (x: GpuArray): GpuArray => x.slice("...", null);

function planSolution(planner: Planner, b: GpuArray, matrix: Matrix): GpuArray {
  const out = planner.allocate(b.shape, b.dtype);
  solveInto(planner, matrix, b, out);
  return out;
}

export const productRules = (): BodyRule[] => [
  ruleOf(multiplyInto, pullProduct, (...args) => [args[2]]),

  ruleOf(
    multiplyStructured,
    like(({ matrix, source, target, alpha, beta }) =>
      updated(matmul(denseOf(matrix), source), { alpha, beta, out: target }),
    ),
    ({ target }) => [target],
  ),

  ruleOf(
    multiplyByStripes,
    (back, { format }) => {
      checkDense(back.operation, format);
      back.through((matrix: Matrix, x: GpuArray, out: GpuArray, alpha: Factor, beta: Factor) =>
        updated(matmul(denseOf(matrix), asColumn(x)).slice("...", 0), { alpha, beta, out }),
      );
    },
    (...args) => [args[2]],
  ),

  ruleOf(
    planGer,
    like((x, y, _, alpha, out) =>
      updated(asColumn(x).mul(y.slice("...", null, ":")), { alpha, beta: ONE, out }),
    ),
  ),

  ruleOf(planUpdate, (back, _, { format, uplo }) => {
    checkDense(back.operation, format);
    back.through((vectors: GpuArray[], __: unknown, alpha: Factor, out: GpuArray) => {
      const [x, y] = vectors.map(asColumn);
      return inTriangle(
        updated(symmetricProduct(x, y), { alpha, beta: ONE, out }),
        uplo === "lower",
        out,
      );
    });
  }),

  ruleOf(
    planRankK,
    like((a, b, { trans, uplo }, update) => {
      const [left, right] = [a, b].map((x) => (x && trans !== "none" ? swapLastAxes(x) : x));
      return inTriangle(
        updated(symmetricProduct(left as GpuArray, right), update),
        uplo === "lower",
        update.out,
      );
    }),
  ),

  ruleOf(
    solveInto,
    ({ operation, g, results: [x], give }, matrix, b, _, alpha = ONE) => {
      const { data, format, rows, above, isUnit } = matrix;
      const solved = run(operation, planSolution, g, transposed(matrix, "transpose"));
      give(b, () => scaledBy(alpha, solved));
      give(alpha, () => times(solved, b));
      give(data, () => {
        checkDense(operation, format);
        const whole = productFor(data, solved, swapLastAxes(x)).neg();
        return where(depthIn(data, rows, above === 0).lt(isUnit), 0, whole);
      });
    },
    (...args) => [args[2]],
  ),

  // They pick among formulas by their operands, and some of those are right at one point alone.
  ruleOf(planRotg, "unknown"),
  ruleOf(planRotmg, "unknown"),
];
