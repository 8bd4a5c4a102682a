// Restates a product of strided views as a column-major cuBLAS call, where one can express it.
import type { DType } from "@gpuarray/core";
import type { MatrixProduct, MatrixStrides } from "@gpuarray/core/backend";

/** `cudaDataType` and `cublasComputeType_t`. */
const [COMPUTE_32F, COMPUTE_64F, COMPUTE_32F_FAST_TF32] = [68, 70, 77];
const TYPES: Partial<Record<DType, { dataType: number; computeType: number; bytes: number }>> = {
  float16: { dataType: 2, computeType: COMPUTE_32F, bytes: 2 },
  float32: { dataType: 0, computeType: COMPUTE_32F, bytes: 4 },
  float64: { dataType: 1, computeType: COMPUTE_64F, bytes: 8 },
  complex64: { dataType: 4, computeType: COMPUTE_32F, bytes: 8 },
  complex128: { dataType: 5, computeType: COMPUTE_64F, bytes: 16 },
};

const MAX_INT = 2 ** 31 - 1;

const NAMES = ["a", "b", "c"] as const;

/** A batch of column-major matrices. */
interface Placement {
  /** Its place among a, b and c. */
  readonly operand: number;
  readonly byteLength: number;
  readonly isTransposed: boolean;
  readonly leading: number;
  readonly batchStride: number;
}

export interface Gemm {
  readonly sizes: Readonly<Record<"dataType" | "computeType" | "batch" | "m" | "n" | "k", number>>;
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
  const place = (
    name: (typeof NAMES)[number],
    rows: number,
    columns: number,
  ): Placement | undefined => {
    const [step, row, column] = isFlipped ? flipped(product[name]) : product[name];
    const isTransposed = row !== 1 || column < rows;
    const [unit, leading, length] = isTransposed ? [column, row, columns] : [row, column, rows];
    const batchStride = batch > 1 ? step : 0;
    if (unit !== 1 || leading < length || leading > MAX_INT || batchStride < 0) return undefined;
    const last = (batch - 1) * batchStride + (rows - 1) * row + (columns - 1) * column;
    const byteLength = (last + 1) * type.bytes;
    return { operand: NAMES.indexOf(name), isTransposed, leading, batchStride, byteLength };
  };
  const [left, right, result] = [
    place(isFlipped ? "b" : "a", m, k),
    place(isFlipped ? "a" : "b", k, n),
    place("c", m, n),
  ];
  if (!left || !right || !result || result.isTransposed) return undefined;
  const computeType = product.precision === "tf32" ? COMPUTE_32F_FAST_TF32 : type.computeType;
  return {
    sizes: { ...type, computeType, batch, m, n, k },
    itemBytes: type.bytes,
    matrices: [left, right, result],
  };
}
