// The functions that JavaScript lacks, by other methods than the kernels use.
import {
  div,
  exp,
  fixed,
  log,
  mul,
  ONE,
  PI,
  rounded,
  series,
  sqrt,
  type Fixed,
} from "./fixed-point.js";

/** Below this, a function is its leading term. */
const TINY = 2 ** -70;

export function erf(x: number): number {
  if (!(Math.abs(x) < 7)) return Math.sign(x);
  const square = mul(fixed(x), fixed(x));
  const sum = series(ONE, (term, k) => (-mul(term, square) * (2n * k - 1n)) / (k * (2n * k + 1n)));
  const slope = div(2n * sum, sqrt(PI));
  return Math.abs(x) < TINY ? x * rounded(slope) : rounded(mul(fixed(x), slope));
}

/** Γ(x) for |x| < 200: Euler's integral, cut off at 90, for the argument moved into [1, 2). */
function gammaFraction(x: number): [numerator: Fixed, denominator: Fixed] {
  const CUT = 90n;
  let [z, above, below] = [fixed(x), ONE, ONE];
  for (; z < ONE; z += ONE) below = mul(below, z);
  for (; z >= 2n * ONE; z -= ONE) above = mul(above, z - ONE);
  const sum = series(div(ONE, z), (term, k) => div(term * CUT, z + k * ONE));
  return [mul(above, mul(sum, exp(mul(z, log(CUT * ONE)) - CUT * ONE))), below];
}

const isPole = (x: number): boolean => x <= 0 && Math.floor(x) === x;

export function gamma(x: number): number {
  if (Math.abs(x) < TINY) return 1 / x;
  if (Number.isNaN(x) || isPole(x)) return NaN;
  if (Math.abs(x) < 200) return rounded(...gammaFraction(x));
  return x > 0 ? Infinity : Math.floor(x) % 2 === 0 ? 0 : -0;
}

/** ln Γ(z) for z ≥ 200, where three terms of Stirling's series are plenty. */
function stirling(z: Fixed): Fixed {
  const r = 1 / rounded(z);
  const tail = fixed(r / 12 - r ** 3 / 360 + r ** 5 / 1260);
  return mul(z - ONE / 2n, log(z)) - z + log(2n * PI) / 2n + tail;
}

export function lgamma(x: number): number {
  if (Math.abs(x) < TINY) return -Math.log(Math.abs(x));
  if (isPole(x) || x === Infinity) return Infinity;
  if (Number.isNaN(x)) return NaN;
  if (x === 1 || x === 2) return 0;
  if (x >= 200) return rounded(stirling(fixed(x)));
  if (x <= -200) {
    const sine = Math.sin(Math.PI * Math.abs(x - Math.round(x)));
    return rounded(fixed(Math.log(Math.PI / sine)) - stirling(ONE - fixed(x)));
  }
  const [numerator, denominator] = gammaFraction(x);
  return rounded(log(numerator) - log(denominator < 0n ? -denominator : denominator));
}

export function sigmoid(x: number): number {
  if (!(Math.abs(x) < 800)) return Math.max(0, Math.sign(x));
  return rounded(ONE, ONE + exp(fixed(-x)));
}

export function logaddexp(a: number, b: number): number {
  const [smaller, larger] = [Math.min(a, b), Math.max(a, b)];
  if (!Number.isFinite(larger)) return larger;
  if (smaller - larger < -100) return larger + Math.exp(smaller - larger);
  return rounded(fixed(larger) + log(ONE + exp(fixed(smaller) - fixed(larger))));
}
