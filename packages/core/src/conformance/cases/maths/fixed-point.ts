// Real numbers as bigints with 256 bits after the point, where a plain series needs no care.

export type Fixed = bigint;

const BITS = 256n;
export const ONE: Fixed = 1n << BITS;

export function fixed(x: number): Fixed {
  if (Number.isInteger(x)) return BigInt(x) << BITS;
  return BigInt(Math.round(x * 2 ** Number(BITS)));
}

const lengthOf = (x: bigint): number => (x < 0n ? -x : x).toString(2).length;

/** `numerator / denominator` as a float64, however large or small. */
export function rounded(numerator: Fixed, denominator = ONE): number {
  const shift = 100 + lengthOf(denominator) - lengthOf(numerator);
  const digits = Number(
    (numerator << BigInt(Math.max(shift, 0))) / (denominator << BigInt(Math.max(-shift, 0))),
  );
  return digits * 2 ** -(shift >> 1) * 2 ** ((shift >> 1) - shift);
}

export const mul = (a: Fixed, b: Fixed): Fixed => (a * b) >> BITS;
export const div = (a: Fixed, b: Fixed): Fixed => (a << BITS) / b;

/** The sum of `first` and the terms that follow from it, until they vanish. */
export function series(first: Fixed, next: (term: Fixed, k: bigint) => Fixed): Fixed {
  let sum = 0n;
  for (let term = first, k = 1n; term > 1n || term < -1n; term = next(term, k++)) sum += term;
  return sum;
}

export function sqrt(x: Fixed): Fixed {
  if (x <= 0n) return 0n;
  let root = fixed(Math.sqrt(rounded(x)));
  for (let step = 0; step < 3; step++) root = (root + div(x, root)) / 2n;
  return root;
}

/** x + sign · x³/3 + x⁵/5 + ..., which is arctanh for a sign of 1 and arctan for -1. */
function oddSeries(x: Fixed, sign: 1n | -1n): Fixed {
  const factor = sign * mul(x, x);
  return series(x, (term, k) => (mul(term, factor) * (2n * k - 1n)) / (2n * k + 1n));
}

const LN2 = 2n * oddSeries(ONE / 3n, 1n);
export const PI = 4n * (oddSeries(ONE / 2n, -1n) + oddSeries(ONE / 3n, -1n));

export function exp(x: Fixed): Fixed {
  const rest = x % LN2;
  return series(ONE, (term, k) => mul(term, rest) / k) << (x / LN2);
}

export function log(x: Fixed): Fixed {
  const doublings = BigInt(lengthOf(x + x / 2n)) - BITS - 1n;
  const m = x >> doublings;
  return doublings * LN2 + 2n * oddSeries(div(m - ONE, m + ONE), 1n);
}

export function sin(x: Fixed): Fixed {
  const angle = x % (2n * PI);
  const square = mul(angle, angle);
  return series(angle, (term, k) => -mul(term, square) / (2n * k * (2n * k + 1n)));
}

export const cos = (x: Fixed): Fixed => sin(x + PI / 2n);

/** Turns the point back by a float64 estimate of its angle, which leaves a tiny one. */
export function arctan2(y: Fixed, x: Fixed): Fixed {
  const estimate = fixed(Math.atan2(rounded(y), rounded(x)));
  const [c, s] = [cos(estimate), sin(estimate)];
  return estimate + oddSeries(div(y * c - x * s, x * c + y * s), -1n);
}
