import { addAt, argsort, cumsum, nonzero, put, ShapeError, take } from "@gpuarray/core";
import type { DType, GpuArray, IntegerDType, Shape } from "@gpuarray/core";
import { checkArray, checkOptions, results, show } from "@gpuarray/core/library";
import { checkIndices, checkSides, checkVector, like, type Axis, type Sides } from "./arguments.js";
import { Csr, type CsrMatrix } from "./matrix.js";
import {
  awaitChecks,
  indptrOf,
  INT32,
  positionsOf,
  soundIndices,
  soundIndptr,
  structureOf,
  type Indices,
} from "./structure.js";

/** A matrix in compressed rows, as SciPy holds it. */
interface CsrArrays<D extends DType = DType> {
  /** The value of each entry, row after row. */
  readonly data: GpuArray<D>;
  /** The column of each entry. Within a row they may come in any order, and repeats add up. */
  readonly indices: GpuArray<IntegerDType>;
  /** Where each row's entries start, and then the number of entries. */
  readonly indptr: GpuArray<IntegerDType>;
  /** The numbers of rows and of columns. */
  readonly shape: Shape;
}

/** If the arrays hold compressed columns, this gives their transpose, and its errors say so. */
export function compressed(arrays: CsrArrays, along: Axis): CsrMatrix {
  const given = checkOptions("csr", arrays, ["data", "indices", "indptr", "shape"]);
  const data = checkVector("csr", "data", given.data);
  const [rows, columns] = checkSides("csr", given.shape, data.size);
  const [shape, across]: [Sides, Axis] =
    along === "row" ? [[rows, columns], "column"] : [[columns, rows], "row"];
  const { device } = data;
  const indices = checkIndices("csr", "indices", given.indices, like("data", data));
  const fit = { device, shape: [shape[0] + 1], reason: `one more than the ${along}s` };
  const indptr = checkIndices("csr", "indptr", given.indptr, fit);
  return device.scope(() => {
    const sound = soundIndices("csr", across, indices, shape[1]);
    return new Csr(shape, data.copy(), structureOf(sound, soundIndptr(indptr, sound)));
  });
}

/**
 * A matrix with its own copies of the arrays. A column out of range, or an `indptr` that does not
 * rise from 0 to the number of entries, is a late `IndexError`.
 */
export function csr<D extends DType>(arrays: CsrArrays<D>): CsrMatrix<D>;
export function csr(arrays: CsrArrays): CsrMatrix {
  return compressed(arrays, "row");
}

/** Entries by row and then by column, and for each how many distinct places come before it. */
type Sorted = Record<"rows" | "columns" | "places", Indices> & Record<"values", GpuArray>;

function sortEntries(rows: Indices, columns: Indices, values: GpuArray): Sorted {
  // Sorts are stable, and two on 32 bits are faster than one on 64.
  const byColumn = argsort(columns);
  const order = take(byColumn, argsort(take(rows, byColumn)));
  const sorted = { rows: take(rows, order), columns: take(columns, order) };
  const changes = (x: Indices): GpuArray<"bool"> => x.slice(":-1").ne(x.slice("1:"));
  const isLast = rows.device.ones(rows.size, { dtype: "bool" });
  changes(sorted.rows).add(changes(sorted.columns), { out: isLast.slice(":-1") });
  const places = cumsum(isLast, { includeInitial: true });
  return { ...sorted, values: take(values, order), places };
}

/**
 * A matrix from the row, column and value of each entry, in any order. Those in one place add up,
 * and each row's columns come out sorted. It rejects with an `IndexError` if one is out of range.
 */
export function fromCoo<D extends DType>(
  rows: GpuArray<IntegerDType>,
  columns: GpuArray<IntegerDType>,
  values: GpuArray<D>,
  options: { readonly shape: Shape },
): Promise<CsrMatrix<D>>;
export async function fromCoo(
  rows: GpuArray,
  columns: GpuArray,
  values: GpuArray,
  options: { readonly shape: Shape },
): Promise<CsrMatrix> {
  const { device, dtype, size } = checkVector("fromCoo", "values", values);
  const shape = checkSides("fromCoo", checkOptions("fromCoo", options, ["shape"]).shape, size);
  const sound = (axis: Axis, given: GpuArray, length: number): Indices => {
    const checked = checkIndices("fromCoo", `${axis}s`, given, like("values", values));
    return soundIndices("fromCoo", axis, checked, length);
  };
  using sorted = device.scope(() =>
    results(sortEntries(sound("row", rows, shape[0]), sound("column", columns, shape[1]), values)),
  );
  // An enclosing scope would end before the wait does.
  for (const x of [sorted.rows, sorted.columns, sorted.values, sorted.places]) x.keep();
  const [nnz] = await Promise.all([
    sorted.places.slice(-1).item(),
    awaitChecks(sorted.rows, sorted.columns),
  ]);
  return device.scope(() => {
    const places = sorted.places.slice(":-1");
    const data = addAt(device.zeros(nnz, { dtype }), places, sorted.values);
    const indices = put(device.empty(nnz, INT32), places, sorted.columns);
    const indptr = take(sorted.places, indptrOf(sorted.rows, shape[0]));
    return new Csr(shape, data, structureOf(indices, indptr));
  });
}

/** A matrix with an entry for each element of `x` that is not zero. */
export function fromDense<D extends DType>(x: GpuArray<D>): Promise<CsrMatrix<D>>;
export async function fromDense(x: GpuArray): Promise<CsrMatrix> {
  if (checkArray("fromDense", "x", x).ndim !== 2) {
    throw new ShapeError(`fromDense: x must be a matrix, not of shape ${show(x.shape)}.`);
  }
  // During the wait, x may change, and an enclosing scope may end.
  using elements = x.copy().keep();
  using found = await nonzero(elements);
  const [rows, columns] = found;
  const shape = checkSides("fromDense", x.shape, rows.size);
  return x.device.scope(() => {
    const structure = structureOf(columns.copy(), indptrOf(rows, shape[0]));
    return new Csr(shape, take(elements, positionsOf(rows, columns, shape)), structure);
  });
}
