// What depends on which singular values count as zero.
import {
  where,
  type DType,
  type GpuArray,
  type Promote,
  type RealOf,
  type Results,
} from "@gpuarray/core";
import { checkOptions } from "@gpuarray/core/library";
import { scaleBy, scaleDown } from "./algorithms/scaling.js";
import { decomposeSingular } from "./algorithms/spectral.js";
import { solving } from "./algorithms/systems.js";
import { checkMatrix, checkRightSide, checkTolerance } from "./arguments.js";
import { computedDType, precisionOf, realOf, type Computed } from "./dtypes.js";
import { adjoint, asColumn, batchOf, inDType, sidesOf } from "./matrices.js";
import { fallible, UNCONVERGED, type CheckOption } from "./routine.js";

interface RankOptions extends CheckOption {
  /** Singular values up to this times the greatest count as zero. By default it is max(m, n)·ε. */
  readonly rcond?: number;
}

/** As an array, so that a new value traces nothing. */
function toleranceFor(name: string, a: GpuArray, given: unknown, dtype = a.dtype): GpuArray {
  const usual = Math.max(...sidesOf(a)) * precisionOf(dtype).epsilon;
  const value = given === undefined ? usual : checkTolerance(name, "rcond", given);
  return a.device.full([], value, { dtype: realOf(dtype) });
}

const isKept = (s: GpuArray, rcond: GpuArray): GpuArray => s.gt(s.slice("...", ":1").mul(rcond));

const countOf = (flags: GpuArray): GpuArray => flags.sum({ axis: -1, dtype: "int32" });

/** Each row over its singular value, or zeros if that is not kept. */
const overValues = (rows: GpuArray, s: GpuArray, rcond: GpuArray): GpuArray =>
  where(asColumn(isKept(s, rcond)), rows.div(asColumn(s)), 0);

const runLstsq = fallible("lstsq", UNCONVERGED, (a: GpuArray, given: GpuArray, rcond: GpuArray) =>
  solving(a, given, (b, dtype) => {
    const { u, values, exponent, vh, failed } = decomposeSingular(inDType(a, dtype), "reduced");
    const right = scaleDown(b, [-2]);
    const x = adjoint(vh).matmul(overValues(adjoint(u).matmul(right.scaled), values, rcond));
    // A failure is written into each result, so none may be a broadcast view.
    return {
      x: scaleBy(x, right.exponent.sub(asColumn(exponent))),
      rank: countOf(isKept(values, rcond)).broadcastTo(batchOf(b)).copy(),
      s: scaleBy(values.broadcastTo([...batchOf(b), ...values.shape.slice(-1)]), exponent),
      failed,
    };
  }),
);

/** The x of least norm among those that minimise ‖a·x − b‖, with the rank and singular values of `a`. */
export function lstsq<A extends DType, B extends DType>(
  a: GpuArray<A>,
  b: GpuArray<B>,
  options?: RankOptions,
): Results<{
  x: GpuArray<Promote<Computed<A>, Computed<B>>>;
  rank: GpuArray<"int32">;
  s: GpuArray<RealOf<Promote<Computed<A>, Computed<B>>>>;
}>;
export function lstsq(a: GpuArray, b: GpuArray, options?: RankOptions): object {
  const { check, rcond } = checkOptions("lstsq", options, ["rcond", "check"]);
  checkRightSide("lstsq", checkMatrix("lstsq", "a", a), b);
  using tolerance = toleranceFor("lstsq", a, rcond, computedDType(a.dtype, b.dtype));
  return runLstsq(check, a, b, tolerance);
}

const runPinv = fallible("pinv", UNCONVERGED, (a: GpuArray, rcond: GpuArray) => {
  const { u, values, exponent, vh, failed } = decomposeSingular(a, "reduced");
  const x = adjoint(vh).matmul(overValues(adjoint(u), values, rcond));
  return { x: scaleBy(x, asColumn(exponent).neg()), failed };
});

/** The Moore–Penrose pseudoinverse of each matrix. */
export function pinv<D extends DType>(a: GpuArray<D>, options?: RankOptions): GpuArray<Computed<D>>;
export function pinv(a: GpuArray, options?: RankOptions): GpuArray {
  const { check, rcond } = checkOptions("pinv", options, ["rcond", "check"]);
  using tolerance = toleranceFor("pinv", checkMatrix("pinv", "a", a), rcond);
  return runPinv(check, a, tolerance).x;
}

const runRank = fallible("matrixRank", UNCONVERGED, (a: GpuArray, rcond: GpuArray) => {
  const { values, failed } = decomposeSingular(a, "none");
  return { rank: countOf(isKept(values, rcond)), failed };
});

/** How many singular values of each matrix do not count as zero. */
export function matrixRank(a: GpuArray, options?: RankOptions): GpuArray<"int32">;
export function matrixRank(a: GpuArray, options?: RankOptions): GpuArray {
  const { check, rcond } = checkOptions("matrixRank", options, ["rcond", "check"]);
  using tolerance = toleranceFor("matrixRank", checkMatrix("matrixRank", "a", a), rcond);
  return runRank(check, a, tolerance).rank;
}
