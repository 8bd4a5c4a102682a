// What the methods share. A solve is a run of cycles, each of which starts from the true residual, so
// the drift of a method's own estimate can never pass for convergence.
import { finfo, norm, type DType, type FloatDType, type GpuArray } from "@gpuarray/core";
import { DISPOSE } from "../dispose.js";
import { apply, type Operators, type System, type Vector } from "./system.js";

/** What a solver found. Disposing it frees `x`. */
export interface Solution<D extends DType = DType> extends Disposable {
  /** The last iterate, whether or not it converged. */
  readonly x: GpuArray<D>;
  /** The steps that it took, each with one product by the matrix. */
  readonly iterations: number;
  /** ‖b − a·x‖ / ‖b‖, computed from `x` itself. */
  readonly residual: number;
  /** Whether `residual` is at most `rtol`. */
  readonly converged: boolean;
  /** Frees `x`. */
  dispose(): void;
}

/** To solve a·correction = residual, roughly. */
export interface Cycle {
  /** Its norm is 1, so that no square of it overflows. The method may overwrite it. */
  readonly residual: Vector;
  /** It starts as zeros. */
  readonly correction: Vector;
  /** The length of residual at which to stop, as a real 0-d array. */
  readonly goal: GpuArray<FloatDType>;
  /** The steps that counted, and whether more are wanted. Once they are not, steps change nothing. */
  readonly progress: GpuArray<"int32">;
}

/** Runs a cycle of at most `limit` steps, and gives how many it took. */
export type Method = (operators: Operators, cycle: Cycle, limit: number) => Promise<number>;

/** Steps are queued in batches, between reads. Those past the end are wasted, so batches start small. */
const batchAfter = (steps: number): number => Math.min(8 + (steps >> 3), 64);

/** Calls `step` until the cycle wants no more, or `limit` times. Gives how many steps counted. */
export async function iterate(
  { progress }: Cycle,
  limit: number,
  step: (index: number) => void,
): Promise<number> {
  for (let queued = 0; ;) {
    const stop = Math.min(queued + batchAfter(queued), limit);
    while (queued < stop) progress.device.scope(() => step(queued++));
    const [steps, isActive] = await progress.data();
    if (!isActive || queued === limit) return steps;
  }
}

async function lengthOf(x: Vector): Promise<number> {
  using length = norm(x);
  return await length.item();
}

/** A cycle aims at least to halve the residual, so that its gain shows. Below ε its estimate means nothing. */
const goalFor = (wanted: number, x: Vector): number =>
  Math.max(Math.min(wanted, 0.5), finfo(x).eps);

function solutionOf(x: Vector, iterations: number, residual: number, rtol: number): Solution {
  const dispose = (): void => x.dispose();
  return { x, iterations, residual, converged: residual <= rtol, dispose, [DISPOSE]: dispose };
}

/** Only rounding can raise the residual of a method that `minimises` it, so such a cycle is undone. */
export async function solveBy(
  method: Method,
  system: System,
  minimises = false,
): Promise<Solution> {
  const { operators, dtype, x0, rtol, maxiter } = system;
  const { device, shape } = system.b;
  // An enclosing scope would end at the first wait.
  using b = system.b.astype(dtype).keep();
  using x = (x0?.astype(dtype) ?? device.zeros(shape, { dtype })).keep();
  using before = minimises ? x.copy().keep() : undefined;
  const scale = await lengthOf(b);
  if (scale === 0) return solutionOf(b.copy(), 0, 0, rtol);

  for (let [iterations, previous] = [0, Infinity]; ;) {
    using residual = device.scope(() => b.sub(apply(operators.a, x)));
    const length = await lengthOf(residual);
    const relative = Number.isFinite(scale) ? length / scale : NaN;
    if (before && length > previous)
      return solutionOf(before.copy(), iterations, previous / scale, rtol);
    // A cycle gains nothing after a breakdown, with a NaN, or at the limit of the dtype's precision.
    const isStuck = !(length < previous);
    if (!(relative > rtol) || isStuck || iterations === maxiter)
      return solutionOf(x.copy(), iterations, relative, rtol);

    using correction = device.zeros(shape, { dtype });
    using goal = device.full([], goalFor(rtol / relative, x), { dtype: finfo(x).dtype });
    using progress = device.arange(2, { dtype: "int32" });
    const cycle = { residual: residual.div(length, { out: residual }), correction, goal, progress };
    iterations += await method(operators, cycle, maxiter - iterations);
    before?.assign(x);
    x.add(correction.mul(length, { out: correction }), { out: x });
    previous = length;
  }
}
