import { sameShape } from "./shape.js";
import type { Layout } from "./strides.js";

/** The lowest and highest positions that a non-empty layout touches. */
export function extent({ shape, strides, offset }: Layout): [first: number, last: number] {
  const reaches = shape.map((length, axis) => (length - 1) * strides[axis]);
  return [
    reaches.reduce((first, reach) => first + Math.min(reach, 0), offset),
    reaches.reduce((last, reach) => last + Math.max(reach, 0), offset),
  ];
}

/** Whether two layouts on one buffer may touch the same element. False is always right. */
export function mayOverlap(a: Layout, b: Layout): boolean {
  if (a.shape.includes(0) || b.shape.includes(0)) return false;
  const [firstA, lastA] = extent(a);
  const [firstB, lastB] = extent(b);
  return firstA <= lastB && firstB <= lastA;
}

/** Whether two layouts on one buffer put every element in the same place. */
export const coincide = (a: Layout, b: Layout): boolean =>
  a.offset === b.offset &&
  sameShape(a.shape, b.shape) &&
  a.shape.every((length, axis) => length === 1 || a.strides[axis] === b.strides[axis]);
