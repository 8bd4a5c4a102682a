// The matrix exponential, by scaling and squaring.
import { maximum, where, type GpuArray } from "@gpuarray/core";
import { canHold, crewHolding } from "../kernels/crews.js";
import { crossTerm, settle, squareHeld } from "../kernels/squaring.js";
import { asColumn, asRow, diagonalOf, identityLike } from "../matrices.js";
import { solveSystem } from "./lu.js";
import { exponentOf, scaleBy, scaleDown } from "./scaling.js";
import { noFailures, type Solved } from "./systems.js";

/** The numerator of the Padé approximant of degree 7, and the norm up to which it serves float64. */
const PADE = [17297280, 8648640, 1995840, 277200, 25200, 1512, 56, 1].map(
  (c, _, [first]) => c / first,
);
const PADE_REACH = 0.95;

/** A product in BLAS cannot be skipped from the device, so a large matrix always takes this many. */
export const SQUARINGS_OF_LARGE = 24;

/** exp(a) − I. Horner's rule takes two more products than a list of powers, and half the memory. */
function approximate(a: GpuArray): GpuArray {
  const [square, identity] = [a.matmul(a), identityLike(a)];
  const series = (first: number): GpuArray => {
    const plus = (x: GpuArray, power: number): GpuArray => x.add(identity.mul(PADE[first + power]));
    const highest = plus(square.mul(PADE[first + 6]), 4);
    return plus(square.matmul(plus(square.matmul(highest), 2)), 0);
  };
  const skew = a.matmul(series(1));
  return solveSystem(series(0).sub(skew), skew.mul(2)).x;
}

/** As `squareHeld`. */
function squareLarge(x: GpuArray, count: GpuArray): void {
  const diagonal = diagonalOf(x);
  const ones = x.device.ones(diagonal.shape, { dtype: x.dtype });
  for (let i = 0; i < SQUARINGS_OF_LARGE; i++) {
    x.assign(where(count.gt(i), x.matmul(x).add(crossTerm(x, asColumn(ones), asRow(ones))), x));
    settle(diagonal, ones, { out: [diagonal, ones] });
  }
  diagonal.add(ones, { out: diagonal });
}

export function exponentiate(a: GpuArray): Solved {
  const { scaled, exponent } = scaleDown(a, [-2, -1]);
  if (a.size === 0) return { x: scaled, failed: noFailures(a) };
  const norm = scaled.abs().sum({ axis: -2, keepdims: true }).max({ axis: -1, keepdims: true });
  const halvings = maximum(exponentOf(norm.div(PADE_REACH)).add(exponent).add(1), 0);
  const [x, count] = [
    approximate(scaleBy(scaled, exponent.sub(halvings))),
    halvings.astype("int32"),
  ];
  if (canHold(x.dtype, x, x)) {
    squareHeld(
      crewHolding([x], (side) => [4, side]),
      { matrix: x, count },
    );
    return { x, failed: noFailures(a) };
  }
  squareLarge(x, count);
  return { x, failed: count.slice("...", 0, 0).gt(SQUARINGS_OF_LARGE).astype("int32") };
}
