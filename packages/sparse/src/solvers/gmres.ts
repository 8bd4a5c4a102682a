import { blas, elementwise, norm, type DType, type GpuArray } from "@gpuarray/core";
import { checkInteger, checkOptions, results } from "@gpuarray/core/library";
import { rotate } from "../kernels/rotations.js";
import { iterate, solveBy, type Cycle, type Solution } from "./cycles.js";
import { apply, checkSystem, SOLVER_OPTIONS } from "./system.js";
import type { LinearOperator, Operators, Solved, SolverOptions, Vector } from "./system.js";

/** Steps go on for a while after an exact solution, and should not hand a caller's function 0 / 0. */
const normalize = elementwise((x, length) => length.gt(0).select(x.div(length), 0));

/**
 * Takes out of the last row of `basis` its parts along the others, and gives their sizes. This is
 * modified Gram-Schmidt in two passes over the rows: it takes all the products at once, and then
 * corrects them by the rows' products with each other, which `gram` gathers in its upper triangle.
 */
function orthogonalize(basis: Vector, gram: Vector): Vector {
  const [known, j] = [basis.slice(":-1").T, basis.shape[0] - 2];
  const products = gram.slice({ stop: j + 1 }, { stop: j + 2 });
  blas.gemm(known, basis.slice("-2:").T, { transA: "conjugate", out: products.slice(":", "-2:") });
  const parts = blas.trsv(products.slice(":", ":-1"), products.slice(":", -1), {
    uplo: "upper",
    trans: "conjugate",
    diag: "unit",
  });
  blas.gemv(known, parts, { alpha: -1, beta: 1, out: basis.slice(-1) });
  return parts;
}

/** The preconditioner goes on the right, so that what is minimised is the system's own residual. */
async function minimize(
  { a, preconditioner }: Operators,
  cycle: Cycle,
  limit: number,
): Promise<number> {
  const { residual, correction, goal, progress } = cycle;
  const { device, size, dtype } = residual;
  using arrays = device.scope(() =>
    results({
      basis: device.empty([limit + 1, size], { dtype }),
      gram: device.empty([limit, limit + 1], { dtype }),
      triangle: device.zeros([limit, limit], { dtype }),
      rotations: device.empty([limit, 2], { dtype }),
      target: device.ones(limit + 1, { dtype }),
    }),
  );
  const { basis, gram, ...problem } = arrays;
  basis.slice(0).assign(residual);

  const steps = await iterate(cycle, limit, (j) => {
    const next = basis.slice(j + 1).assign(apply(a, apply(preconditioner, basis.slice(j))));
    const column = orthogonalize(basis.slice({ stop: j + 2 }), gram);
    const below = norm(next);
    normalize(next, below, { out: next });
    device
      .compile(rotate(dtype))
      .launch({ column, below, goal, ...problem, progress }, { groups: 1 });
  });
  if (steps === 0) return 0;

  device.scope(() => {
    const taken = { stop: steps };
    const weights = blas.trsv(problem.triangle.slice(taken, taken), problem.target.slice(taken), {
      uplo: "upper",
    });
    correction.assign(apply(preconditioner, blas.gemv(basis.slice(taken).T, weights)));
  });
  return steps;
}

/** The options of `gmres`. */
interface GmresOptions<D extends DType = DType> extends SolverOptions<D> {
  /** The steps between restarts, each of which keeps a vector; 20 by default. */
  readonly restart?: number;
}

/**
 * Solves a·x = b, for any square `a`, by restarted GMRES. Unlike SciPy's, its `maxiter` counts steps and
 * not restarts. A breakdown or a NaN gives `converged: false`.
 */
export function gmres<B extends DType, A extends DType = B>(
  a: LinearOperator<NoInfer<Solved<B, B>>, A>,
  b: GpuArray<B>,
  options?: GmresOptions<NoInfer<Solved<B, A>>>,
): Promise<Solution<Solved<B, A>>>;
export async function gmres(a: unknown, b: GpuArray, options?: object): Promise<Solution> {
  const names = [...SOLVER_OPTIONS, "restart"] as const;
  const { restart = 20, ...shared } = checkOptions<GmresOptions>("gmres", options, names);
  const system = checkSystem("gmres", a, b, shared);
  const longest = Math.min(checkInteger("gmres", "restart", restart, 1), b.size);
  return solveBy(
    (operators, cycle, limit) => minimize(operators, cycle, Math.min(limit, longest)),
    system,
    true,
  );
}
