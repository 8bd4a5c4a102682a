// Complex matrices in float64 on the host, to make inputs and to measure residuals with.
import { range } from "../matrices.js";

export type Element = readonly [re: number, im: number];

export class HostMatrix {
  /** By rows, with the two parts of each element side by side. */
  readonly parts: Float64Array;

  constructor(
    readonly rows: number,
    readonly columns: number,
    element: (i: number, j: number) => Element | number = () => 0,
  ) {
    this.parts = new Float64Array(2 * rows * columns);
    for (let at = 0; at < rows * columns; at++) {
      const own = element(Math.floor(at / columns), at % columns);
      [this.parts[2 * at], this.parts[2 * at + 1]] = typeof own === "number" ? [own, 0] : own;
    }
  }

  static diagonal(values: readonly number[], rows = values.length, columns = rows): HostMatrix {
    return new HostMatrix(rows, columns, (i, j) => (i === j ? values[i] : 0));
  }

  static identity(n: number): HostMatrix {
    return new HostMatrix(n, n, (i, j) => Number(i === j));
  }

  get(i: number, j: number): Element {
    const at = 2 * (i * this.columns + j);
    return [this.parts[at], this.parts[at + 1]];
  }

  get reals(): number[] {
    return range(this.rows * this.columns).map((at) => this.parts[2 * at]);
  }

  get adjoint(): HostMatrix {
    return new HostMatrix(this.columns, this.rows, (i, j) => [
      this.get(j, i)[0],
      -this.get(j, i)[1],
    ]);
  }

  /** The greatest sum of a column's sizes, as LAPACK's tests take it. */
  get norm(): number {
    const sumOf = (j: number): number =>
      range(this.rows).reduce((sum, i) => sum + Math.hypot(...this.get(i, j)), 0);
    return Math.max(0, ...range(this.columns).map(sumOf));
  }

  /** A copy with `other` in place of the elements that fail a test. */
  where(isKept: (i: number, j: number) => boolean, other = 0): HostMatrix {
    return new HostMatrix(this.rows, this.columns, (i, j) =>
      isKept(i, j) ? this.get(i, j) : other,
    );
  }

  plus(other: HostMatrix, factor = 1): HostMatrix {
    const sum = new HostMatrix(this.rows, this.columns);
    sum.parts.set(this.parts.map((part, at) => part + factor * other.parts[at]));
    return sum;
  }

  scaled(factor: number): HostMatrix {
    return new HostMatrix(this.rows, this.columns).plus(this, factor);
  }

  times(other: HostMatrix): HostMatrix {
    const product = new HostMatrix(this.rows, other.columns);
    const [from, to, width] = [other.parts, product.parts, 2 * other.columns];
    for (let i = 0; i < this.rows; i++) {
      for (let t = 0; t < this.columns; t++) {
        const [re, im] = this.get(i, t);
        for (let at = 0; at < width; at += 2) {
          const [x, y] = [from[t * width + at], from[t * width + at + 1]];
          to[i * width + at] += re * x - im * y;
          to[i * width + at + 1] += re * y + im * x;
        }
      }
    }
    return product;
  }
}
