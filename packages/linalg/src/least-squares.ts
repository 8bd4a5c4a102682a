// What depends on which singular values count as zero.
import type { DType, GpuArray, Promote, RealOf, Results } from "@gpuarray/core";
import { checkOptions } from "@gpuarray/core/library";
import { fitLeastNorm, isKept } from "./algorithms/least-norm.js";
import { iterateScaled, scaleBy, scaleDown } from "./algorithms/scaling.js";
import { decomposeSingular } from "./algorithms/spectral.js";
import { solving } from "./algorithms/systems.js";
import { checkMatrix, checkRightSide, checkTolerance } from "./arguments.js";
import { computedDType, precisionOf, realOf, type Computed } from "./dtypes.js";
import { adjoint, asColumn, batchOf, identityLike, inDType, sidesOf } from "./matrices.js";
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

const countOf = (flags: GpuArray): GpuArray => flags.sum({ axis: -1, dtype: "int32" });

const runLstsq = fallible("lstsq", UNCONVERGED, (a: GpuArray, given: GpuArray, rcond: GpuArray) =>
  solving(a, given, (b, dtype) => {
    const right = scaleDown(b, [-2]);
    const { x, values, exponent, failed } = iterateScaled(inDType(a, dtype), (scaled) =>
      fitLeastNorm(scaled, right.scaled, rcond),
    );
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
  // The identity has the shorter side.
  const [m, n] = sidesOf(a);
  const upright = m > n ? adjoint : (x: GpuArray): GpuArray => x;
  const { x, exponent, failed } = iterateScaled(upright(a), (scaled) =>
    fitLeastNorm(scaled, identityLike(scaled), rcond),
  );
  return { x: upright(scaleBy(x, asColumn(exponent).neg())), failed };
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
