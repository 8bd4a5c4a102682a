// Square systems, and the factors that solve them.
import { customVjp, any, DTypeError, logicalOr, ShapeError } from "@gpuarray/core";
import type { DType, GpuArray, Promote, Results } from "@gpuarray/core";
import {
  checkArray,
  checkChoice,
  checkFlag,
  checkOptions,
  results,
  show,
} from "@gpuarray/core/library";
import { trsm, type Transpose } from "./algorithms/blas.js";
import { factorCholesky } from "./algorithms/cholesky.js";
import { factorLu, hasZeroPivot, invert, solveSystem, substitute } from "./algorithms/lu.js";
import { solving } from "./algorithms/systems.js";
import { checkMatrix, checkRightSide, checkSquare } from "./arguments.js";
import type { Computed } from "./dtypes.js";
import { folded, ofSystem, triangleOf, withMirror } from "./gradients.js";
import { identityLike, inDType, sidesOf, transposed } from "./matrices.js";
import { type Fallible, fallible, routine, SINGULAR, type CheckOption } from "./routine.js";

type System<More extends unknown[] = []> = Fallible<[a: GpuArray, b: GpuArray, ...More], "x">;

const runSolve: System = customVjp(
  fallible("solve", SINGULAR, solveSystem),
  (g, { x }, check, a, b) => [
    null,
    ...ofSystem([a, b, x, g.x], (own) => runSolve(check, transposed(a), own).x),
  ],
);

/** The x for which a·x = b, by LU with partial pivoting. A 1-D `b` is a vector. Batch axes broadcast. */
export function solve<A extends DType, B extends DType>(
  a: GpuArray<A>,
  b: GpuArray<B>,
  options?: CheckOption,
): GpuArray<Promote<Computed<A>, Computed<B>>>;
export function solve(a: GpuArray, b: GpuArray, options?: CheckOption): GpuArray {
  const { check } = checkOptions("solve", options, ["check"]);
  return runSolve(check, checkSquare("solve", "a", a), checkRightSide("solve", a, b)).x;
}

export const inverting = (name: string): Fallible<[GpuArray], "x"> =>
  customVjp(fallible(name, SINGULAR, invert), (g, { x }) => [
    null,
    transposed(x).matmul(g.x).matmul(transposed(x)).neg(),
  ]);

const runInv = inverting("inv");

/** The inverse of each matrix. */
export function inv<D extends DType>(a: GpuArray<D>, options?: CheckOption): GpuArray<Computed<D>>;
export function inv(a: GpuArray, options?: CheckOption): GpuArray {
  const { check } = checkOptions("inv", options, ["check"]);
  return runInv(check, checkSquare("inv", "a", a)).x;
}

/** LAPACK's layout: U, with L below it without its diagonal of ones. Row i was swapped with row `pivots[i]`. */
export interface LuFactors<D extends DType = DType> {
  readonly lu: GpuArray<D>;
  readonly pivots: GpuArray<"int32">;
}

const runLuFactor = routine("luFactor", (a: GpuArray) => factorLu(a));

/** The LU factors of each matrix, with partial pivoting. A singular one has a zero on the diagonal of `lu`. */
export function luFactor<D extends DType>(a: GpuArray<D>): Results<LuFactors<Computed<D>>>;
export function luFactor(a: GpuArray): object {
  return results({ ...runLuFactor(checkMatrix("luFactor", "a", a)) });
}

const runLuSolve = fallible(
  "luSolve",
  `${SINGULAR}, or has a pivot that is not one of its rows`,
  (lu: GpuArray, pivots: GpuArray, given: GpuArray) =>
    solving(lu, given, (b, dtype) => {
      const { x, failed } = substitute({ lu: inDType(lu, dtype), pivots }, b);
      const isStray = logicalOr(pivots.lt(0), pivots.ge(sidesOf(lu)[0]));
      return { x, failed: logicalOr(failed, any(isStray, { axis: -1 })) };
    }),
);

/** `solve`, from what `luFactor` gave. */
export function luSolve<A extends DType, B extends DType>(
  factors: LuFactors<A>,
  b: GpuArray<B>,
  options?: CheckOption,
): GpuArray<Promote<Computed<A>, Computed<B>>>;
export function luSolve(
  factors: Partial<LuFactors> | undefined,
  b: GpuArray,
  options?: CheckOption,
): GpuArray {
  const { check } = checkOptions("luSolve", options, ["check"]);
  const lu = checkSquare("luSolve", "factors.lu", factors?.lu);
  const pivots = checkArray("luSolve", "factors.pivots", factors?.pivots);
  const shape = lu.shape.slice(0, -1);
  if (pivots.dtype !== "int32")
    throw new DTypeError(`luSolve: pivots must be int32, not ${pivots.dtype}. Use astype.`);
  if (pivots.shape.join() !== shape.join())
    throw new ShapeError(
      `luSolve: pivots must have shape ${show(shape)}, not ${show(pivots.shape)}.`,
    );
  return runLuSolve(check, lu, pivots, checkRightSide("luSolve", lu, b)).x;
}

interface TriangleOptions extends CheckOption {
  /** Which triangle is read, and holds the factor. The other one may hold anything. */
  readonly upper?: boolean;
}

