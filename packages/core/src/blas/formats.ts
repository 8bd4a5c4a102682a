// BLAS's storage formats, as accessors. The host describes a `Matrix` and passes it among a launch's
// arguments; the kernel then asks for elements by row and column, whatever the format.
import type { GpuArray } from "../api/array.js";
import type { Traced } from "../api/launch.js";
import { isComplex } from "../dtype/dtypes.js";
import { workingOf } from "../dtype/promotion.js";
import { ShapeError } from "../errors.js";
import { conjugate, realPart } from "../ir/complex-parts.js";
import { computeIf } from "../ir/control.js";
import { constant } from "../ir/machine.js";
import type { Value } from "../ir/value.js";
import { swapLastAxes } from "../kernels/product.js";
import { widened } from "../kernels/reduction.js";
import type { Shape } from "../layout/shape.js";
import { inMemoryOrder } from "../layout/strides.js";
import { ANY_MATRIX, batchOf, type Diag, type Transposition, type Uplo } from "./arguments.js";

/** `a[i, j]`; LAPACK's `ab[ku + i - j, j]`; or a triangle's columns, one after another. */
export type Format = "general" | "band" | "packed";

/** What the elements that are not stored are: zeros, or the mirror images of stored ones. */
export type Structure = "general" | "triangular" | "symmetric" | "hermitian";

/** A yes or no that reaches a kernel at run time, so that both answers share a program. */
export type Flag = number;

/** A batch of matrices as a routine sees them: sizes and diagonals are those after `trans`. */
export interface Matrix {
  /** Batch axes, and then the format's own. */
  readonly data: GpuArray;
  readonly format: Format;
  readonly structure: Structure;
  readonly rows: number;
  readonly columns: number;
  /** How many diagonals are stored on each side of the main one. A triangle has 0 on one side. */
  readonly below: number;
  readonly above: number;
  /** Whether `data` holds the transpose. Never so in the general format, where strides say it. */
  readonly isTransposed: boolean;
  readonly isConjugated: Flag;
  readonly isUnit: Flag;
}

/** What a matrix of each format is called in signatures, and so in errors. */
export const MATRIX_NAMES = { general: "a", band: "ab", packed: "ap" } as const;

const AS_STORED = { isTransposed: false, isConjugated: 0, isUnit: 0 };

/** How many of `data`'s last axes belong to one matrix. */
export const coreRank = (format: Format): number => (format === "packed" ? 1 : 2);

export const batchShape = ({ data, format }: Matrix): Shape =>
  data.shape.slice(0, -coreRank(format));

/** Whether `data` is 2-D storage whose rows, rather than columns, are adjacent in memory. */
export const isRowMajor = ({ data, format }: Matrix): boolean =>
  format !== "packed" && inMemoryOrder(data, [data.ndim - 2, data.ndim - 1])[1] === data.ndim - 1;

export function generalMatrix(routine: string, name: string, data: GpuArray): Matrix {
  batchOf(routine, name, data, ANY_MATRIX);
  const [rows, columns] = data.shape.slice(-2);
  const [below, above] = [rows, columns].map((length) => Math.max(0, length - 1));
  return {
    data,
    format: "general",
    structure: "general",
    rows,
    columns,
    below,
    above,
    ...AS_STORED,
  };
}

export interface Band {
  /** The rows; by default as many as there are columns. */
  readonly m: number | undefined;
  readonly kl: number;
  readonly ku: number;
}

export function bandMatrix(
  routine: string,
  name: string,
  data: GpuArray,
  { m, kl, ku }: Band,
): Matrix {
  batchOf(routine, name, data, [kl + ku + 1, undefined]);
  const columns = data.shape[data.ndim - 1];
  return {
    data,
    format: "band",
    structure: "general",
    rows: m ?? columns,
    columns,
    below: kl,
    above: ku,
    ...AS_STORED,
  };
}

/** How one triangle of a square matrix is stored, and what it stands for. */
export interface Triangle {
  readonly format: Format;
  readonly structure: Exclude<Structure, "general">;
  readonly uplo: Uplo;
  readonly diag?: Diag;
  /** A band's diagonals beside the main one, if the caller stated them. */
  readonly k?: number;
}

/** The order of a square matrix, and how many diagonals it stores beside the main one. */
function measure(
  routine: string,
  name: string,
  data: GpuArray,
  { format, k }: Triangle,
): [order: number, diagonals: number] {
  if (format === "band") {
    batchOf(routine, name, data, [k === undefined ? undefined : k + 1, undefined]);
    const [height, order] = data.shape.slice(-2);
    if (height > 0) return [order, height - 1];
    throw new ShapeError(`${routine}: ${name} has no rows, but a band needs one for its diagonal.`);
  }
  const length = data.shape.at(-1);
  batchOf(routine, name, data, format === "packed" ? [length] : [length, length]);
  const cells = data.shape[data.ndim - 1];
  const order = format === "packed" ? Math.floor(Math.sqrt(2 * cells)) : cells;
  if (format === "general" || (order * (order + 1)) / 2 === cells)
    return [order, Math.max(0, order - 1)];
  throw new ShapeError(
    `${routine}: ${name} has ${cells} elements, but a packed matrix of order n has n(n + 1)/2.`,
  );
}

