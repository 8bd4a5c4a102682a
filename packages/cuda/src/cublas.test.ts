// Needs no GPU: a plain loop stands in for cuBLAS, and holds each call to cuBLAS's documented rules.
import type { MatrixProduct, MatrixStrides } from "@gpuarray/core/backend";
import { describe, expect, test } from "vitest";
import { planGemm, type Gemm } from "./cublas.js";

type Buffers = Record<"a" | "b" | "c", Float64Array>;

/** The strides of a batch of matrices with so many rows and columns. */
const LAYOUTS: Record<string, (rows: number, columns: number) => MatrixStrides> = {
  "row-major": (rows, columns) => [rows * columns, columns, 1],
  "column-major": (rows, columns) => [rows * columns, 1, rows],
  "padded row-major": (rows, columns) => [(rows + 1) * (columns + 3), columns + 3, 1],
  "padded column-major": (rows, columns) => [(rows + 2) * (columns + 1), 1, rows + 2],
  interleaved: (_, columns) => [columns, 3 * columns, 1],
};

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** Each [matrix, row, column] of a batch. */
const cellsOf = (batch: number, rows: number, columns: number): number[][] =>
  range(batch).flatMap((s) => range(rows).flatMap((i) => range(columns).map((j) => [s, i, j])));

const locate = (strides: MatrixStrides, ...at: number[]): number =>
  at.reduce((position, coordinate, axis) => position + coordinate * strides[axis], 0);

/** Buffers that end at their last element, with NaN between the elements. */
function buffersFor({ batch, m, n, k, a, b, c }: MatrixProduct): Buffers {
  const filled = (strides: MatrixStrides, rows: number, columns: number): Float64Array => {
    const last = locate(strides, batch - 1, rows - 1, columns - 1);
    const buffer = new Float64Array(last + 1).fill(NaN);
    for (const [serial, at] of cellsOf(batch, rows, columns).entries())
      buffer[locate(strides, ...at)] = (serial * serial + rows) % 23;
    return buffer;
  };
  return { a: filled(a, m, k), b: filled(b, k, n), c: filled(c, m, n) };
}

function multiply({ batch, m, n, k, a, b, c }: MatrixProduct, buffers: Buffers): void {
  for (const [s, i, j] of cellsOf(batch, m, n)) {
    for (const p of range(k))
      buffers.c[locate(c, s, i, j)] +=
        buffers.a[locate(a, s, i, p)] * buffers.b[locate(b, s, p, j)];
  }
}

/** `cublasGemmStridedBatchedEx`, with alpha and beta 1. */
function emulate({ sizes: { batch, m, n, k }, matrices, itemBytes }: Gemm, buffers: Buffers): void {
  const shapes = [
    [m, k],
    [k, n],
    [m, n],
  ];
  const [left, right, result] = matrices.map((matrix, which) => {
    const { operand, isTransposed, leading, batchStride, byteLength } = matrix;
    const name = (["a", "b", "c"] as const)[operand];
    expect(leading).toBeGreaterThanOrEqual(shapes[which][Number(isTransposed)]);
    expect(byteLength).toBe(buffers[name].length * itemBytes);
    const at = (s: number, i: number, j: number): number =>
      s * batchStride + (isTransposed ? j + i * leading : i + j * leading);
    return { cells: buffers[name], at };
  });
  expect(matrices[2]).toMatchObject({ operand: 2, isTransposed: false });
  for (const [s, i, j] of cellsOf(batch, m, n)) {
    for (const p of range(k))
      result.cells[result.at(s, i, j)] +=
        left.cells[left.at(s, i, p)] * right.cells[right.at(s, p, j)];
  }
}

function expectRestated(product: MatrixProduct): void {
  const gemm = planGemm(product);
  if (!gemm) return expect.unreachable(`declined ${JSON.stringify(product)}`);
  const [actual, expected] = [buffersFor(product), buffersFor(product)];
  emulate(gemm, actual);
  multiply(product, expected);
  expect(actual, JSON.stringify(product)).toEqual(expected);
}

const PLAIN: MatrixProduct = {
  dtype: "float32",
  ...{ batch: 3, m: 5, n: 7, k: 6 },
  a: [30, 6, 1],
  b: [42, 7, 1],
  c: [35, 7, 1],
};

describe("planGemm restates", () => {
  test.each(Object.keys(LAYOUTS))("factors of every layout, into a result that is %s", (result) => {
    const layouts = Object.values(LAYOUTS);
    for (const [batch, m, n, k] of [
      [1, 5, 7, 6],
      [3, 7, 5, 9],
      [3, 6, 6, 6],
      [2, 5, 7, 1],
    ]) {
      const c = LAYOUTS[result](m, n);
      for (const a of layouts)
        for (const b of layouts)
          expectRestated({ ...PLAIN, batch, m, n, k, a: a(m, k), b: b(k, n), c });
    }
  });

  test("a factor that the batch shares", () => {
    expectRestated({ ...PLAIN, a: [0, 6, 1] });
    expectRestated({ ...PLAIN, b: [0, 1, 6] });
  });

  test("a single product, whatever its batch strides", () => {
    expectRestated({ ...PLAIN, batch: 1, a: [-30, 6, 1] });
  });

  test.each([
    ["float16", 2, 2, 68],
    ["float32", 4, 0, 68],
    ["float64", 8, 1, 70],
    ["complex64", 8, 4, 68],
    ["complex128", 16, 5, 70],
  ] as const)(
    "%s, to be summed in at least full float32",
    (dtype, itemBytes, dataType, computeType) => {
      expect(planGemm({ ...PLAIN, dtype })).toMatchObject({
        itemBytes,
        sizes: { dataType, computeType },
      });
    },
  );
});

test.each<[string, Partial<MatrixProduct>]>([
  ["integers", { dtype: "int32" }],
  ["a factor with no unit stride", { a: [60, 12, 2] }],
  ["a result with no unit stride", { c: [70, 14, 2] }],
  ["reversed rows", { a: [30, -6, 1] }],
  ["reversed columns", { b: [42, 7, -1] }],
  ["a reversed result", { c: [35, 1, -5] }],
  ["a reversed batch", { b: [-42, 7, 1] }],
  ["a broadcast row", { a: [6, 0, 1] }],
  ["a broadcast column", { b: [6, 1, 0] }],
  ["rows that overlap", { a: [30, 1, 1] }],
  ["a leading dimension over 32 bits", { a: [0, 2 ** 31, 1] }],
  ["a size over 32 bits", { batch: 2 ** 31 }],
])("planGemm declines %s", (_, change) => {
  expect(planGemm({ ...PLAIN, ...change })).toBeUndefined();
});
