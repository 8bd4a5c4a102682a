// The geometry of a window that slides over padded images.
import { checkInteger } from "../../api/arguments.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { computeIf } from "../../ir/control.js";
import { constant } from "../../ir/machine.js";
import type { Tensor } from "../../ir/tensor.js";
import type { Value } from "../../ir/value.js";
import type { Shape } from "../../layout/shape.js";

/** A number for each axis of an image, or one for both. */
export type PerAxis = number | readonly [vertical: number, horizontal: number];

export interface WindowOptions {
  /** How far the window moves at each step; 1 by default. */
  readonly stride?: PerAxis;
  /** The zeros on either side of the image; 0 by default. */
  readonly padding?: PerAxis;
  /** The distance between the window's taps; 1 by default. */
  readonly dilation?: PerAxis;
}

export const WINDOW_OPTIONS = ["stride", "padding", "dilation"] as const;

/** The checked options, each for the vertical axis and then the horizontal one. */
export type Sliding = Readonly<Record<keyof WindowOptions, Shape>>;

export interface Window extends Sliding {
  /** The window's taps along each axis. */
  readonly kernel: Shape;
  /** The places that it stops at along each axis. */
  readonly stops: Shape;
}

export const ANY_IMAGE = [undefined, undefined, undefined];

export function checkPerAxis(routine: string, name: string, value: unknown, least: number): Shape {
  const pair: unknown[] = Array.isArray(value) ? Array.from(value) : [value, value];
  if (pair.length === 2) return pair.map((each) => checkInteger(routine, name, each, least));
  throw new ArgumentError(
    `${routine}: ${name} must be one integer or [vertical, horizontal], not ${show(value)}.`,
  );
}

export const checkSliding = (
  routine: string,
  { stride = 1, padding = 0, dilation = 1 }: WindowOptions,
): Sliding => ({
  stride: checkPerAxis(routine, "stride", stride, 1),
  padding: checkPerAxis(routine, "padding", padding, 0),
  dilation: checkPerAxis(routine, "dilation", dilation, 1),
});

/** A window of `kernel` taps over images of `size`, which it must fit into once they are padded. */
export function windowOver(routine: string, size: Shape, kernel: Shape, sliding: Sliding): Window {
  const { stride, padding, dilation } = sliding;
  const padded = size.map((length, axis) => length + 2 * padding[axis]);
  const reach = kernel.map((taps, axis) => (taps - 1) * dilation[axis] + 1);
  if (kernel.includes(0) || reach.some((length, axis) => length > padded[axis])) {
    throw new ShapeError(
      `${routine}: a kernel of ${show(kernel)} with dilation ${show(dilation)} must have a tap ` +
        `and fit in the padded image, which is ${show(padded)}. Change it or add padding.`,
    );
  }
  const stops = padded.map((length, axis) => Math.floor((length - reach[axis]) / stride[axis]) + 1);
  return { ...sliding, kernel, stops };
}

/** The pixel of the plane at position `plane`, by its coordinates in the padded image. */
export function paddedPixel(
  image: Tensor,
  plane: Value,
  coordinates: readonly Value[],
  padding: readonly Value[],
): Value {
  const [y, x] = coordinates.map((at, axis) => at.sub(padding[axis]));
  const isWithin = (at: Value, axis: number): Value => at.ge(0).and(at.lt(image.length(axis)));
  return computeIf(isWithin(y, -2).and(isWithin(x, -1)), constant(0, image.dtype), () =>
    image.load(image.advance(plane, [y, x], image.geometry.rank - 2)),
  );
}
