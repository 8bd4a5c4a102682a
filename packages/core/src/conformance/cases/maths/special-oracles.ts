// The functions that JavaScript lacks, by other methods than the kernels use.
import {
  cos,
  div,
  exp,
  fixed,
  log,
  mul,
  ONE,
  PI,
  rounded,
  series,
  sin,
  sqrt,
  type Fixed,
} from "./fixed-point.js";

/** Below this, a function is its leading term. */
const TINY = 2 ** -70;

const ROOT_PI = sqrt(PI);

/** erf(x) / x, by its Taylor series. */
function erfSlope(x: number): Fixed {
  const square = mul(fixed(x), fixed(x));
  const sum = series(ONE, (term, k) => (-mul(term, square) * (2n * k - 1n)) / (k * (2n * k + 1n)));
  return div(2n * sum, ROOT_PI);
}

const fixedErf = (x: number): Fixed => mul(fixed(x), erfSlope(x));

export function erf(x: number): number {
  if (!(Math.abs(x) < 7)) return Math.sign(x);
  return Math.abs(x) < TINY ? x * rounded(erfSlope(x)) : rounded(fixedErf(x));
}

export function erfc(x: number): number {
  if (!(x > -7 && x < 28)) return 1 - Math.sign(x);
  if (x < 8) return rounded(ONE - fixedErf(x));
  // The asymptotic series, whose terms fall for as long as k is below x².
  const square = mul(fixed(x), fixed(x));
  const sum = series(ONE, (term, k) => (k < 60n ? div(term * (1n - 2n * k), 2n * square) : 0n));
  return rounded(sum, mul(exp(square), mul(fixed(x), ROOT_PI)));
}

/** Newton's method on the logarithm of erfc, with exact residuals. */
export function erfinv(x: number): number {
  const a = Math.abs(x);
  if (!(a < 1)) return a === 1 ? x / 0 : NaN;
  if (a < TINY) return x * rounded(ROOT_PI / 2n);
  let [y, step] = [Math.sqrt(-Math.log1p(-a * a)), Infinity];
  while (Math.abs(step) > 1e-9 * y) {
    const excess = rounded(fixed(a) - fixedErf(y), ONE - fixed(a));
    step = (Math.log1p(excess) * (1 + excess) * (1 - a) * Math.exp(y * y) * Math.sqrt(Math.PI)) / 2;
    y += step;
  }
  return Math.sign(x) * y;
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

/** ψ(z) for z > 0, by an asymptotic series of which seven terms are plenty from 200 on. */
function positiveDigamma(from: Fixed): Fixed {
  let [z, sum] = [from, 0n];
  for (; z < 200n * ONE; z += ONE) sum += div(ONE, z);
  const r = div(ONE, mul(z, z));
  const terms = [
    [1n, 12n],
    [-1n, 120n],
    [1n, 252n],
    [-1n, 240n],
    [1n, 132n],
    [-691n, 32760n],
    [1n, 12n],
  ];
  const tail = terms.reduceRight((rest, [above, below]) => mul(r, div(above, below) + rest), 0n);
  return log(z) - div(ONE, 2n * z) - tail - sum;
}

export function digamma(x: number): number {
  if (Math.abs(x) < TINY) return -1 / x;
  if (Number.isNaN(x) || isPole(x)) return NaN;
  if (x > 0) return x === Infinity ? x : rounded(positiveDigamma(fixed(x)));
  const angle = mul(PI, fixed(x % 1));
  return rounded(positiveDigamma(ONE - fixed(x)) - mul(PI, div(cos(angle), sin(angle))));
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
