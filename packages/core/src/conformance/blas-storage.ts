// BLAS's storage formats on the host, with NaN in every cell that a routine must not read.
import type { blas, DType, Shape } from "../index.js";
import { HostArray, range } from "./host-array.js";
import { COMPLEXES, conjugated, FLOATS, type Element } from "./numbers.js";
import { poisonOf } from "./placement.js";
import type { Random } from "./random.js";

export const BLAS_DTYPES = [...FLOATS, ...COMPLEXES];
export const UPLOS = ["upper", "lower"] as const;
export const SIDES = ["left", "right"] as const;
export const DIAGS = ["nonunit", "unit"] as const;
export const TRANSPOSITIONS = ["none", "transpose", "conjugate"] as const;

export type Format = "general" | "band" | "packed";

/** How one triangle of a square matrix is stored, and what it stands for. */
export interface Triangle {
  readonly format: Format;
  readonly structure: "triangular" | "symmetric" | "hermitian";
  readonly uplo: blas.Uplo;
  readonly diag?: blas.Diag;
  /** A band's diagonals beside the main one. */
  readonly k?: number;
}

/** A batch of matrices from a function of the row, the column and the batch coordinates. */
export const matricesFrom = (
  dtype: DType,
  shape: Shape,
  element: (i: number, j: number, batch: number[]) => Element,
): HostArray =>
  HostArray.from(dtype, shape, (...at) =>
    element(at[at.length - 2], at[at.length - 1], at.slice(0, -2)),
  );

/** What `trans` makes of each matrix of a batch. */
export function transposed(a: HostArray, trans: blas.Transposition): HostArray {
  if (trans === "none") return a;
  const shape = [...a.shape.slice(0, -2), ...a.shape.slice(-2).reverse()];
  const swapped = matricesFrom(a.dtype, shape, (i, j, batch) => a.at(...batch, j, i));
  return trans === "conjugate" ? swapped.map(conjugated) : swapped;
}

/** Whether (i, j) is in the stored triangle or band. */
export function isStored(
  { uplo, k = Infinity }: Pick<Triangle, "uplo" | "k">,
  i: number,
  j: number,
): boolean {
  const distance = uplo === "upper" ? j - i : i - j;
  return distance >= 0 && distance <= k;
}

/** The whole matrices that the stored triangles of `a` stand for. */
export const completed = (a: HostArray, triangle: Triangle): HostArray =>
  matricesFrom(a.dtype, a.shape, (i, j, batch) => {
    const { structure, diag } = triangle;
    const own = a.at(...batch, i, j);
    if (i === j && diag === "unit") return 1;
    if (i === j && structure === "hermitian" && typeof own === "object")
      return { re: own.re, im: 0 };
    if (isStored(triangle, i, j)) return own;
    if (structure === "triangular" || !isStored(triangle, j, i)) return 0;
    const mirrored = a.at(...batch, j, i);
    return structure === "hermitian" ? conjugated(mirrored) : mirrored;
  });

/** LAPACK's band storage of `a`, with `filler` in the corners. */
export function bandStorage(
  a: HostArray,
  kl: number,
  ku: number,
  filler = poisonOf(a.dtype),
): HostArray {
  const [m, n] = a.shape.slice(-2);
  return matricesFrom(a.dtype, [...a.shape.slice(0, -2), kl + ku + 1, n], (d, j, batch) => {
    const i = d + j - ku;
    return i >= 0 && i < m ? a.at(...batch, i, j) : filler;
  });
}

/** One triangle of `a` in a format, as it is, with `filler` in the cells outside it. */
export function triangleStorage(
  a: HostArray,
  triangle: Triangle,
  filler = poisonOf(a.dtype),
): HostArray {
  const { format, uplo, k = 0 } = triangle;
  if (format === "band")
    return uplo === "upper" ? bandStorage(a, 0, k, filler) : bandStorage(a, k, 0, filler);
  if (format === "general") {
    return matricesFrom(a.dtype, a.shape, (i, j, batch) =>
      isStored(triangle, i, j) ? a.at(...batch, i, j) : filler,
    );
  }
  const indices = range(a.shape[a.shape.length - 1]);
  const cells = indices.flatMap((j) =>
    indices.filter((i) => isStored(triangle, i, j)).map((i) => [i, j]),
  );
  return HostArray.from(a.dtype, [...a.shape.slice(0, -2), cells.length], (...at) =>
    a.at(...at.slice(0, -1), ...cells[at[at.length - 1]]),
  );
}

/** `triangleStorage`, with NaN also on a unit diagonal and in a Hermitian one's imaginary parts. */
export function poisonedStorage(a: HostArray, triangle: Triangle): HostArray {
  const spoiled = matricesFrom(a.dtype, a.shape, (i, j, batch) => {
    const own = a.at(...batch, i, j);
    if (i !== j) return own;
    if (triangle.diag === "unit") return poisonOf(a.dtype);
    return triangle.structure === "hermitian" && typeof own === "object"
      ? { re: own.re, im: NaN }
      : own;
  });
  return triangleStorage(spoiled, triangle);
}

/** Random square matrices of shape `[..., n, n]`: as a routine takes them, and written out. */
export function randomSquare(
  random: Random,
  dtype: DType,
  shape: Shape,
  triangle: Triangle,
): { storage: HostArray; dense: HostArray } {
  const dense = completed(random.array(dtype, shape), triangle);
  return { storage: poisonedStorage(dense, triangle), dense };
}
