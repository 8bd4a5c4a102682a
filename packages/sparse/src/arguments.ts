// Checks on what callers pass.
import { ArgumentError, DTypeError, isdtype, ShapeError } from "@gpuarray/core";
import type { Device, GpuArray, IntegerDType, Shape } from "@gpuarray/core";
import { checkArray, show } from "@gpuarray/core/library";

export type Sides = readonly [rows: number, columns: number];

export type Axis = "row" | "column";

/** Places on the merge path are int32, for a matrix and for its transpose. */
const LONGEST_PATH = 2e9;

export function checkSides(operation: string, shape: unknown, nnz: number): Sides {
  const isLength = (n: unknown): boolean => Number.isInteger(n) && (n as number) >= 0;
  if (!Array.isArray(shape) || shape.length !== 2 || ![...(shape as Shape)].every(isLength)) {
    throw new ShapeError(`${operation}: shape must be [rows, columns], not ${show(shape)}.`);
  }
  const [rows, columns] = shape as Shape;
  if (Math.max(rows, columns) + nnz > LONGEST_PATH) {
    throw new ShapeError(
      `${operation}: shape ${show(shape)} is too large${nnz > 0 ? ` for ${nnz} entries` : ""}. ` +
        `The longer side and the entries may add up to ${LONGEST_PATH}. Split the matrix into blocks.`,
    );
  }
  if (nnz > 0 && rows * columns === 0) {
    throw new ShapeError(`${operation}: shape ${show(shape)} has no room for ${nnz} entries.`);
  }
  return [rows, columns];
}

export function checkOn(operation: string, name: string, value: unknown, device: Device): GpuArray {
  const x = checkArray(operation, name, value);
  if (x.device === device) return x;
  throw new ArgumentError(
    `${operation}: ${name} is on another device. Move it with await x.to(device).`,
  );
}

export function checkVector(operation: string, name: string, value: unknown): GpuArray {
  const x = checkArray(operation, name, value);
  if (x.ndim === 1) return x;
  throw new ShapeError(`${operation}: ${name} must be a vector, not of shape ${show(x.shape)}.`);
}

/** What an argument must go with: its device, its shape, and the reason for that shape. */
export interface Fit {
  readonly device: Device;
  readonly shape: Shape;
  readonly reason: string;
}

export function checkFit(operation: string, name: string, value: unknown, fit: Fit): GpuArray {
  const x = checkOn(operation, name, value, fit.device);
  if (x.ndim === fit.shape.length && x.shape.every((n, axis) => n === fit.shape[axis])) return x;
  throw new ShapeError(
    `${operation}: ${name} must have shape ${show(fit.shape)}, ${fit.reason}, not ${show(x.shape)}.`,
  );
}

export const like = (name: string, { device, shape }: GpuArray): Fit => ({
  device,
  shape,
  reason: `like ${name}`,
});

export function checkIndices(
  operation: string,
  name: string,
  value: unknown,
  fit: Fit,
): GpuArray<IntegerDType> {
  const x = checkFit(operation, name, value, fit);
  if (isdtype(x, "integral")) return x as GpuArray<IntegerDType>;
  throw new DTypeError(
    `${operation}: ${name} must be integers, not ${x.dtype}. Convert it to int32.`,
  );
}
