import { log, reduction, sign } from "@gpuarray/core";
import type { DType, GpuArray, RealOf, Results, Value } from "@gpuarray/core";
import { results } from "@gpuarray/core/library";
import { factorLu } from "./algorithms/lu.js";
import { exponentOf, scaleBy } from "./algorithms/scaling.js";
import { checkSquare } from "./arguments.js";
import { realOf, type Computed } from "./dtypes.js";
import { largerPart } from "./kernels/scalars.js";
import { diagonalOf, sidesOf } from "./matrices.js";
import { routine } from "./routine.js";

/** `x · 2^exponent` again, with the size of the first part near 1. */
function normalized(x: Value, exponent: Value | 0): Value[] {
  const shift = exponentOf(largerPart(x));
  return [scaleBy(x, shift.neg()), shift.astype("int32").add(exponent)];
}

/** A product with its exponent kept apart, so that it overflows nowhere on the way. */
const wideProduct = reduction({
  name: "determinant",
  map: (x, isSwapped) => normalized(isSwapped.select(x.neg(), x), 0),
  identity: [1, 0],
  combine: ([x, m], [y, n]) => normalized(x.mul(y), m.add(n)),
});

function determinantParts(a: GpuArray): [significand: GpuArray, exponent: GpuArray] {
  const { lu, pivots } = factorLu(a);
  const isSwapped = pivots.ne(a.device.arange(sidesOf(a)[0], { dtype: "int32" }));
  const [significand, exponent] = wideProduct(diagonalOf(lu), isSwapped, { axis: -1 });
  return [significand, exponent.astype(realOf(lu.dtype))];
}

// Adding 0 turns the −0 of a singular matrix into 0.
const runDet = routine("det", (a: GpuArray) => ({ det: scaleBy(...determinantParts(a)).add(0) }));

/** The determinant of each matrix. That of a singular one is 0. */
export function det<D extends DType>(a: GpuArray<D>): GpuArray<Computed<D>>;
export function det(a: GpuArray): GpuArray {
  return runDet(checkSquare("det", "a", a)).det;
}

const runSlogdet = routine("slogdet", (a: GpuArray) => {
  const [significand, exponent] = determinantParts(a);
  return {
    sign: sign(significand).add(0),
    logabsdet: log(significand.abs()).add(exponent.mul(Math.LN2)),
  };
});

/** The determinant as `sign · exp(logabsdet)`, which has a far wider range. A singular matrix gives 0 and −∞. */
export function slogdet<D extends DType>(
  a: GpuArray<D>,
): Results<{ sign: GpuArray<Computed<D>>; logabsdet: GpuArray<RealOf<Computed<D>>> }>;
export function slogdet(a: GpuArray): object {
  return results(runSlogdet(checkSquare("slogdet", "a", a)));
}
