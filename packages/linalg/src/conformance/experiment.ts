// One run of a case in one dtype: it makes matrices, moves them, and holds residuals to LAPACK's test.
import type { Device, DType, GpuArray } from "@gpuarray/core";
import type { CaseContext, ConformanceCase } from "@gpuarray/core/conformance";
import { isComplex, precisionOf } from "../dtypes.js";
import { range, sidesOf, transposed } from "../matrices.js";
import { HostMatrix } from "./host-matrix.js";

/** An error may be this many times n·ε·‖A‖. LAPACK's tests allow 15 of this ε. */
const BOUND = 10;

/** A matrix, its name in failures, and its singular values or eigenvalues. */
export interface Sample {
  readonly label: string;
  readonly matrix: HostMatrix;
  readonly spectrum: readonly number[];
}

export class Experiment {
  readonly device: Device;
  readonly assert: CaseContext["assert"];
  readonly epsilon: number;
  /** How many times a batch of several matrices is repeated on the device. */
  copies = 1;
  #state: number;
  #uploads = 0;
  readonly #inputs: [array: GpuArray, before: Promise<ArrayBufferView>][] = [];
  readonly #owned: GpuArray[] = [];

  constructor(
    { device, seed, assert }: CaseContext,
    readonly dtype: DType,
  ) {
    this.device = device;
    this.assert = assert;
    this.epsilon = precisionOf(dtype).epsilon;
    this.#state = (seed % (2 ** 31 - 2)) + 1;
  }

  /** In (−1, 1), from Lehmer's generator. */
  random(): number {
    this.#state = (this.#state * 48271) % (2 ** 31 - 1);
    return this.#state / 2 ** 30 - 1;
  }

  noise(m: number, n: number): HostMatrix {
    return new HostMatrix(m, n, () => [this.random(), isComplex(this.dtype) ? this.random() : 0]);
  }

  /** Orthonormal columns with no zeros among them. */
  orthonormal(m: number, n: number): HostMatrix {
    return range(4).reduce(
      (q) => {
        const v = this.noise(m, 1);
        return q.plus(v.times(v.adjoint.times(q)), -2 / v.adjoint.times(v).norm);
      },
      HostMatrix.diagonal(Array<number>(n).fill(1), m, n),
    );
  }

  /** Descending lists of `n` sizes: those of a matrix with an inverse, and then the others. */
  spectra(n: number, isRegular: boolean): [label: string, sizes: number[]][] {
    const even = range(n).map((i) => 1 - i / n / 2);
    const graded = (least: number): number[] =>
      range(n).map((i) => least ** (i / Math.max(1, n - 1)));
    const extreme = 2 ** (precisionOf(this.dtype).leastExponent + 34);
    const regular: [string, number[]][] = [
      ["even", even],
      ["graded", graded(Math.sqrt(this.epsilon))],
      ["clustered", range(n).map((i) => (i < n / 2 ? 1 : 0.25) - i * this.epsilon)],
      ["tiny", even.map((size) => size * extreme)],
      ["huge", even.map((size) => size / extreme)],
    ];
    const singular: typeof regular = [
      ["steeply graded", graded(this.epsilon ** 2)],
      ["half rank", even.map((size, i) => (i < n / 2 ? size : 0))],
      ["zero", even.map(() => 0)],
    ];
    return isRegular ? regular : [...regular, ...singular];
  }

  /** Matrices with each of the spectra as their singular values. */
  general(m: number, n: number, isRegular = false): Sample[] {
    const k = Math.min(m, n);
    return this.spectra(k, isRegular).map(([kind, spectrum]) => {
      const left = this.orthonormal(m, k).times(HostMatrix.diagonal(spectrum));
      return {
        label: `${kind} ${m}×${n}`,
        matrix: left.times(this.orthonormal(n, k).adjoint),
        spectrum,
      };
    });
  }

  /** Hermitian matrices, with ascending eigenvalues that are positive or of both signs. */
  hermitian(n: number, isPositive: boolean): Sample[] {
    return this.spectra(n, isPositive).map(([kind, sizes]) => {
      const spectrum = sizes
        .map((size, i) => (isPositive || i % 3 ? size : -size))
        .sort((a, b) => a - b);
      const q = this.orthonormal(n, n);
      const matrix = q.times(HostMatrix.diagonal(spectrum)).times(q.adjoint);
      return { label: `${kind} ${n}×${n}`, matrix, spectrum };
    });
  }

