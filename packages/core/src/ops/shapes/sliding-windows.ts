import { checkArray, checkOptions } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { DType } from "../../dtype/dtypes.js";
import { ShapeError, show } from "../../errors.js";
import { checkAxis, checkShape, range, type Axes, type Shape } from "../../layout/shape.js";
import { readOnlyView } from "./views.js";

/**
 * A read-only view of every window that fits in `x`. The window has a length for each axis in
 * `axis`, or for every axis. The result's leading axes place the window, and its last ones lie within it.
 *
 * @example
 * using movingMean = slidingWindowView(prices, 20).mean({ axis: -1 });
 */
export function slidingWindowView<D extends DType>(
  x: GpuArray<D>,
  windowShape: Shape | number,
  options?: { readonly axis?: Axes },
): GpuArray<D> {
  const name = "slidingWindowView";
  const { ndim, strides, offset } = checkArray(name, "x", x);
  const { axis = range(ndim) } = checkOptions(name, options, ["axis"]);
  const axes = Array.from([axis].flat(), (own) => checkAxis(name, own, ndim));
  const window = checkShape(name, windowShape);
  if (window.length !== axes.length) {
    throw new ShapeError(
      `${name}: the window ${show(window)} needs a length for each of the axes ${show(axes)}. ` +
        `To slide along fewer, pass { axis }.`,
    );
  }
  const places = [...x.shape];
  for (const [i, own] of axes.entries()) {
    if (window[i] > places[own]) {
      throw new ShapeError(
        `${name}: the window ${show(window)} does not fit in axes ${show(axes)} of shape ` +
          `${show(x.shape)}. Use a smaller one, or pad the array.`,
      );
    }
    places[own] -= window[i] - 1;
  }
  return readOnlyView(name, x, {
    shape: checkShape(name, [...places, ...window]),
    strides: [...strides, ...axes.map((own) => strides[own])],
    offset,
  });
}
