import { customVjp, where, log, reduction, sign } from "@gpuarray/core";
import type { DType, GpuArray, RealOf, Results, Value } from "@gpuarray/core";
import { results } from "@gpuarray/core/library";
import { substitute, type Factors, factorLu } from "./algorithms/lu.js";
import { exponentOf, scaleBy } from "./algorithms/scaling.js";
import { checkSquare } from "./arguments.js";
import { precisionOf, realOf, type Computed } from "./dtypes.js";
import { weighted } from "./gradients.js";
import { largerPart } from "./kernels/scalars.js";
import { identityLike, transposed, diagonalOf, sidesOf } from "./matrices.js";
import { routine } from "./routine.js";
import { inverting } from "./solves.js";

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

function determinantParts({ lu, pivots }: Factors): [significand: GpuArray, exponent: GpuArray] {
  const isSwapped = pivots.ne(lu.device.arange(sidesOf(lu)[0], { dtype: "int32" }));
  const [significand, exponent] = wideProduct(diagonalOf(lu), isSwapped, { axis: -1 });
  return [significand, exponent.astype(realOf(lu.dtype))];
}

/** The inverse, or NaN for a singular matrix. */
const runInverse = inverting("slogdet");
const inverseOf = (a: GpuArray): GpuArray => runInverse(false, a).x;

/** det(a)·a⁻ᵀ. It is continuous, so a pivot of 0 may give way to one far below the others. */
function cofactorsOf(a: GpuArray): GpuArray {
  const factors = factorLu(a);
  const pivots = diagonalOf(factors.lu);
  const largest = a
    .abs()
    .max({ axis: [-2, -1] })
    .slice("...", null);
  const sizes = where(pivots.eq(0), where(largest.eq(0), 1, largest), pivots.abs());
  const slight = sizes.min({ axis: -1, keepdims: true }).mul(precisionOf(pivots.dtype).epsilon);
  pivots.assign(where(pivots.eq(0), slight, pivots));
  const [significand, exponent] = determinantParts(factors).map((own) =>
    own.slice("...", null, null),
  );
  return scaleBy(transposed(substitute(factors, identityLike(a)).x).mul(significand), exponent);
}

const cofactors = customVjp(cofactorsOf, (g, c, a) => {
  const inverse = transposed(inverseOf(a));
  const along = g.mul(c).sum({ axis: [-2, -1] });
  return [weighted(along, inverse).sub(c.matmul(transposed(g)).matmul(inverse))];
});

// Adding 0 turns the −0 of a singular matrix into 0.
const runDet = customVjp(
  routine("det", (a: GpuArray) => ({ det: scaleBy(...determinantParts(factorLu(a))).add(0) })),
  (g, _, a) => [weighted(g.det, cofactors(a))],
);

/** The determinant of each matrix. That of a singular one is 0. */
export function det<D extends DType>(a: GpuArray<D>): GpuArray<Computed<D>>;
export function det(a: GpuArray): GpuArray {
  return runDet(checkSquare("det", "a", a)).det;
}

const runSlogdet = customVjp(
  routine("slogdet", (a: GpuArray) => {
    const [significand, exponent] = determinantParts(factorLu(a));
    return {
      sign: sign(significand).add(0),
      logabsdet: log(significand.abs()).add(exponent.mul(Math.LN2)),
    };
  }),
  (g, _, a) => [weighted(g.logabsdet, transposed(inverseOf(a)))],
);

/** The determinant as `sign · exp(logabsdet)`, which has a far wider range. A singular matrix gives 0 and −∞. */
export function slogdet<D extends DType>(
  a: GpuArray<D>,
): Results<{ sign: GpuArray<Computed<D>>; logabsdet: GpuArray<RealOf<Computed<D>>> }>;
export function slogdet(a: GpuArray): object {
  return results(runSlogdet(checkSquare("slogdet", "a", a)));
}
