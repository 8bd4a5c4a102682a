// From a checked call to its transforms along each axis.
import { DTypeError, ShapeError, type GpuArray } from "@gpuarray/core";
import { checkLength, type Request } from "./arguments.js";
import { isComplex, spectralOf } from "./dtypes.js";
import { range } from "./integers.js";
import { transformed } from "./plans/axes.js";
import type { Transform } from "./plans/recipes.js";
import { scoped } from "./scope.js";

type Name = Transform["name"];

const run = ({ operation, x }: Request, transforms: readonly Transform[]): GpuArray =>
  scoped(operation, x.device, () =>
    transforms.length > 0 ? transformed(x, transforms) : x.astype(spectralOf(x.dtype)),
  );

/** The transform along the `i`th of the request's axes. */
function along(request: Request, name: Name, i: number): Transform {
  const { x, axes, lengths, norm } = request;
  const [axis, given] = [axes[i], x.shape[axes[i]]];
  const n = lengths[i] ?? (name === "irfft" ? 2 * (given - 1) : given);
  return { name, axis, n: checkLength(request, axis, n), norm };
}

/** The transforms along the first `count` of the request's axes, from the last of them back. */
const alongFirst = (request: Request, name: Name, count: number): Transform[] =>
  range(count).map((i) => along(request, name, count - 1 - i));

/** The place among the request's axes of the one that is real on one side. */
function lastOf({ operation, axes }: Request): number {
  if (axes.length > 0) return axes.length - 1;
  throw new ShapeError(`${operation}: a real transform needs at least one axis, but has none.`);
}

/** The same transform along each of the request's axes. */
export const transform = (name: "fft" | "ifft" | "dct" | "idct", request: Request): GpuArray =>
  run(request, alongFirst(request, name, request.axes.length));

export function realTransform(request: Request): GpuArray {
  const { operation, x } = request;
  if (isComplex(x.dtype)) {
    throw new DTypeError(
      `${operation}: x must be real, not ${x.dtype}. Use ${operation.slice(1)}, or pass real(x).`,
    );
  }
  const last = lastOf(request);
  return run(request, [along(request, "rfft", last), ...alongFirst(request, "fft", last)]);
}

export function inverseRealTransform(request: Request): GpuArray {
  const last = lastOf(request);
  return run(request, [...alongFirst(request, "ifft", last), along(request, "irfft", last)]);
}
