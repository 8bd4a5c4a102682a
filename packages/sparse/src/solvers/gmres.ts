import { blas, elementwise, norm, type DType, type GpuArray } from "@gpuarray/core";
import { checkInteger, checkOptions, results } from "@gpuarray/core/library";
import { rotate } from "../kernels/rotations.js";
import { iterate, solveBy, type Cycle, type Solution } from "./cycles.js";
import { apply, checkSystem, SOLVER_OPTIONS } from "./system.js";
import type { LinearOperator, Operators, Solved, SolverOptions, Vector } from "./system.js";

/** Steps go on for a while after an exact solution, and should not hand a caller's function 0 / 0. */
const normalize = elementwise((x, length) => length.gt(0).select(x.div(length), 0));

/** Takes out of `w` its parts along the rows of `basis`, and gives their sizes. */
function orthogonalize(w: Vector, basis: Vector): Vector {
  const parts = blas.gemv(basis.T, w, { trans: "conjugate" });
  blas.gemv(basis.T, parts, { alpha: -1, beta: 1, out: w });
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
      triangle: device.zeros([limit, limit], { dtype }),
      rotations: device.empty([limit, 2], { dtype }),
      target: device.ones(limit + 1, { dtype }),
    }),
  );
  const { basis, ...problem } = arrays;
  basis.slice(0).assign(residual);

  const steps = await iterate(cycle, limit, (j) => {
    const known = basis.slice({ stop: j + 1 });
    const w = residual.assign(apply(a, apply(preconditioner, basis.slice(j))));
    // Twice is as accurate as going a row at a time, in a few launches for any number of rows.
    const column = orthogonalize(w, known).add(orthogonalize(w, known));
    const below = norm(w);
    normalize(w, below, { out: basis.slice(j + 1) });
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
  );
}
