// The transforms as the sums that define them, in float64. This shares no arithmetic with the kernels.
import type { Shape } from "@gpuarray/core";
import type { Norm } from "../arguments.js";
import { product, range } from "../integers.js";

/** An array in row-major order, with the parts of each element side by side. */
export interface HostArray {
  readonly shape: Shape;
  readonly parts: Float64Array;
}

export type Name = "fft" | "ifft" | "rfft" | "irfft" | "dct" | "idct";

type Weight = (j: number, k: number, n: number, norm: Norm) => [re: number, im: number];

/** exp(−2πi·m/n), from an angle within half a turn of 0. */
export function turn(m: number, n: number): [re: number, im: number] {
  const angle = (-2 * Math.PI * (m - Math.round(m / n) * n)) / n;
  return [Math.cos(angle), Math.sin(angle)];
}

const cosine = (j: number, k: number, n: number): number => 2 * turn(k * (2 * j + 1), 4 * n)[0];

/** What input j gives to output k, before scaling. */
const WEIGHTS: Record<Name, Weight> = {
  fft: (j, k, n) => turn(j * k, n),
  ifft: (j, k, n) => turn(-j * k, n),
  rfft: (j, k, n) => turn(j * k, n),
  irfft(j, k, n) {
    const [re, im] = turn(-j * k, n);
    return (2 * j) % n === 0 ? [re, 0] : [2 * re, 2 * im];
  },
  dct: (j, k, n, norm) => [cosine(j, k, n) * (k === 0 && norm === "ortho" ? Math.SQRT1_2 : 1), 0],
  idct: (j, k, n, norm) => [
    cosine(k, j, n) * (j > 0 ? 1 : norm === "ortho" ? Math.SQRT1_2 : 0.5),
    0,
  ],
};

export const halfOf = (n: number): number => Math.floor(n / 2) + 1;

/** Kahan's sum, since a plain one would be less accurate than a complex128 transform. */
class Sum {
  value = 0;
  #lost = 0;

  add(term: number): void {
    const [before, mended] = [this.value, term - this.#lost];
    this.value += mended;
    this.#lost = this.value - before - mended;
  }
}

export interface Definition {
  readonly n: number;
  readonly axis: number;
  readonly norm: Norm;
  /** The indices along the axis to work out, if not all. */
  readonly only?: readonly number[];
}

export function byDefinition(
  name: Name,
  x: HostArray,
  { n, axis, norm, only }: Definition,
): HostArray {
  const outputs = only ?? range(name === "rfft" ? halfOf(n) : n);
  const [length, inner] = [x.shape[axis], product(x.shape.slice(axis + 1))];
  const terms = Math.min(length, name === "irfft" ? halfOf(n) : n);
  const period = name.endsWith("dct") ? 2 * n : n;
  const divides = norm === (name.startsWith("i") ? "backward" : "forward");
  const divisor = norm === "ortho" ? Math.sqrt(period) : divides ? period : 1;
  const shape = x.shape.with(axis, outputs.length);
  const parts = new Float64Array(2 * product(shape));
  for (let at = 0; at < product(shape); at++) {
    const [row, column] = [Math.floor(at / inner), at % inner];
    const first = Math.floor(row / outputs.length) * length * inner + column;
    const [re, im] = [new Sum(), new Sum()];
    for (let j = 0; j < terms; j++) {
      const [c, s] = WEIGHTS[name](j, outputs[row % outputs.length], n, norm);
      const from = 2 * (first + j * inner);
      re.add(x.parts[from] * c - x.parts[from + 1] * s);
      im.add(x.parts[from] * s + x.parts[from + 1] * c);
    }
    parts.set([re.value / divisor, name === "irfft" ? 0 : im.value / divisor], 2 * at);
  }
  return { shape, parts };
}
