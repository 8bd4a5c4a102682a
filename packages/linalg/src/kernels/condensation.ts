// One step towards a tridiagonal or a bidiagonal matrix, in two launches. A step leaves its update
// pending, so that the next one applies it and takes its own product in the same pass over memory.
import type { Value } from "@gpuarray/core";
import { realOf } from "../dtypes.js";
import { reflectorFor } from "./householder.js";
import { conjugate, realPart, squaredSize } from "./scalars.js";
import { teamKernel, type Launcher } from "./team-kernel.js";
import type { Matrix, Span } from "./team.js";

/**
 * The rows of the state that steps hand on, which starts as zeros: the reflector v, its τ and vᴴ·a,
 * and the two vectors of the pending update.
 */
const [V, TAU, PRODUCT, LAST_V, W] = [0, 1, 2, 3, 4];
export const STATE_ROWS = 5;

const ROLES = { a: "readwrite", state: "readwrite", j: "int32", first: "int32" } as const;

interface StepKernels {
  readonly reflect: Launcher<typeof ROLES & { readonly taus: "readwrite" }>;
  readonly multiply: Launcher<typeof ROLES>;
}

/**
 * The kernels for a step that clears column `j` below row `first`. A Hermitian matrix is reflected
 * from both sides. Any other is reflected from the left, and transposed between steps.
 */
function stepKernels(isHermitian: boolean): StepKernels {
  const pending = (state: Matrix, column: Value): ((i: Value) => Value) => {
    const [v, w] = [state.get(LAST_V, column), state.get(W, column)];
    if (!isHermitian) return (i) => state.get(W, i).mul(v);
    return (i) =>
      state
        .get(W, i)
        .mul(conjugate(v))
        .add(state.get(LAST_V, i).mul(conjugate(w)));
  };

  const reflect = teamKernel("next reflector", { ...ROLES, taus: "readwrite" }, (team, args) => {
    const { a, state, j, first, taus } = args;
    const [rest, tau]: [Span, Value] = [[j, a.rows], state.get(TAU, 0)];
    const [v, product] = [V, PRODUCT].map((row) => (i: Value) => state.get(row, i));
    const curvature =
      isHermitian && team.sum(rest, realOf(a.dtype), (i) => realPart(product(i).mul(v(i))));
    const w = (i: Value): Value =>
      curvature
        ? tau.mul(conjugate(product(i))).sub(v(i).mul(curvature.mul(squaredSize(tau)).mul(0.5)))
        : conjugate(tau).mul(product(i));
    team.each(rest, (i) => {
      state.set(W, i, w(i));
      state.set(LAST_V, i, v(i));
    });
    team.sync();
    const update = pending(state, j);
    team.each([isHermitian ? j : first, a.rows], (i) => a.set(i, j, a.get(i, j).sub(update(i))));
    team.sync();
    const { beta, tau: next, divisor } = reflectorFor(team, a, (i) => a.get(i, j), first);
    team.sync();
    team.each([first, a.rows], (i) => {
      const [isFirst, below] = [i.eq(first), a.get(i, j).div(divisor)];
      a.set(i, j, isFirst.select(beta, below));
      state.set(V, i, isFirst.select(1, below));
    });
    team.each([0, 1], () => {
      state.set(TAU, 0, next);
      taus.set(j, 0, next);
    });
  });

  const multiply = teamKernel("update and multiply", ROLES, (team, { a, state, j, first }) => {
    const [rows, columns]: Span[] = [first, j.add(1)].map((start) => [start, a.rows]);
    team.columns(columns, (c) => {
      const update = pending(state, c);
      team.rewrite(a, rows, c, (i) => a.get(i, c).sub(update(i)));
    });
    // A thread loads only what it has stored itself.
    team.sumColumns(
      { rows, columns },
      [a.dtype],
      (c) => (i) => [conjugate(state.get(V, i)).mul(a.get(i, c))],
      (c, [sum]) => team.rows([0, 1], () => state.set(PRODUCT, c, sum)),
    );
  });

  return { reflect, multiply };
}

export const STEP_KERNELS = { hermitian: stepKernels(true), general: stepKernels(false) };
