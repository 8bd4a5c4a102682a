import {
  addAt,
  ArgumentError,
  argsort,
  canCast,
  complex,
  CONTAINER,
  cumsum,
  DTypeError,
  imag,
  isdtype,
  real,
  resultType,
  ShapeError,
  take,
  where,
} from "@gpuarray/core";
import type {
  Container,
  Contents,
  Device,
  DType,
  GpuArray,
  OutOption,
  Promote,
} from "@gpuarray/core";
import { checkChoice, checkOptions, show } from "@gpuarray/core/library";
import { checkFit, checkOn, like, type Sides } from "./arguments.js";
import { DISPOSE } from "./dispose.js";
import { sumDType, workingOf, type Summed } from "./dtypes.js";
import { multiply } from "./product.js";
import {
  copyOf,
  INT32,
  positionsOf,
  rowsOf,
  structureOf,
  type Indices,
  type Structure,
} from "./structure.js";

/**
 * A sparse matrix in compressed rows. It owns its arrays, and shares them with no other matrix.
 * It is a container, so `scope` and `jit` take and return it as they do an array.
 */
export interface CsrMatrix<out D extends DType = DType> extends Container, Disposable {
  /** The device that holds the entries. */
  readonly device: Device;
  /** The type of the values. */
  readonly dtype: D;
  /** The numbers of rows and of columns. */
  readonly shape: readonly [rows: number, columns: number];
  /** The number of entries, with any that are zero or repeat a place. */
  readonly nnz: number;
  /** The value of each entry, row after row. Writing to it changes the matrix. */
  readonly data: GpuArray<D>;
  /** The column of each entry. It is read-only. */
  readonly indices: GpuArray<"int32">;
  /** Where each row's entries start, and then `nnz`. It is read-only. */
  readonly indptr: GpuArray<"int32">;

  /** The product with a dense vector or matrix, written into `out`, which may overlap `x`. */
  matmul<Out extends GpuArray>(x: GpuArray, options: { readonly out: Out }): Out;
  /** The product with a dense vector or matrix. */
  matmul<E extends DType>(x: GpuArray<E>, options?: OutOption<undefined>): GpuArray<Promote<D, E>>;
  /** The same, for an `out` that may be left out. */
  matmul(x: GpuArray, options?: OutOption): GpuArray;
  /** The transpose, whose rows each have their columns sorted. It does not conjugate. */
  transpose(): CsrMatrix<D>;
  /** The main diagonal, as a dense vector. */
  diagonal(): GpuArray<D>;
  /** The sum of each column for `axis: 0`, of each row for `axis: 1`, or else of all the entries. */
  sum(options?: { readonly axis?: number }): GpuArray<Summed<D>>;
  /** A matrix with entries in the same places, and a copy of `values` for its `data`. */
  withData<E extends DType>(values: GpuArray<E>): CsrMatrix<E>;
  /** The matrix as a dense array. */
  toDense(): GpuArray<D>;
  /** Frees its arrays. */
  dispose(): void;
}

type Parts<D extends DType> = [Sides, GpuArray<D>, Structure];

/** It takes its arrays as they are. Users see only `CsrMatrix`, so that no unsound one can be made. */
export class Csr<D extends DType = DType> implements CsrMatrix<D> {
  readonly shape: Sides;
  readonly data: GpuArray<D>;
  readonly #structure: Structure;

  constructor(...[shape, data, structure]: Parts<D>) {
    this.shape = Object.freeze(shape);
    this.data = data;
    this.#structure = structure;
  }

  get device(): Device {
    return this.data.device;
  }

  get dtype(): D {
    return this.data.dtype;
  }

  get nnz(): number {
    return this.data.size;
  }

  get indices(): Indices {
    return this.#structure.indices;
  }

  get indptr(): Indices {
    return this.#structure.indptr;
  }

