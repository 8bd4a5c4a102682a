import type { DType, Shape } from "../index.js";
import type { Element } from "./numbers.js";

export const sizeOf = (shape: Shape): number => shape.reduce((size, length) => size * length, 1);

export const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** The coordinates of the `flat`th element in row-major order. */
export function coordinatesOf(flat: number, shape: Shape): number[] {
  const coordinates = shape.map(() => 0);
  for (let axis = shape.length - 1, rest = flat; axis >= 0; axis--) {
    coordinates[axis] = rest % shape[axis];
    rest = Math.floor(rest / shape[axis]);
  }
  return coordinates;
}

export function broadcastShape(shapes: readonly Shape[]): Shape {
  const rank = Math.max(...shapes.map((shape) => shape.length));
  return range(rank).map(
    (axis) => shapes.map((shape) => shape.at(axis - rank) ?? 1).find((length) => length !== 1) ?? 1,
  );
}

/** A row-major list of elements, for inputs and expected results. Results need not be rounded. */
export class HostArray<T extends Element = Element> {
  constructor(
    readonly dtype: DType,
    readonly shape: Shape,
    readonly values: readonly T[],
  ) {}

  static from<T extends Element>(
    dtype: DType,
    shape: Shape,
    element: (...coordinates: number[]) => T,
  ): HostArray<T> {
    const values = range(sizeOf(shape)).map((flat) => element(...coordinatesOf(flat, shape)));
    return new HostArray(dtype, shape, values);
  }

  static vector<T extends Element>(dtype: DType, values: readonly T[]): HostArray<T> {
    return new HostArray(dtype, [values.length], values);
  }

  /** `combine` of broadcast arrays. */
  static zip<T extends Element, R extends Element>(
    dtype: DType,
    arrays: readonly HostArray<T>[],
    combine: (...elements: T[]) => R,
  ): HostArray<R> {
    const shape = broadcastShape(arrays.map((array) => array.shape));
    return HostArray.from(dtype, shape, (...at) =>
      combine(...arrays.map((array) => array.at(...at))),
    );
  }

  /** The element at the last of these coordinates, as if the array were broadcast to hold them. */
  at(...coordinates: number[]): T {
    const skipped = coordinates.length - this.shape.length;
    const flat = this.shape.reduce(
      (sum, length, axis) => sum * length + (length === 1 ? 0 : coordinates[skipped + axis]),
      0,
    );
    return this.values[flat];
  }

  map<R extends Element>(convert: (element: T) => R, dtype = this.dtype): HostArray<R> {
    return new HostArray(
      dtype,
      this.shape,
      this.values.map((element) => convert(element)),
    );
  }

  /** `fold` of the elements along `axes`, listed with the first of those axes slowest. */
  reduce<R extends Element>(
    dtype: DType,
    axes: readonly number[],
    fold: (elements: T[]) => R,
  ): HostArray<R> {
    const kept = range(this.shape.length).filter((axis) => !axes.includes(axis));
    const order = [...kept, ...axes];
    const [outer, inner] = [kept, axes].map((some) => some.map((axis) => this.shape[axis]));
    return HostArray.from(dtype, outer, (...at) =>
      fold(
        range(sizeOf(inner)).map((flat) => {
          const permuted = [...at, ...coordinatesOf(flat, inner)];
          return this.at(...this.shape.map((_, axis) => permuted[order.indexOf(axis)]));
        }),
      ),
    );
  }
}
