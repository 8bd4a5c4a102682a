// From a checked call to its transforms along each axis.
import { DTypeError, ShapeError, type GpuArray } from "@gpuarray/core";
import { checkLength, type Norm, type Request } from "./arguments.js";
import { computedOf, isComplex, partOf, spectralOf } from "./dtypes.js";
import { scaledAtZero, type Step } from "./kernels/steps.js";
import { transformed, type Transform } from "./plans/axes.js";
import * as recipes from "./plans/recipes.js";
import { scoped } from "./scope.js";

type Direction = "forward" | "backward";

const scaleFor = (norm: Norm, direction: Direction, n: number): number =>
  norm === "ortho" ? 1 / Math.sqrt(n) : norm === direction ? 1 / n : 1;

const run = ({ operation, x }: Request, transforms: readonly Transform[]): GpuArray =>
  scoped(operation, x.device, () => transformed(x, transforms));

/** The transform along the `i`th of the request's axes, by a method that keeps the length. */
function along(
  request: Request,
  i: number,
  method: recipes.Method,
  direction: Direction,
): Transform {
  const { x, axes, lengths, norm } = request;
  const n = checkLength(request, axes[i], lengths[i] ?? x.shape[axes[i]]);
  return {
    axis: axes[i],
    takes: n,
    gives: n,
    dtype: spectralOf(x.dtype),
    recipeFor: (lines) => method(lines, n, scaleFor(norm, direction, n)),
  };
}

/** The complex transforms along the first `count` of the request's axes, from the last of them back. */
function complexAlong(request: Request, direction: Direction, count: number): Transform[] {
  const method = direction === "forward" ? recipes.forward : recipes.inverse;
  return Array.from({ length: count }, (_, i) => along(request, count - 1 - i, method, direction));
}

/** The place among the request's axes of the one that is real on one side. */
function lastOf({ operation, axes }: Request): number {
  if (axes.length > 0) return axes.length - 1;
  throw new ShapeError(`${operation}: a real transform needs at least one axis, but has none.`);
}

export function complexTransform(direction: Direction, request: Request): GpuArray {
  const { operation, x, axes } = request;
  if (axes.length === 0) return scoped(operation, x.device, () => x.astype(spectralOf(x.dtype)));
  return run(request, complexAlong(request, direction, axes.length));
}

export function realTransform(request: Request): GpuArray {
  const { operation, x } = request;
  if (isComplex(x.dtype)) {
    throw new DTypeError(
      `${operation}: x must be real, not ${x.dtype}. Use ${operation.slice(1)}, or pass real(x).`,
    );
  }
  const last = lastOf(request);
  const real = along(request, last, recipes.fromReal, "forward");
  const gives = Math.floor(real.takes / 2) + 1;
  return run(request, [{ ...real, gives }, ...complexAlong(request, "forward", last)]);
}

export function inverseRealTransform(request: Request): GpuArray {
  const { x, axes, lengths } = request;
  const last = lastOf(request);
  const n = lengths[last] ?? 2 * (x.shape[axes[last]] - 1);
  const real = along(
    { ...request, lengths: lengths.with(last, n) },
    last,
    recipes.toReal,
    "backward",
  );
  return run(request, [
    ...complexAlong(request, "backward", last),
    { ...real, takes: Math.floor(n / 2) + 1, dtype: partOf(x.dtype) },
  ]);
}

/** A DCT is half of the DFT of a line and its mirror image, so it is scaled as for twice the length. */
export function cosineTransform(direction: Direction, request: Request): GpuArray {
  const { x, norm } = request;
  // To be orthogonal, it needs another factor for its constant term.
  const ofFirst = (factor: number): Step[] => (norm === "ortho" ? [scaledAtZero({ factor })] : []);
  const method: recipes.Method = (lines, n) => {
    const scale = scaleFor(norm, direction, 2 * n);
    return direction === "forward"
      ? recipes.around([], recipes.toCosines(lines, n, scale), ofFirst(Math.SQRT1_2))
      : recipes.around(ofFirst(Math.SQRT2), recipes.fromCosines(lines, n, scale), []);
  };
  return run(request, [{ ...along(request, 0, method, direction), dtype: computedOf(x.dtype) }]);
}
