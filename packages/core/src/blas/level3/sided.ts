// Routines with a square matrix on one side of a general one. A right side is a left one, transposed.
import { checkArray, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Body, Planner } from "../../api/context.js";
import { swapLastAxes } from "../../kernels/product.js";
import {
  batchOf,
  checkDiag,
  checkSide,
  checkTransposition,
  checkUpdate,
  checkUplo,
  commonDType,
  updateTarget,
  type AlphaOption,
  type BlasDType,
  type Side,
  type Transposition,
  type TriangularOptions,
  type Update,
  type UpdateOptions,
  type UploOption,
} from "../arguments.js";
import { batchShape, squareMatrix, transposed, type Matrix, type Triangle } from "../formats.js";

interface SideOption {
  /** The side of `b` on which `a` stands; `"left"` by default. */
  readonly side?: Side;
}

export interface SidedSymmetricOptions<D extends BlasDType>
  extends UploOption, SideOption, UpdateOptions<D> {}

export interface SidedTriangularOptions<D extends BlasDType>
  extends TriangularOptions<D>, SideOption, AlphaOption {}

/** The checked options that say what `a` is and where it stands. */
export interface Sidedness extends Triangle {
  readonly trans: Transposition;
  readonly side: Side;
}

export type SidedArguments = [a: GpuArray, b: GpuArray, sidedness: Sidedness, update: Update];

type AnyOptions = SidedSymmetricOptions<BlasDType> & SidedTriangularOptions<BlasDType>;

const SYMMETRIC_OPTIONS = ["side", "uplo", "alpha", "beta", "out"] as const;
const TRIANGULAR_OPTIONS = ["side", "uplo", "trans", "diag", "alpha", "out"] as const;

/** Checks the arguments of a call, and runs its body. */
export function runSided<D extends BlasDType>(
  routine: string,
  structure: Triangle["structure"],
  body: Body<SidedArguments, GpuArray>,
  [a, b, options]: readonly [GpuArray<D>, GpuArray<D>, AnyOptions],
): GpuArray<D> {
  const names = structure === "triangular" ? TRIANGULAR_OPTIONS : SYMMETRIC_OPTIONS;
  const checked = checkOptions(routine, options, names);
  const sidedness: Sidedness = {
    format: "general",
    structure,
    uplo: checkUplo(routine, checked.uplo),
    diag: checkDiag(routine, checked.diag),
    trans: checkTransposition(routine, "trans", checked.trans),
    side: checkSide(routine, checked.side),
  };
  const operands = [checkArray(routine, "a", a), checkArray(routine, "b", b)] as const;
  return run(routine, body, ...operands, sidedness, checkUpdate(routine, checked)) as GpuArray<D>;
}

/** A call restated with its square matrix on the left. */
export interface LeftSided {
  readonly matrix: Matrix;
  /** `b`, broadcast to the shape of `target`. */
  readonly source: GpuArray;
  /** A view of `out`. */
  readonly target: GpuArray;
  readonly out: GpuArray;
}

export function fromLeft(
  planner: Planner,
  ...[a, b, sidedness, update]: SidedArguments
): LeftSided {
  const { operation } = planner;
  const dtype = commonDType(operation, { a, b, out: update.out });
  const matrix = transposed(squareMatrix(operation, "a", a, sidedness), sidedness.trans);
  const isLeft = sidedness.side === "left";
  const batch = batchOf(
    operation,
    "b",
    b,
    isLeft ? [matrix.rows, undefined] : [undefined, matrix.rows],
  );
  const out = updateTarget(
    planner,
    update,
    dtype,
    { a: batchShape(matrix), b: batch },
    b.shape.slice(-2),
  );
  const [source, target] = [b.broadcastTo(out.shape), out].map((x) =>
    isLeft ? x : swapLastAxes(x),
  );
  return { matrix: isLeft ? matrix : transposed(matrix, "transpose"), source, target, out };
}