  matmul<Out extends GpuArray>(x: GpuArray, options?: OutOption): Out;
  matmul(x: GpuArray, options?: OutOption): GpuArray {
    const { device } = this;
    const { out } = checkOptions("matmul", options, ["out"]);
    if (isCsr(x))
      throw new ArgumentError("matmul: x must be dense, not a sparse matrix. Use x.toDense().");
    if (checkOn("matmul", "x", x, device).ndim > 2 || x.shape[0] !== this.shape[1]) {
      throw new ShapeError(
        `matmul: a sparse matrix of shape ${show(this.shape)} needs a vector or matrix with ` +
          `${this.shape[1]} rows, not an array of shape ${show(x.shape)}.`,
      );
    }
    const dtype = resultType(this.data, x);
    if (out !== undefined) {
      const shape = x.shape.with(0, this.shape[0]);
      checkFit("matmul", "out", out, { device, shape, reason: "like the product" });
      if (!canCast(dtype, out.dtype, { casting: "same_kind" })) {
        throw new DTypeError(
          `matmul: out is ${out.dtype}, which cannot take a product of ${dtype}. Use astype on the product.`,
        );
      }
    }
    return multiply(this.data, this.#structure, x, dtype, out);
  }

  transpose(): CsrMatrix<D> {
    const [rows, columns] = this.shape;
    return this.device.scope(() => {
      const order = argsort(this.indices);
      const indptr = cumsum(addAt(this.#zeros(columns, "int32"), this.indices, 1), {
        ...INT32,
        includeInitial: true,
      });
      const structure = structureOf(take(rowsOf(this.#structure), order), indptr);
      return new Csr([columns, rows], take(this.data, order), structure);
    });
  }

  diagonal(): GpuArray<D> {
    return this.device.scope(() => {
      const isDiagonal = this.indices.eq(rowsOf(this.#structure));
      const zero = this.device.zeros([], { dtype: this.dtype });
      const sums = this.#sumRows(where(isDiagonal, this.data, zero), this.dtype);
      return sums.slice({ stop: this.shape[1] }).astype(this.dtype);
    });
  }

  sum(options?: { readonly axis?: number }): GpuArray<Summed<D>> {
    const { axis } = checkOptions("sum", options, ["axis"]);
    if (axis !== undefined) checkChoice("sum", "axis", axis, [0, 1, -1, -2]);
    const dtype = sumDType(this.dtype);
    return this.device.scope(() => {
      if (axis === 0 || axis === -2)
        return addAt(this.#zeros(this.shape[1], dtype), this.indices, this.data);
      const sums = this.#sumRows(this.data, dtype);
      return (axis === undefined ? sums.sum() : sums).astype(dtype);
    });
  }

  withData<E extends DType>(values: GpuArray<E>): CsrMatrix<E> {
    checkFit("withData", "values", values, like("data", this.data));
    return this.device.scope(() => new Csr(this.shape, values.copy(), copyOf(this.#structure)));
  }

  toDense(): GpuArray<D> {
    const { shape } = this;
    return this.device.scope(() => {
      const positions = positionsOf(rowsOf(this.#structure), this.indices, shape);
      return addAt(this.#zeros(shape[0] * shape[1], this.dtype), positions, this.data).reshape(
        shape,
      );
    });
  }

  dispose(): void {
    const { indices, indptr, tileRows } = this.#structure;
    for (const array of [this.data, indices, indptr, tileRows]) array.dispose();
  }

  [DISPOSE](): void {
    this.dispose();
  }

  [CONTAINER](): Contents<Csr<D>, Parts<D>> {
    const parts: Parts<D> = [this.shape, this.data, this.#structure];
    return { parts, rebuild: (others) => new Csr(...others) };
  }

  /** Copies of `indptr[0]`, which carry its late error even into results that no entry reaches. */
  #zeros<E extends DType>(length: number, dtype: E): GpuArray<E> {
    return this.indptr.slice(0).broadcastTo(length).astype(dtype);
  }

  /** Adds up a value for each entry by rows, in the working dtype of `dtype`. */
  #sumRows(values: GpuArray, dtype: DType): GpuArray {
    // A complex 1 would turn an infinite part into NaN.
    if (isdtype(values, "complex floating")) {
      const [re, im] = [real(values), imag(values)].map((part) => this.#sumRows(part, part.dtype));
      return complex(re, im);
    }
    const working = { dtype: workingOf(dtype) };
    const ones = this.device.ones([], working).broadcastTo(this.shape[1]);
    return multiply(values, this.#structure, ones, working.dtype);
  }
}

export const isCsr = (value: unknown): value is CsrMatrix => value instanceof Csr;
