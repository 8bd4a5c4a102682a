import {
  isfinite,
  jit,
  logicalAnd,
  vecdot,
  where,
  type DType,
  type GpuArray,
} from "@gpuarray/core";
import { checkOptions, results } from "@gpuarray/core/library";
import { iterate, solveBy, type Cycle, type Method, type Solution } from "./cycles.js";
import { apply, checkSystem, SOLVER_OPTIONS } from "./system.js";
import type { LinearOperator, Operators, Solved, SolverOptions, Vector } from "./system.js";

interface Search {
  readonly direction: Vector;
  /** The residual's product with its preconditioned self. */
  readonly rho: Vector;
}

/** Moves along the direction, whose product with the matrix is `image`, unless that breaks down. */
const advance = jit(function cgAdvance(
  cycle: Cycle,
  { direction, rho }: Search,
  image: Vector,
): void {
  const { residual, correction, progress } = cycle;
  const [steps, isActive] = [progress.slice(0), progress.slice(1)];
  const alpha = rho.div(vecdot(direction, image));
  const moves = logicalAnd(isActive, isfinite(alpha));
  correction.assign(where(moves, correction.add(direction.mul(alpha)), correction));
  residual.assign(where(moves, residual.sub(image.mul(alpha)), residual));
  steps.add(moves, { out: steps });
  isActive.assign(moves);
});

/** Finds the next direction from the `preconditioned` residual, unless the goal is reached. */
const turn = jit(function cgTurn(cycle: Cycle, search: Search, preconditioned: Vector): void {
  const { residual, goal, progress } = cycle;
  const { direction, rho } = search;
  const next = vecdot(residual, preconditioned);
  const goesOn = logicalAnd(progress.slice(1), vecdot(residual, residual).abs().gt(goal.mul(goal)));
  direction.assign(where(goesOn, preconditioned.add(direction.mul(next.div(rho))), direction));
  rho.assign(next);
  progress.slice(1).assign(goesOn);
});

function cgStep({ a, preconditioner }: Operators, cycle: Cycle, search: Search): void {
  advance(cycle, search, apply(a, search.direction));
  turn(cycle, search, apply(preconditioner, cycle.residual));
}

const wholeStep = jit(cgStep);

const conjugateGradients: Method = async (operators, cycle, limit) => {
  const { device, shape, dtype } = cycle.residual;
  using search = device.scope(() => {
    const first = { direction: device.zeros(shape, { dtype }), rho: device.ones([], { dtype }) };
    turn(cycle, first, apply(operators.preconditioner, cycle.residual));
    return results(first);
  });
  // A trace would freeze what a caller's function has captured, for later solves too.
  const isTraceable = Object.values(operators).every((own) => typeof own !== "function");
  return await iterate(cycle, limit, () =>
    (isTraceable ? wholeStep : cgStep)(operators, cycle, search),
  );
};

/**
 * Solves a·x = b by conjugate gradients. `a` and any preconditioner must be Hermitian and positive
 * definite. A breakdown or a NaN gives `converged: false`.
 */
export function cg<B extends DType, A extends DType = B>(
  a: LinearOperator<NoInfer<Solved<B, B>>, A>,
  b: GpuArray<B>,
  options?: SolverOptions<NoInfer<Solved<B, A>>>,
): Promise<Solution<Solved<B, A>>>;
export async function cg(a: unknown, b: GpuArray, options?: object): Promise<Solution> {
  const given = checkOptions<SolverOptions>("cg", options, SOLVER_OPTIONS);
  return solveBy(conjugateGradients, checkSystem("cg", a, b, given));
}
