import { ShapeError, show } from "../errors.js";
import { checkShape, range, sameShape } from "./shape.js";
import { contiguous, inMemoryOrder, type Layout } from "./strides.js";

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

/** Whether a layout may put two elements in one place. False is always right. */
export function mayOverlapItself(layout: Layout): boolean {
  const { shape, strides } = layout;
  if (shape.includes(0)) return false;
  const axes = range(shape.length).filter((axis) => shape[axis] > 1);
  let reach = 0;
  for (const axis of inMemoryOrder(layout, axes).reverse()) {
    if (Math.abs(strides[axis]) <= reach) return true;
    reach += (shape[axis] - 1) * Math.abs(strides[axis]);
  }
  return false;
}

/** A caller's shape, strides and offset, once they are known to stay within `length` elements. */
export function checkLayout(
  operation: string,
  given: { readonly shape: unknown; readonly strides?: unknown; readonly offset?: unknown },
  length: number,
): Layout {
  const shape = checkShape(operation, given.shape);
  const { strides = contiguous(shape).strides, offset = 0 } = given;
  const steps: unknown[] | undefined = Array.isArray(strides) ? Array.from(strides) : undefined;
  if (steps?.length !== shape.length || ![offset, ...steps].every(Number.isSafeInteger)) {
    throw new ShapeError(
      `${operation}: shape ${show(shape)} needs an integer offset and an integer stride for each ` +
        `axis, not offset ${show(offset)} and strides ${show(strides)}.`,
    );
  }
  if (shape.includes(0)) return contiguous(shape);
  const layout = { shape, strides: steps as number[], offset: offset as number };
  const [first, last] = extent(layout);
  if (first >= 0 && last < length) return layout;
  throw new ShapeError(
    `${operation}: shape ${show(shape)} with strides ${show(strides)} and offset ${layout.offset} ` +
      `spans elements ${first} to ${last}, but there are only ${length}. Both count elements, not bytes.`,
  );
}

/** Whether two layouts on one buffer put every element in the same place. */
export const coincide = (a: Layout, b: Layout): boolean =>
  a.offset === b.offset &&
  sameShape(a.shape, b.shape) &&
  a.shape.every((length, axis) => length === 1 || a.strides[axis] === b.strides[axis]);
