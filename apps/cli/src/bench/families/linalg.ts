// Factors are not unique, so these are checked by residuals. bench/runners/linalg.py does the same.
import { matrixTranspose, norm, type GpuArray } from "@gpuarray/core";
import { cholesky, eigh, inv, qr, solve, svd } from "@gpuarray/linalg";
import { bytesOf, input } from "../inputs.js";
import type { Workload } from "../workload.js";

/** A call, and from its result two sides that should be equal, and the size that they are equal to. */
type Problem = (
  a: GpuArray,
  b: GpuArray,
) => {
  readonly result: Disposable;
  readonly sides: () => [found: GpuArray, wanted: GpuArray, scale?: GpuArray];
};

const sizeOf = (x: GpuArray): GpuArray => norm(x, { axis: [-2, -1] });

const identityLike = (a: GpuArray): GpuArray => a.device.eye(a.shape[1]);

export type Decomposition = "cholesky" | "solve" | "inv" | "qr" | "eigh" | "svd";

const PROBLEMS: Record<Decomposition, Problem> = {
  cholesky(a) {
    const l = cholesky(a);
    return { result: l, sides: () => [l.matmul(matrixTranspose(l)), a] };
  },
  solve(a, b) {
    const x = solve(a, b);
    return { result: x, sides: () => [a.matmul(x), b, sizeOf(x)] };
  },
  inv(a) {
    const x = inv(a);
    return { result: x, sides: () => [a.matmul(x), identityLike(a), sizeOf(x)] };
  },
  qr(a) {
    const result = qr(a);
    return { result, sides: () => [result.q.matmul(result.r), a] };
  },
  eigh(a) {
    const result = eigh(a);
    const { eigenvalues: w, eigenvectors: v } = result;
    return { result, sides: () => [v.mul(w.slice(":", null)).matmul(matrixTranspose(v)), a] };
  },
  svd(a) {
    const result = svd(a, { fullMatrices: false });
    const { u, s, vh } = result;
    return { result, sides: () => [u.mul(s.slice(":", null)).matmul(vh), a] };
  },
};

/** Relative to the matrix. It leaves room for the peers' Jacobi methods, at n·ε of a large one. */
const WORST_RESIDUAL = 5e-3;

/** `cholesky` and `eigh` take AAᵀ + nI, and `solve` one right-hand side. */
export function decomposing(operation: Decomposition, count: number, m: number, n = m): Workload {
  const inputs = [n, 1].map((columns) => input([count, m, columns], { low: -1 }));
  const problem = PROBLEMS[operation];
  return {
    name: `${operation}${count > 1 ? `, ${count} of` : ""} ${m}×${n}`,
    operation,
    inputs,
    work: { bytes: 2 * bytesOf(inputs[0]) },
    oracle: () => [{ output: 0, index: [], value: 0, tolerance: WORST_RESIDUAL, magnitude: 1 }],
    start([given, b], { device, own }) {
      const definite = (): GpuArray =>
        given.matmul(matrixTranspose(given)).add(identityLike(given).mul(n));
      const a =
        operation === "cholesky" || operation === "eigh" ? own(device.scope(definite)) : given;
      const residual = (): GpuArray => {
        const [found, wanted, scale = 1] = problem(a, b).sides();
        return sizeOf(found.sub(wanted)).div(sizeOf(a).mul(scale)).max();
      };
      return {
        step: () => problem(a, b).result[Symbol.dispose](),
        outputs: () => [own(device.scope(residual))],
      };
    },
  };
}
