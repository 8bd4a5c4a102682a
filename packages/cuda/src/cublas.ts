// Restates a product of strided views as a column-major cuBLAS call, where one can express it.
import type { DType } from "@gpuarray/core";
import { PRODUCT_ARGUMENTS, type MatrixProduct, type MatrixStrides } from "@gpuarray/core/backend";
import type { CudaQueue, GemmMatrix, GemmSizes } from "./addon.js";

/** `cudaDataType` and `cublasComputeType_t`. Neither compute type here uses TF32. */
const [COMPUTE_32F, COMPUTE_64F] = [68, 70];
const TYPES: Partial<Record<DType, { dataType: number; computeType: number; bytes: number }>> = {
  float16: { dataType: 2, computeType: COMPUTE_32F, bytes: 2 },
  float32: { dataType: 0, computeType: COMPUTE_32F, bytes: 4 },
  float64: { dataType: 1, computeType: COMPUTE_64F, bytes: 8 },
  complex64: { dataType: 4, computeType: COMPUTE_32F, bytes: 8 },
  complex128: { dataType: 5, computeType: COMPUTE_64F, bytes: 16 },
};

const MAX_INT = 2 ** 31 - 1;

const NAMES = ["a", "b", "c"] as const;

type Placement = Omit<GemmMatrix, "buffer" | "byteOffset"> & {
  readonly name: (typeof NAMES)[number];
};

export interface Gemm {
  readonly sizes: GemmSizes;
  readonly itemBytes: number;
  /** The left factor, the right factor and the result, as cuBLAS is to see them. */
  readonly matrices: readonly Placement[];
}

const flipped = ([batch, row, column]: MatrixStrides): MatrixStrides => [batch, column, row];

export function planGemm(product: MatrixProduct): Gemm | undefined {
  const { dtype, batch, k } = product;
  const type = TYPES[dtype];
  if (!type || Math.max(batch, product.m, product.n, k) > MAX_INT) return undefined;

  // A row-major result is the column-major result of the transposed product: cᵀ = bᵀ · aᵀ.
  const isFlipped = product.c[1] !== 1;
  const [m, n] = isFlipped ? [product.n, product.m] : [product.m, product.n];
  const place = (name: Placement["name"], rows: number, columns: number): Placement | undefined => {
    const [step, row, column] = isFlipped ? flipped(product[name]) : product[name];
    const isTransposed = row !== 1 || column < rows;
    const [unit, leading, length] = isTransposed ? [column, row, columns] : [row, column, rows];
    const batchStride = batch > 1 ? step : 0;
    if (unit !== 1 || leading < length || leading > MAX_INT || batchStride < 0) return undefined;
    const last = (batch - 1) * batchStride + (rows - 1) * row + (columns - 1) * column;
    return { name, isTransposed, leading, batchStride, byteLength: (last + 1) * type.bytes };
  };
  const [left, right, result] = [
    place(isFlipped ? "b" : "a", m, k),
    place(isFlipped ? "a" : "b", k, n),
    place("c", m, n),
  ];
  if (!left || !right || !result || result.isTransposed) return undefined;
  return {
    sizes: { ...type, batch, m, n, k },
    itemBytes: type.bytes,
    matrices: [left, right, result],
  };
}

export function launchGemm(
  queue: CudaQueue,
  gemm: Gemm,
  buffers: readonly number[],
  args: Uint8Array,
): void {
  const view = new DataView(args.buffer, args.byteOffset);
  const [a, b, c] = gemm.matrices.map((matrix) => ({
    ...matrix,
    buffer: buffers[NAMES.indexOf(matrix.name)],
    byteOffset: Number(view.getBigInt64(PRODUCT_ARGUMENTS[matrix.name], true)) * gemm.itemBytes,
  }));
  const { alpha, beta } = PRODUCT_ARGUMENTS;
  const [aRe, aIm, bRe, bIm] = [alpha, alpha + 8, beta, beta + 8].map((at) =>
    view.getFloat64(at, true),
  );
  const factors =
    gemm.sizes.computeType === COMPUTE_64F
      ? Float64Array.of(aRe, aIm, bRe, bIm)
      : Float32Array.of(aRe, aIm, 0, 0, bRe, bIm, 0, 0);
  queue.gemm(gemm.sizes, a, b, c, new Uint8Array(factors.buffer));
}
