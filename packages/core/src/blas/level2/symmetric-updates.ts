// The routines that add outer products to a symmetric or Hermitian matrix.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { Factor } from "../../kernels/product.js";
import {
  accumulationTarget,
  batchOf,
  checkAlpha,
  checkRealFactor,
  checkUplo,
  commonDType,
  type AccumulateOptions,
  type BlasDType,
  type UploOption,
} from "../arguments.js";
import { coreRank, squareMatrix, type Triangle } from "../formats.js";
import { updateTriangle } from "./triangle-kernel.js";

const VECTOR_NAMES = ["x", "y"];

export function planUpdate(
  planner: Planner,
  vectors: readonly GpuArray[],
  triangle: Triangle,
  alpha: Factor,
  out: GpuArray,
): GpuArray {
  const { operation } = planner;
  const dtype = commonDType(operation, { x: vectors[0], y: vectors.at(1), out });
  const matrix = squareMatrix(operation, "out", out, triangle);
  const batches = Object.fromEntries(
    vectors.map((vector, i) => [
      VECTOR_NAMES[i],
      batchOf(operation, VECTOR_NAMES[i], vector, [matrix.rows]),
    ]),
  );
  if (matrix.structure === "hermitian" && vectors.length === 1)
    checkRealFactor(operation, "alpha", alpha, dtype);
  accumulationTarget(planner, alpha, out, batches, out.shape.slice(-coreRank(triangle.format)));
  updateTriangle(planner, matrix, vectors, alpha);
  return out;
}

type Options<D extends BlasDType> = AccumulateOptions<D> & UploOption;
type Storage = Pick<Triangle, "structure" | "format">;

function update<D extends BlasDType>(
  routine: string,
  storage: Storage,
  given: readonly GpuArray<D>[],
  options: Options<D>,
): GpuArray<D> {
  const { uplo, alpha, out } = checkOptions(routine, options, ["uplo", "alpha", "out"]);
  return run(
    routine,
    planUpdate,
    given.map((vector, i) => checkArray(routine, VECTOR_NAMES[i], vector)),
    { ...storage, uplo: checkUplo(routine, uplo) },
    checkAlpha(routine, alpha),
    checkArray(routine, "out", out),
  ) as GpuArray<D>;
}

type RankOne = <D extends BlasDType>(x: GpuArray<D>, options: Options<D>) => GpuArray<D>;
type RankTwo = <D extends BlasDType>(
  x: GpuArray<D>,
  y: GpuArray<D>,
  options: Options<D>,
) => GpuArray<D>;

const rankOne =
  (routine: string, storage: Storage): RankOne =>
  (x, options) =>
    update(routine, storage, [x], options);

const rankTwo =
  (routine: string, storage: Storage): RankTwo =>
  (x, y, options) =>
    update(routine, storage, [x, y], options);

/** `out += alpha · x · xᵀ`, in one triangle. */
export const syr = rankOne("syr", { structure: "symmetric", format: "general" });

/** `syr` for a packed matrix. */
export const spr = rankOne("spr", { structure: "symmetric", format: "packed" });

/** `out += alpha · x · xᴴ`, in one triangle, for a real `alpha`. The diagonal becomes real. */
export const her = rankOne("her", { structure: "hermitian", format: "general" });

/** `her` for a packed matrix. */
export const hpr = rankOne("hpr", { structure: "hermitian", format: "packed" });

/** `out += alpha · x · yᵀ + alpha · y · xᵀ`, in one triangle. */
export const syr2 = rankTwo("syr2", { structure: "symmetric", format: "general" });

/** `syr2` for a packed matrix. */
export const spr2 = rankTwo("spr2", { structure: "symmetric", format: "packed" });

/** `out += alpha · x · yᴴ + conj(alpha) · y · xᴴ`, in one triangle. The diagonal becomes real. */
export const her2 = rankTwo("her2", { structure: "hermitian", format: "general" });

/** `her2` for a packed matrix. */
export const hpr2 = rankTwo("hpr2", { structure: "hermitian", format: "packed" });
