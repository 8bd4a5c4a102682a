// A generator's stream as the manual defines it, in BigInt and float64.
import type { DType } from "../../../index.js";
import { HostArray, range } from "../../host-array.js";
import { bitsOf, epsilonOf, roundTo, stored } from "../../numbers.js";

const WORD = 2n ** 32n;

/** Philox4x32-10. */
export function philox(counter: readonly bigint[], key: readonly bigint[]): bigint[] {
  let x = [...counter];
  let [k0, k1] = key;
  for (let round = 0; round < 10; round++) {
    const [p, q] = [0xd2511f53n * x[0], 0xcd9e8d57n * x[2]];
    x = [(q / WORD) ^ x[1] ^ k0, q % WORD, (p / WORD) ^ x[3] ^ k1, p % WORD];
    [k0, k1] = [(k0 + 0x9e3779b9n) % WORD, (k1 + 0xbb67ae85n) % WORD];
  }
  return x;
}

const widthOf = (dtype: DType): bigint => (bitsOf(dtype) === 64 ? 64n : 32n);

const workingOf = (dtype: DType): DType => (dtype === "float16" ? "float32" : dtype);

/** A multiple of half the dtype's epsilon, in [0, 1). */
function fraction(bits: bigint, dtype: DType): number {
  const steps = 2 / epsilonOf(dtype);
  return Number((bits * BigInt(steps)) >> widthOf(dtype)) / steps;
}

/** Each method gives what the next draw of a generator with this seed must hold. */
export class Stream {
  #draws = 0n;

  constructor(private readonly seed: bigint) {}

  /** Starts a draw, and gives each element's bits. */
  #next(dtype: DType): (i: number, attempt?: bigint) => bigint {
    const draw = this.#draws++;
    const key = [this.seed % WORD, this.seed / WORD];
    return (i, attempt = 0n) => {
      const first = widthOf(dtype) === 64n ? 2 * i : i;
      const words = philox([BigInt(first >> 2), attempt << 16n, draw, 0n], key).slice(first % 4);
      return widthOf(dtype) === 64n ? words[0] + words[1] * WORD : words[0];
    };
  }

  integers(n: number, dtype: DType, low: bigint, high: bigint): HostArray {
    const bitsAt = this.#next(dtype);
    const count = high - low;
    return HostArray.from(dtype, [n], (i) => {
      let attempt = 0n;
      while (bitsAt(i, attempt) < 2n ** widthOf(dtype) % count) attempt++;
      return stored(low + (bitsAt(i, attempt) % count), dtype);
    });
  }

  uniform(n: number, dtype: DType, from = 0, to = 1): HostArray<number> {
    const bitsAt = this.#next(dtype);
    const [low, high] = [from, to].map((bound) => roundTo(bound, dtype));
    const round = (x: number): number => roundTo(x, workingOf(dtype));
    return HostArray.from(dtype, [n], (i) => {
      const x = roundTo(round(low + round(fraction(bitsAt(i), dtype) * round(high - low))), dtype);
      return x === high ? low : x;
    });
  }

  /** Standard normals, and how far rounding in the working dtype may move each. */
  normal(n: number, dtype: DType): [values: HostArray<number>, errors: HostArray<number>] {
    const bitsAt = this.#next(dtype);
    const epsilon = epsilonOf(workingOf(dtype));
    const radii = HostArray.from(dtype, [n], (i) => {
      const bits = bitsAt(i & ~1);
      const u = dtype === "float64" ? fraction(bits | 2048n, dtype) : Number(bits | 1n) / 2 ** 32;
      return Math.sqrt(-2 * Math.log(u));
    });
    const values = HostArray.from(dtype, [n], (i) => {
      const bits = bitsAt(i | 1);
      const offset = ((fraction(bits, workingOf(dtype)) - 0.5 + epsilon / 4) * Math.PI) / 2;
      const angle = (bits & 1n ? Math.PI / 2 - offset : offset) + (bits & 2n ? Math.PI : 0);
      return radii.values[i] * (i % 2 === 0 ? Math.cos(angle) : Math.sin(angle));
    });
    // Rounding u by ε moves a radius r by ε / r.
    return [values, radii.map((radius) => epsilon * (8 * radius + 1 / radius))];
  }

  permutation(n: number): HostArray<number> {
    const bitsAt = this.#next("uint64");
    const keys = range(n).map((i) => bitsAt(i));
    return HostArray.vector(
      "int32",
      range(n).sort((i, j) => Number(keys[i] - keys[j])),
    );
  }
}