const runCholesky = customVjp(
  fallible("cholesky", "is not positive definite", (a: GpuArray, upper: boolean) => {
    // The transpose of a Hermitian matrix is Hermitian too, and its lower factor is the transpose of U.
    const { factor, failed } = factorCholesky(upper ? transposed(a) : a);
    return { factor: upper ? transposed(factor) : factor, failed };
  }),
  (g, { factor }, check, _, upper) => {
    const [l, cotangent] = [factor, g.factor].map((own) => (upper ? transposed(own) : own));
    const product = transposed(l).matmul(triangleOf(cotangent, false));
    const halved = triangleOf(product, false).sub(product.mul(identityLike(l)).mul(0.5));
    const solveLeft = (b: GpuArray): GpuArray =>
      runTriangular(check, l, b, { upper: false, trans: "transpose" }).x;
    return [null, folded(solveLeft(transposed(solveLeft(halved))), upper)];
  },
);

/** The lower triangular L for which L·Lᴴ = a, or with `upper` the U for which Uᴴ·U = a. */
export function cholesky<D extends DType>(
  a: GpuArray<D>,
  options?: TriangleOptions,
): GpuArray<Computed<D>>;
export function cholesky(a: GpuArray, options?: TriangleOptions): GpuArray {
  const { check, upper = false } = checkOptions("cholesky", options, ["upper", "check"]);
  return runCholesky(check, checkSquare("cholesky", "a", a), checkFlag("cholesky", "upper", upper))
    .factor;
}

const uploOf = (upper: boolean): "upper" | "lower" => (upper ? "upper" : "lower");

const runChoSolve: System<[upper: boolean]> = customVjp(
  fallible("choSolve", SINGULAR, (factor: GpuArray, given: GpuArray, upper: boolean) =>
    solving(factor, given, (b, dtype) => {
      const [a, uplo] = [inDType(factor, dtype), uploOf(upper)] as const;
      const y = trsm(a, b, { uplo, trans: upper ? "conjugate" : "none" });
      return {
        x: trsm(a, y, { uplo, trans: upper ? "none" : "conjugate" }),
        failed: hasZeroPivot(a),
      };
    }),
  ),
  (g, { x }, check, factor, b, upper) => {
    const [whole, ofB] = ofSystem(
      [factor, b, x, g.x],
      (own) => runChoSolve(check, factor, own, upper).x,
    );
    const [both, stored] = [withMirror(whole), triangleOf(factor, upper)];
    return [null, triangleOf(upper ? stored.matmul(both) : both.matmul(stored), upper), ofB];
  },
);

/** `solve`, from what `cholesky` gave with the same `upper`. */
export function choSolve<A extends DType, B extends DType>(
  factor: GpuArray<A>,
  b: GpuArray<B>,
  options?: TriangleOptions,
): GpuArray<Promote<Computed<A>, Computed<B>>>;
export function choSolve(factor: GpuArray, b: GpuArray, options?: TriangleOptions): GpuArray {
  const { check, upper = false } = checkOptions("choSolve", options, ["upper", "check"]);
  checkRightSide("choSolve", checkSquare("choSolve", "factor", factor), b);
  return runChoSolve(check, factor, b, checkFlag("choSolve", "upper", upper)).x;
}

const TRANSPOSES = ["none", "transpose", "conjugate"] as const;

interface TriangularOptions extends CheckOption {
  /** Which triangle is read. The other one may hold anything. */
  readonly upper: boolean;
  /** Solves with a, aᵀ or aᴴ. */
  readonly trans?: Transpose;
  /** Takes the diagonal as ones, without reading it. */
  readonly unitDiagonal?: boolean;
}

const runTriangular: System<[TriangularOptions]> = customVjp(
  fallible(
    "solveTriangular",
    SINGULAR,
    (a: GpuArray, given: GpuArray, { upper, trans, unitDiagonal }: TriangularOptions) =>
      solving(a, given, (b, dtype) => ({
        x: trsm(inDType(a, dtype), b, {
          uplo: uploOf(upper),
          trans,
          diag: unitDiagonal ? "unit" : "nonunit",
        }),
        failed: unitDiagonal ? a.device.zeros([], { dtype: "int32" }) : hasZeroPivot(a),
      })),
  ),
  (g, { x }, check, a, b, options) => {
    const isTransposed = options.trans !== "none";
    const opposite = { ...options, trans: isTransposed ? "none" : "transpose" } as const;
    const [whole, ofB] = ofSystem(
      [a, b, x, g.x],
      (own) => runTriangular(check, a, own, opposite).x,
    );
    return [
      null,
      triangleOf(isTransposed ? transposed(whole) : whole, options.upper, options.unitDiagonal),
      ofB,
    ];
  },
);

/** `solve` for a triangular matrix. */
export function solveTriangular<A extends DType, B extends DType>(
  a: GpuArray<A>,
  b: GpuArray<B>,
  options: TriangularOptions,
): GpuArray<Promote<Computed<A>, Computed<B>>>;
export function solveTriangular(a: GpuArray, b: GpuArray, options: TriangularOptions): GpuArray {
  const name = "solveTriangular";
  const given = checkOptions(name, options, ["upper", "trans", "unitDiagonal", "check"]);
  const { upper, trans = "none", unitDiagonal = false, check } = given;
  return runTriangular(check, checkSquare(name, "a", a), checkRightSide(name, a, b), {
    upper: checkFlag(name, "upper", upper),
    trans: checkChoice(name, "trans", trans, TRANSPOSES),
    unitDiagonal: checkFlag(name, "unitDiagonal", unitDiagonal),
  }).x;
}
