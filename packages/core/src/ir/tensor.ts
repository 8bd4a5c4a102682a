// Operands as a kernel sees them. Their sizes, strides and offsets are arguments of the launch.
import type { DType } from "../dtype/dtypes.js";
import { range } from "../layout/shape.js";
import type { Access } from "../layout/access.js";
import { quotient } from "./reciprocal.js";
import type { Storage } from "./storage.js";
import { Value, type ValueLike } from "./value.js";

/** A layout whose numbers are known only at launch. */
export interface Geometry {
  readonly rank: number;
  offset(): Value;
  length(axis: number): Value;
  stride(axis: number): Value;
}

/** Something to read elements from: an array, a scalar, or the positions of a layout. */
export class Source {
  constructor(
    readonly geometry: Geometry,
    /** The element at a position from `locate`. */
    readonly load: (position: Value) => Value,
  ) {}

  /** The length of an axis; negative ones count from the end. */
  length(axis: number): Value {
    return this.geometry.length(axis < 0 ? axis + this.geometry.rank : axis);
  }

  stride(axis: number): Value {
    return this.geometry.stride(axis < 0 ? axis + this.geometry.rank : axis);
  }

  /** The position of an element. Trailing coordinates may be left out, and are then 0. */
  locate(coordinates: readonly ValueLike[]): Value {
    return this.advance(this.geometry.offset(), coordinates, 0);
  }

  /** `position` moved by `steps` along consecutive axes, starting at `firstAxis`. */
  advance(position: Value, steps: readonly ValueLike[], firstAxis: number): Value {
    return steps.reduce<Value>(
      (moved, step, i) => moved.add(this.stride(firstAxis + i).mul(step)),
      position,
    );
  }

  at(...coordinates: ValueLike[]): Value {
    return this.load(this.locate(coordinates));
  }

  /** `count` neighbours along `axis`, fetched in the way that the host found the layout allows. */
  loadRun(position: Value, count: number, axis: number, access: Access): Value[] {
    if (access === "same") return Array<Value>(count).fill(this.load(position));
    return range(count).map((i) => this.load(position.add(this.stride(axis).mul(i))));
  }
}

/** A strided array. Nothing here checks bounds. */
export class Tensor extends Source {
  readonly dtype: DType;

  constructor(
    geometry: Geometry,
    readonly storage: Storage,
  ) {
    super(geometry, (position) => storage.load(position, 1)[0]);
    this.dtype = storage.dtype;
  }

  override loadRun(position: Value, count: number, axis: number, access: Access): Value[] {
    if (access === "vector") return this.storage.load(position, count);
    if (typeof access === "string") return super.loadRun(position, count, axis, access);
    const { shift, isReversed } = access;
    const first = position.sub(shift + (isReversed ? count - 1 : 0));
    const run = range(shift === 0 ? 1 : 2)
      .flatMap((i) => this.storage.load(first.add(i * count), count))
      .slice(shift, shift + count);
    return isReversed ? run.reverse() : run;
  }

  /** Converts `value` to the array's dtype and stores it. */
  store(position: Value, value: ValueLike): void {
    this.storage.store(position, [value]);
  }

  set(coordinates: readonly ValueLike[], value: ValueLike): void {
    this.store(this.locate(coordinates), value);
  }

  /** Stores neighbours along an axis whose access is `"vector"`. */
  storeRun(position: Value, values: readonly ValueLike[]): void {
    this.storage.store(position, values);
  }
}

/** The coordinates of the `flat`th element in row-major order. The first is not wrapped. */
export function unravel(flat: Value, lengths: readonly Value[]): Value[] {
  const coordinates: Value[] = [];
  let rest = flat;
  for (let axis = lengths.length - 1; axis > 0; axis--) {
    const outer = quotient(rest, lengths[axis]);
    coordinates[axis] = rest.sub(outer.mul(lengths[axis]));
    rest = outer;
  }
  if (lengths.length > 0) coordinates[0] = rest;
  return coordinates;
}

/** An index as ordinary data, whose arithmetic may overflow and then wraps. */
export const asData = (index: Value): Value => new Value(index.dtype, index.parts);

/** An integer that the caller has bounded, as an index whose arithmetic is not guarded. */
export const asIndex = (x: Value, like: Value): Value =>
  new Value(like.dtype, x.astype(like.dtype).parts, true);
