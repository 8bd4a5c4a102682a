// Transforms of a few numbers in registers, written out as the kernel is traced.
import { primesOf, range, rootOfUnity } from "../integers.js";
import type { Complex } from "./complex.js";

/** Inputs j and n − j meet the same cosine and opposite sines, which saves three products in four. */
function ofOddPrime([first, ...rest]: readonly Complex[]): Complex[] {
  const n = rest.length + 1;
  const half = range(rest.length / 2);
  const sums = half.map((j) => rest[j].add(rest[n - 2 - j]));
  const differences = half.map((j) => rest[j].sub(rest[n - 2 - j]));
  const y = [sums.reduce((total, sum) => total.add(sum), first)];
  for (const m of half) {
    const roots = half.map((j) => rootOfUnity(((j + 1) * (m + 1)) % n, n));
    const even = half.reduce((total, j) => total.addScaled(sums[j], roots[j][0]), first);
    const odd = half
      .slice(1)
      .reduce(
        (total, j) => total.addScaled(differences[j], roots[j][1]),
        differences[0].scale(roots[0][1]),
      )
      .timesI();
    [y[m + 1], y[n - 1 - m]] = [even.add(odd), even.sub(odd)];
  }
  return y;
}

/** The discrete Fourier transform of `x`, by Cooley and Tukey's method. */
export function butterfly(x: readonly Complex[]): readonly Complex[] {
  const n = x.length;
  if (n === 1) return x;
  if (n === 2) return [x[0].add(x[1]), x[0].sub(x[1])];
  const radix = n > 4 && n % 4 === 0 ? 4 : primesOf(n)[0];
  if (radix === n) return ofOddPrime(x);
  const length = n / radix;
  const inner = range(radix).map((q) => butterfly(range(length).map((j) => x[j * radix + q])));
  const outer = range(length).map((m) => butterfly(inner.map((y, q) => y[m].turn(q * m, n))));
  return range(n).map((m) => outer[m % length][Math.floor(m / length)]);
}
