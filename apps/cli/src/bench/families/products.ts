import { blas } from "@gpuarray/core";
import { bytesOf, describe, input, shapeOf, total, type Input } from "../inputs.js";
import { byElement, TOLERANCE } from "../probes.js";
import { calling, floats, type Workload } from "../workload.js";

export function matmul(x: Input, y = x, unit = TOLERANCE[x.dtype]): Workload {
  const [[m, k], [, n]] = [shapeOf(x), shapeOf(y)];
  // Vendors' kernels may add a long row from left to right, so the error grows with its length.
  const tolerance = unit * Math.max(1, Math.sqrt(k / 2 ** 14));
  return {
    name: `matmul ${describe(x)}${y === x ? "" : ` by ${describe(y)}`}`,
    operation: "matmul",
    inputs: [x, y],
    work: { flops: 2 * m * n * k },
    start: calling((a, b) => a.matmul(b)),
    oracle: byElement([m, n], tolerance, ([a, b], i, j) => total(k, (p) => a(i, p) * b(p, j))),
  };
}

/** Its factors keep as many bits as float16's. */
export const tf32Matmul = (x: Input): Workload => ({
  ...matmul(x, x, TOLERANCE.float16),
  name: `matmul ${describe(x)}, tf32`,
  operation: "tf32Matmul",
  start: calling((a, b) => a.matmul(b, { precision: "tf32" })),
});

export const gemv = (n: number): Workload => ({
  name: `gemv ${n}×${n}`,
  operation: "gemv",
  inputs: [input([n, n]), input([n])],
  work: { bytes: 4 * n * (n + 2) },
  start: calling((a, x) => blas.gemv(floats(a), floats(x))),
  oracle: byElement([n], TOLERANCE.float32, ([a, x], i) => total(n, (p) => a(i, p) * x(p))),
});

export const gemvBatch = (count: number, n: number): Workload => ({
  ...gemv(n),
  name: `gemv, ${count} of ${n}×${n}`,
  operation: "gemvBatch",
  inputs: [input([count, n, n]), input([count, n])],
  work: { bytes: 4 * count * n * (n + 2) },
  oracle: byElement([count, n], TOLERANCE.float32, ([a, x], b, i) =>
    total(n, (p) => a(b, i, p) * x(b, p)),
  ),
});

export const gerBatch = (count: number, n: number): Workload => ({
  name: `ger, ${count} of ${n}×${n}`,
  operation: "gerBatch",
  inputs: [input([count, n, n]), input([count, n]), input([count, n])],
  work: { bytes: 8 * count * n * (n + 1) },
  start(arrays) {
    const [out, x, y] = arrays.map(floats);
    return {
      step: () => void blas.ger(x, y, { out }),
      outputs: () => [blas.ger(x, y, { out })],
    };
  },
  oracle: byElement(
    [count, n, n],
    TOLERANCE.float32,
    ([a, x, y], b, i, j) => a(b, i, j) + x(b, i) * y(b, j),
  ),
});

/** A band of `k` diagonals on each side of the main one. */
export function gbmv(n: number, k: number): Workload {
  const [band, vector] = [input([2 * k + 1, n]), input([n])];
  return {
    name: `gbmv ${n}, kl = ku = ${k}`,
    operation: "gbmv",
    options: { k },
    inputs: [band, vector],
    work: { bytes: bytesOf(band, vector, vector) },
    start: calling((ab, x) => blas.gbmv(floats(ab), floats(x), { kl: k, ku: k })),
    oracle: byElement([n], TOLERANCE.float32, ([ab, x], i) =>
      total(2 * k + 1, (row) => {
        const j = i + k - row;
        return j >= 0 && j < n ? ab(row, j) * x(j) : 0;
      }),
    ),
  };
}
