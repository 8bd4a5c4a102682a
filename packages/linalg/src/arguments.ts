// Checks on what callers pass.
import { ArgumentError, ShapeError, type GpuArray, type Shape } from "@gpuarray/core";
import { checkArray, checkBroadcast, show } from "@gpuarray/core/library";
import { batchOf, sidesOf } from "./matrices.js";

export function checkMatrix(operation: string, name: string, value: unknown): GpuArray {
  const a = checkArray(operation, name, value);
  if (a.ndim >= 2) return a;
  throw new ShapeError(
    `${operation}: ${name} must be a matrix or a batch of them, not of shape ${show(a.shape)}.`,
  );
}

export function checkSquare(operation: string, name: string, value: unknown): GpuArray {
  const a = checkMatrix(operation, name, value);
  const [m, n] = sidesOf(a);
  if (m === n) return a;
  throw new ShapeError(`${operation}: ${name} must be square, not of shape ${show(a.shape)}.`);
}

/** The batch axes of a system's solutions. A 1-D `b` is a vector. */
export const jointBatch = (operation: string, a: GpuArray, b: GpuArray): Shape =>
  checkBroadcast(operation, [batchOf(a), batchOf(b)]);

export function checkRightSide(operation: string, a: GpuArray, value: unknown): GpuArray {
  const b = checkArray(operation, "b", value);
  const [rows] = sidesOf(a);
  if (sidesOf(b)[0] !== rows) {
    const wayOut =
      b.shape.at(-1) === rows ? ' For a batch of vectors, pass b.slice("...", null).' : "";
    throw new ShapeError(
      `${operation}: b must have ${rows} rows, as a matrix of shape ${show(a.shape)} does, ` +
        `but its shape is ${show(b.shape)}.${wayOut}`,
    );
  }
  jointBatch(operation, a, b);
  return b;
}

export function checkTolerance(operation: string, name: string, value: unknown): number {
  if (typeof value === "number" && value >= 0) return value;
  throw new ArgumentError(
    `${operation}: ${name} must be a number of at least 0, not ${show(value)}.`,
  );
}