/** A triangular, symmetric or Hermitian matrix, once `data`'s shape is known to suit its format. */
export function squareMatrix(
  routine: string,
  name: string,
  data: GpuArray,
  triangle: Triangle,
): Matrix {
  const { format, structure, uplo, diag } = triangle;
  const [order, diagonals] = measure(routine, name, data, triangle);
  return {
    data,
    format,
    structure: structure === "hermitian" && !isComplex(data.dtype) ? "symmetric" : structure,
    rows: order,
    columns: order,
    below: uplo === "lower" ? diagonals : 0,
    above: uplo === "upper" ? diagonals : 0,
    ...AS_STORED,
    isUnit: Number(diag === "unit"),
  };
}

/** What `trans` makes of a matrix. Nothing is copied. */
export function transposed(matrix: Matrix, trans: Transposition): Matrix {
  if (trans === "none") return matrix;
  const { data, format, rows, columns, below, above, isTransposed, isConjugated } = matrix;
  return {
    ...matrix,
    ...(format === "general" ? { data: swapLastAxes(data) } : { isTransposed: !isTransposed }),
    rows: columns,
    columns: rows,
    below: above,
    above: below,
    isConjugated: trans === "conjugate" ? 1 - isConjugated : isConjugated,
  };
}

/** `x`, conjugated where `condition` is true or not zero. */
export const conjugateIf = (condition: Value, x: Value): Value =>
  isComplex(x.dtype) ? condition.select(conjugate(x), x) : x;

/** One matrix of a batch, inside a kernel. Elements come widened, and rows and columns must exist. */
export class MatrixAccessor {
  readonly #origin: Value;

  constructor(
    private readonly matrix: Traced<Matrix>,
    /** A coordinate for each batch axis of `data`. */
    private readonly batch: readonly Value[],
  ) {
    this.#origin = matrix.data.locate(batch);
  }

  /** Whether (i, j) has a cell in memory. */
  isStored(i: Value, j: Value): Value {
    return i.sub(j).le(this.matrix.below).and(j.sub(i).le(this.matrix.above));
  }

  /** The position in `data` of an element that is stored. */
  locate(i: Value, j: Value): Value {
    return this.matrix.data.advance(this.#origin, this.#cell(i, j), this.batch.length);
  }

  /** An element that is stored, and is not on a unit or Hermitian diagonal. */
  stored(i: Value, j: Value): Value {
    const { data, isConjugated } = this.matrix;
    return conjugateIf(isConjugated, widened(data.load(this.locate(i, j))));
  }

  diagonal(i: Value): Value {
    const { structure, isUnit } = this.matrix;
    if (structure === "triangular")
      return computeIf(isUnit.eq(0), this.#constant(1), () => this.stored(i, i));
    const element = this.stored(i, i);
    return structure === "hermitian" ? realPart(element).astype(element.dtype) : element;
  }

  /** Any element. Only cells that the structure gives a meaning to are read. */
  at(i: Value, j: Value): Value {
    const { structure } = this.matrix;
    if (structure === "general") return this.#storedOrZero(i, j);
    const beside = this.#besideDiagonal(i, j);
    return computeIf(i.eq(j), beside, () => this.diagonal(i));
  }

  /** Any element, but zero on the diagonal. */
  #besideDiagonal(i: Value, j: Value): Value {
    const { structure } = this.matrix;
    return computeIf(i.ne(j), this.#constant(0), () => {
      if (structure === "triangular") return this.#storedOrZero(i, j);
      const isMirrored = this.isStored(i, j).not();
      const element = this.#storedOrZero(isMirrored.select(j, i), isMirrored.select(i, j));
      return structure === "hermitian" ? conjugateIf(isMirrored, element) : element;
    });
  }

  #storedOrZero(i: Value, j: Value): Value {
    return computeIf(this.isStored(i, j), this.#constant(0), () => this.stored(i, j));
  }

  #constant(value: number): Value {
    return constant(value, workingOf(this.matrix.data.dtype));
  }

  /** The coordinates of an element along the format's own axes. */
  #cell(i: Value, j: Value): Value[] {
    const { format, isTransposed, rows, below, above } = this.matrix;
    const [row, column, upper] = isTransposed ? [j, i, below] : [i, j, above];
    if (format === "general") return [row, column];
    if (format === "band") return [upper.add(row).sub(column), column];
    const span = upper.gt(0).select(column.add(1), rows.mul(2).sub(column).sub(1));
    return [column.mul(span).shr(1).add(row)];
  }
}
