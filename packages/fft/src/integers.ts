// Lengths and their factors.

export const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

export const product = (factors: readonly number[]): number => factors.reduce((a, b) => a * b, 1);

/** For each radix of Stockham's method, the length of the transforms that the earlier ones finish. */
export const withSpans = (radices: readonly number[]): { radix: number; span: number }[] =>
  radices.map((radix, i) => ({ radix, span: product(radices.slice(0, i)) }));

export const floorToPowerOfTwo = (n: number): number => 2 ** Math.floor(Math.log2(n));

/** The prime factors of `n`, from the least up. */
export function primesOf(n: number): number[] {
  const primes: number[] = [];
  for (let p = 2; p * p <= n; p++) for (; n % p === 0; n /= p) primes.push(p);
  return n > 1 ? [...primes, n] : primes;
}

function split(n: number, count: number, most: number): number[] | undefined {
  if (count === 1) return n <= most ? [n] : undefined;
  for (let greatest = Math.floor(n ** (1 / count)); greatest <= most; greatest++) {
    const rest = n % greatest === 0 && split(n / greatest, count - 1, greatest);
    if (rest) return [greatest, ...rest];
  }
  return undefined;
}

/**
 * `n` as the fewest factors of at most `most`, or of its greatest prime if that is more.
 * They are as even as can be, from the greatest down.
 */
export function factorize(n: number, most: number): number[] {
  const bound = Math.max(most, ...primesOf(n));
  for (let count = 1; ; count++) {
    const factors = split(n, count, bound);
    if (factors) return factors;
  }
}

/** The least product of powers of `primes` that is at least `target`. */
export function nextProductOf([prime, ...others]: readonly number[], target: number): number {
  let [power, best] = [1, Infinity];
  for (; power < target; power *= prime) {
    if (others.length > 0)
      best = Math.min(best, power * nextProductOf(others, Math.ceil(target / power)));
  }
  return Math.min(best, power);
}

/** The parts of exp(−2πi·m/n). The angle is reduced as an integer, so quarter turns are exact. */
export function rootOfUnity(m: number, n: number): [re: number, im: number] {
  const quarters = Math.round((4 * m) / n);
  const angle = ((4 * m - quarters * n) / n) * (Math.PI / 2);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const [re, im] = quarters % 2 === 0 ? [cos, -sin] : [-sin, -cos];
  return quarters % 4 < 2 ? [re, im] : [-re, -im];
}
