import { blas, cdist, divide, elementwise, exp, reduction, type GpuArray } from "@gpuarray/core";

type Matrix = GpuArray<"float32">;

const affinity = elementwise((cost, epsilon) => exp(cost.div(epsilon).neg()));

/** The cost of the plan diag(u) · kernel · diag(v), without ever storing that plan. */
const planCost = reduction({
  map: (u, kernel, v, cost) => u.mul(kernel).mul(v).mul(cost),
  identity: 0,
  combine: (a, b) => a.add(b),
});

/**
 * The cost of moving the rows of `source` onto the rows of `target`, each with an equal share of the
 * mass, by entropy-regularised optimal transport. Smaller `epsilon` gives a sharper plan.
 */
export function transportCost(
  source: Matrix,
  target: Matrix,
  epsilon: number,
  steps: number,
): Matrix {
  const { device } = source;
  const [m, n] = [source.shape[0], target.shape[0]];
  return device.scope(() => {
    const cost = cdist(source, target, { metric: "sqeuclidean" });
    const kernel = affinity(cost, epsilon);
    const [u, v] = [device.ones(m), device.ones(n)];
    // Recording runs the first step. The others repeat its launches with almost no host work.
    using step = device.record(() => {
      // Scale the rows to their masses, then the columns to theirs.
      divide(1 / m, blas.gemv(kernel, v, { out: u }), { out: u });
      divide(1 / n, blas.gemv(kernel.T, u, { out: v }), { out: v });
    });
    for (let done = 1; done < steps; done++) step.replay();
    return planCost(u.slice(":", null), kernel, v, cost);
  });
}