  /** A batch on the device: in turn by rows, by columns, and as every second column backwards. */
  upload(given: readonly HostMatrix[]): GpuArray {
    const { device, dtype } = this;
    const matrices = range(given.length > 1 ? this.copies : 1).flatMap(() => given);
    const shape = [matrices.length, matrices[0].rows, matrices[0].columns];
    const numbers = matrices.flatMap((own) => (isComplex(dtype) ? [...own.parts] : own.reals));
    using plain = device.array(Float64Array.from(numbers), { dtype, shape });
    const kind = this.#uploads++ % 3;
    const [count, m, n] = shape;
    const base = this.own(
      device.full([shape, [count, n, m], [count, m, 2 * n]][kind], NaN, { dtype }),
    );
    const view = kind === 0 ? base : kind === 1 ? transposed(base) : base.slice("...", "::-2");
    view.assign(plain);
    this.#inputs.push([base, base.data()]);
    return view;
  }

  /** The matrices of a batch. Its vectors come as columns, and its scalars as matrices of one element. */
  async download(batch: GpuArray): Promise<HostMatrix[]> {
    const [m, n] = batch.ndim === 3 ? sidesOf(batch) : [batch.shape[1] ?? 1, 1];
    const numbers = (await this.own(batch).data()) as ArrayLike<number>;
    const elementAt = (at: number): [number, number] =>
      isComplex(batch.dtype) ? [numbers[2 * at], numbers[2 * at + 1]] : [numbers[at], 0];
    const period = numbers.length / this.copies;
    this.assert(
      range(numbers.length - period).every((at) => Object.is(numbers[at], numbers[at + period])),
      "equal matrices of a batch gave different results",
    );
    return range(batch.shape[0] / this.copies).map(
      (b) => new HostMatrix(m, n, (i, j) => elementAt((b * m + i) * n + j)),
    );
  }

  /** An array that is freed when the case ends. */
  own<A extends GpuArray>(array: A): A {
    this.#owned.push(array);
    return array;
  }

  /** Holds ‖actual − expected‖ to the bound times n·ε·`scale`, where n is the longest side in play. */
  expectNear(label: string, actual: HostMatrix, expected: HostMatrix, scale: number, n = 1): void {
    const [got, wanted] = [actual, expected].map(({ rows, columns }) => `${rows}×${columns}`);
    if (got !== wanted) return this.assert(false, `${label}: expected ${wanted}, got ${got}`);
    const error = actual.plus(expected, -1).norm;
    const ratio = error && error / scale / this.epsilon / Math.max(n, actual.rows, actual.columns);
    this.assert(ratio <= BOUND, `${label}: the error is ${ratio} times n·ε`);
  }

  expectOrthonormal(label: string, q: HostMatrix): void {
    this.expectNear(
      `${label} is orthonormal`,
      q.adjoint.times(q),
      HostMatrix.identity(q.columns),
      1,
      q.rows,
    );
  }

  /** Checks that no input has changed, nor the memory around it. */
  async finish(): Promise<void> {
    for (const [array, before] of this.#inputs) {
      const [old, now] = [await before, await array.data()].map(
        ({ buffer }) => new Uint32Array(buffer),
      );
      this.assert(
        old.every((word, i) => word === now[i]),
        `an input of shape ${array.shape.join("×")} changed`,
      );
    }
    for (const array of this.#owned) array.dispose();
  }
}

export const DTYPES = ["float32", "float64", "complex64", "complex128"] as const;

type Details = Omit<ConformanceCase, "name" | "needs" | "run">;

export function caseFor(
  name: string,
  dtype: DType,
  details: Details,
  run: (experiment: Experiment) => Promise<void> | void,
): ConformanceCase {
  return {
    name: `linalg: ${name}`,
    needs: { dtypes: [dtype] },
    ...details,
    async run(context) {
      const experiment = new Experiment(context, dtype);
      await run(experiment);
      await experiment.finish();
    },
  };
}
