// Views and copies of batches of matrices.
import { conj, diagonal, type DType, type GpuArray, type Shape } from "@gpuarray/core";
import { computedDType, isComplex } from "./dtypes.js";

export const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

export const sizeOf = (shape: Shape): number => shape.reduce((size, length) => size * length, 1);

export const batchOf = (a: GpuArray): Shape => a.shape.slice(0, -2);

export const sidesOf = (a: GpuArray): Shape => a.shape.slice(-2);

export type Span = readonly [start: number, stop?: number];

export const block = (a: GpuArray, ...spans: [rows: Span, columns: Span]): GpuArray =>
  a.slice("...", ...spans.map(([start, stop]) => ({ start, stop })));

/** Vectors as matrices of one column, or of one row. */
export const asColumn = (x: GpuArray): GpuArray => x.slice("...", null);
export const asRow = (x: GpuArray): GpuArray => x.slice("...", null, ":");

export const transposed = (a: GpuArray): GpuArray =>
  a.transpose([...range(a.ndim - 2), a.ndim - 1, a.ndim - 2]);

/** `a` itself if it is real, where `conj` would copy it. */
export const conjugated = (a: GpuArray): GpuArray => (isComplex(a.dtype) ? conj(a) : a);

export const adjoint = (a: GpuArray): GpuArray => transposed(conjugated(a));

export const diagonalOf = (a: GpuArray, offset = 0): GpuArray =>
  diagonal(a, { offset, axis1: -2, axis2: -1 });

/** An array with unknown contents, and the batch axes of `a`. */
export const emptyBeside = (a: GpuArray, core: Shape, dtype: DType = a.dtype): GpuArray =>
  a.device.empty([...batchOf(a), ...core], { dtype });

export const copyByRows = (a: GpuArray, dtype = a.dtype): GpuArray =>
  emptyBeside(a, sidesOf(a), dtype).assign(a);

/**
 * As `emptyBeside`, with each column together in memory, as the threads of a panel kernel want it.
 * Columns start on whole vectors, which makes for faster products.
 */
export const emptyByColumns = (a: GpuArray, [m, n]: Shape, dtype = a.dtype): GpuArray =>
  block(transposed(emptyBeside(a, [n, Math.ceil(m / 4) * 4], dtype)), [0, m], [0]);

export const copyByColumns = (a: GpuArray, dtype = a.dtype): GpuArray =>
  emptyByColumns(a, sidesOf(a), dtype).assign(a);

/** `a` itself if it has that dtype, where `astype` would copy it. */
export const inDType = (a: GpuArray, dtype: DType): GpuArray =>
  a.dtype === dtype ? a : a.astype(dtype);

/** A view of `a` with the batch axes of `other`. */
export const spreadLike = (a: GpuArray, other: GpuArray): GpuArray =>
  a.broadcastTo([...batchOf(other), ...sidesOf(a)]);

/** A view of the identity with as many rows as each matrix, in the dtype that it computes in. */
export const identityLike = (a: GpuArray): GpuArray =>
  spreadLike(a.device.eye(sidesOf(a)[0], { dtype: computedDType(a.dtype) }), a);

/** `x`, above as many rows of zeros as make `rows`. */
export function extended(x: GpuArray, rows: number): GpuArray {
  const [own, columns] = sidesOf(x);
  const whole = x.device.zeros([...batchOf(x), rows, columns], { dtype: x.dtype });
  block(whole, [0, own], [0]).assign(x);
  return whole;
}

/** The rows in `pieces` equal parts, along one more batch axis. */
export const split = (x: GpuArray, pieces: number): GpuArray =>
  x.reshape([...batchOf(x), pieces, sidesOf(x)[0] / pieces, sidesOf(x)[1]]);

/** Undoes `split`. */
export function joined(x: GpuArray): GpuArray {
  const [pieces, rows, columns] = x.shape.slice(-3);
  return x.reshape([...x.shape.slice(0, -3), pieces * rows, columns]);
}
