// What `gpuarray bench` times. bench/pytorch.py has those that PyTorch can do, under the same names.
import { blas, cdist, type Device, type GpuArray } from "@gpuarray/core";

/** A random matrix on the device, and the same numbers on the host. */
export interface Matrix {
  readonly array: GpuArray<"float32">;
  at(i: number, j: number): number;
}

export interface Workload {
  readonly name: string;
  readonly shapes: readonly (readonly [rows: number, columns: number])[];
  /** The least that must move through memory, or the arithmetic, whichever bounds the time. */
  readonly work: { readonly bytes: number } | { readonly flops: number };
  run(...arrays: GpuArray<"float32">[]): GpuArray<"float32">;
  /** One element of the result, in float64. A 1-D result is one row, and a 0-d one is one element. */
  expected(inputs: readonly Matrix[], i: number, j: number): number;
}

export function randomMatrix(device: Device, [rows, columns]: readonly [number, number]): Matrix {
  const data = new Float32Array(rows * columns).map(() => Math.random());
  return {
    array: device.array(data, { shape: [rows, columns] }),
    at: (i, j) => data[i * columns + j],
  };
}

function total(count: number, term: (index: number) => number): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += term(index);
  return sum;
}

const N = 8192;
const SQUARE = [N, N] as const;
const BYTES = 4 * N * N;
const BAND = 2 ** 20;
const POINTS = [N, 128] as const;

const add = (name: string, shape: readonly [number, number]): Workload => ({
  name,
  shapes: [shape, shape],
  work: { bytes: 12 * shape[0] * shape[1] },
  run: (a, b) => a.add(b),
  expected: ([a, b], i, j) => a.at(i, j) + b.at(i, j),
});

export const WORKLOADS: readonly Workload[] = [
  {
    name: "copy 8192x8192",
    shapes: [SQUARE],
    work: { bytes: 2 * BYTES },
    run: (a) => a.copy(),
    expected: ([a], i, j) => a.at(i, j),
  },
  add("add 1024", [1, 1024]),
  add("add 8192x8192", SQUARE),
  {
    name: "sum 8192x8192",
    shapes: [SQUARE],
    work: { bytes: BYTES },
    run: (a) => a.sum(),
    expected: ([a]) => total(N * N, (index) => a.at(0, index)),
  },
  {
    name: "sum 8192x8192 axis 0",
    shapes: [SQUARE],
    work: { bytes: BYTES },
    run: (a) => a.sum({ axis: 0 }),
    expected: ([a], _, j) => total(N, (p) => a.at(p, j)),
  },
  {
    name: "sum 8192x8192 axis 1",
    shapes: [SQUARE],
    work: { bytes: BYTES },
    run: (a) => a.sum({ axis: 1 }),
    expected: ([a], _, j) => total(N, (p) => a.at(j, p)),
  },
  {
    name: "gbmv 1048576, kl = ku = 16",
    shapes: [
      [33, BAND],
      [1, BAND],
    ],
    work: { bytes: 4 * 35 * BAND },
    run: (ab, x) => blas.gbmv(ab, x, { kl: 16, ku: 16 }),
    expected: ([ab, x], _, i) =>
      total(33, (row) => {
        const j = i + 16 - row;
        return j >= 0 && j < BAND ? ab.at(row, j) * x.at(0, j) : 0;
      }),
  },
  {
    name: "matmul 4096x4096x4096",
    shapes: [
      [4096, 4096],
      [4096, 4096],
    ],
    work: { flops: 2 * 4096 ** 3 },
    run: (a, b) => a.matmul(b),
    expected: ([a, b], i, j) => total(4096, (p) => a.at(i, p) * b.at(p, j)),
  },
  {
    name: "cdist 8192x8192x128 manhattan",
    shapes: [POINTS, POINTS],
    work: { flops: 2 * N * N * 128 },
    run: (a, b) => cdist(a, b, { metric: "manhattan" }),
    expected: ([a, b], i, j) => total(128, (p) => Math.abs(a.at(i, p) - b.at(j, p))),
  },
  {
    name: "cdist 8192x8192x128 euclidean",
    shapes: [POINTS, POINTS],
    work: { flops: 3 * N * N * 128 },
    run: (a, b) => cdist(a, b, { metric: "euclidean" }),
    expected: ([a, b], i, j) => Math.sqrt(total(128, (p) => (a.at(i, p) - b.at(j, p)) ** 2)),
  },
];
