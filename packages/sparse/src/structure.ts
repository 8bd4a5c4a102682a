// Where a matrix's entries lie. The product's kernels check no bounds, so every structure is sound,
// even one that carries a late error, and is read-only. Call these inside a scope.
import { jit, searchsorted, where, type GpuArray, type IntegerDType } from "@gpuarray/core";
import type { Axis, Sides } from "./arguments.js";
import { TILE } from "./kernels/tiles.js";
import { copyIndices, inspectIndptr } from "./kernels/validation.js";

export type Indices = GpuArray<"int32">;

export const INT32 = { dtype: "int32" } as const;

export interface Structure {
  readonly indices: Indices;
  readonly indptr: Indices;
  /** The row in which each tile starts, and then the number of rows. */
  readonly tileRows: Indices;
}

/** A broadcast view is read-only. Once a scope has freed its base, no writable view is left. */
export const readOnly = <A extends GpuArray>(x: A): A => x.broadcastTo(x.shape) as A;

/** `indices` and `indptr` must be sound, and be held by nothing else. */
export function structureOf(indices: Indices, indptr: Indices): Structure {
  const { device } = indptr;
  const rows = indptr.size - 1;
  const rowEnds = indptr.slice("1:").add(device.arange(rows, INT32));
  const tileStarts = device.arange(0, rows + indices.size + TILE, TILE, INT32);
  const tileRows = searchsorted(rowEnds, tileStarts);
  return { indices: readOnly(indices), indptr: readOnly(indptr), tileRows: readOnly(tileRows) };
}

/** A copy of a caller's rows or columns. One outside the axis is a late error. */
export function soundIndices(
  operation: string,
  axis: Axis,
  given: GpuArray<IntegerDType>,
  length: number,
): Indices {
  const copy = given.device.empty(given.size, INT32);
  const compiled = given.device.compile(copyIndices(operation, axis, given.dtype));
  compiled.launch({ given, length, copy }, compiled.schedule(given.size));
  return copy;
}

/** In place of a broken `indptr` comes one that puts every entry in the first row. */
const mended = jit(function csr(indptr: GpuArray, isBroken: Indices, entries: Indices) {
  const fallback = indptr.device.arange(indptr.size, INT32).gt(0).astype("int32").mul(entries.size);
  return where(isBroken.ne(0), fallback, indptr.astype("int32"));
});

/** A copy of a caller's `indptr`. A flaw in it is a late error. */
export function soundIndptr(indptr: GpuArray<IntegerDType>, indices: Indices): Indices {
  const isBroken = indptr.device.zeros(1, INT32);
  const compiled = indptr.device.compile(inspectIndptr(indptr.dtype));
  compiled.launch({ indptr, nnz: indices.size, isBroken }, compiled.schedule(indptr.size));
  return mended(indptr, isBroken, indices);
}

/** Rejects with any late error that the arrays carry. */
export async function awaitChecks(...arrays: Indices[]): Promise<void> {
  await Promise.all(arrays.map((x) => x.slice(":1").data()));
}

/** The row of each entry. */
export const rowsOf = ({ indices, indptr }: Structure): Indices =>
  searchsorted(indptr.slice("1:"), indices.device.arange(indices.size, INT32), { side: "right" });

/** The inverse of `rowsOf`, for entries in the order of their rows. */
export const indptrOf = (rows: Indices, count: number): Indices =>
  searchsorted(rows, rows.device.arange(count + 1, INT32));

export const copyOf = ({ indices, indptr, tileRows }: Structure): Structure => ({
  indices: readOnly(indices.copy()),
  indptr: readOnly(indptr.copy()),
  tileRows: readOnly(tileRows.copy()),
});

/** Where entries lie in a dense matrix, counted in row-major order. */
export function positionsOf(
  rows: Indices,
  columns: Indices,
  [height, width]: Sides,
): GpuArray<"int32" | "int64"> {
  const wide = height * width < 2 ** 31 ? rows : rows.astype("int64");
  return wide.mul(width).add(columns);
}
