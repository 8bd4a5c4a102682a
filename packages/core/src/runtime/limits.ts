// What a kernel needs, against what a device has.
import type { DeviceLimits } from "../backend/contract.js";
import { itemSize } from "../dtype/dtypes.js";
import { OutOfMemoryError, show, UnsupportedError } from "../errors.js";
import type { Kernel } from "../ir/nodes.js";
import { ceilDiv } from "../layout/shape.js";
import type { Form } from "./form.js";
import type { Allocation } from "./memory.js";

export class LimitError extends UnsupportedError {
  constructor(
    message: string,
    /** Whether the kernel might fit with smaller groups. */
    readonly dependsOnGroupSize: boolean,
  ) {
    super(message);
  }
}

/** The driver's limit for one compiled kernel, which may be below the device's. */
export class ProgramLimitError extends LimitError {
  constructor(
    operation: string,
    groupSize: number,
    readonly largestGroup: number,
  ) {
    super(
      `${operation}: the kernel needs ${groupSize} threads in a group, but the driver's ` +
        `maxGroupSize for it is ${largestGroup}. Use smaller groups.`,
      true,
    );
  }
}

/** The compiler has rejected a kernel's fragments, and the target no longer claims their shape. */
export class FragmentsRefused extends Error {}

/** Plans again, for as long as compiling shows that the device can do less than was planned for. */
export function withinLimits<T>(plan: (maxGroupSize?: number) => T, maxGroupSize?: number): T {
  try {
    return plan(maxGroupSize);
  } catch (error) {
    const most = maxGroupSize ?? Infinity;
    if (error instanceof FragmentsRefused) return withinLimits(plan, most);
    if (!(error instanceof ProgramLimitError) || error.largestGroup >= most) throw error;
    return withinLimits(plan, error.largestGroup);
  }
}

/** CUDA and WebGPU round each array up to 16 bytes. */
export const sharedBytesOf = ({ shared }: Kernel): number =>
  shared.reduce((sum, { cell, length }) => sum + 16 * ceilDiv(itemSize(cell) * length, 16), 0);

export function checkLimits(operation: string, kernel: Kernel, limits: DeviceLimits): void {
  const needs = [
    ["maxBuffers", kernel.buffers.length, "distinct arrays", false],
    ["maxArgumentBytes", kernel.argumentBytes, "bytes of arguments", false],
    ["maxGroupSize", kernel.groupSize, "threads in a group", true],
    ["maxSharedBytes", sharedBytesOf(kernel), "bytes of shared memory", true],
  ] as const;
  for (const [limit, amount, unit, dependsOnGroupSize] of needs) {
    if (amount <= limits[limit]) continue;
    throw new LimitError(
      `${operation}: the kernel needs ${amount} ${unit}, but this device's ${limit} is ` +
        `${limits[limit]}. Split the work between smaller ${dependsOnGroupSize ? "groups" : "kernels"}.`,
      dependsOnGroupSize,
    );
  }
  if (kernel.groupShape.every((length, axis) => length <= limits.maxGroupShape[axis])) return;
  throw new LimitError(
    `${operation}: a group of ${show(kernel.groupShape)} threads is over this device's ` +
      `maxGroupShape, ${show(limits.maxGroupShape)}. Use smaller groups.`,
    true,
  );
}

/** An array that fusion does away with may be of any size, so this waits until one needs a buffer. */
export function checkStorable(
  operation: string,
  { length, size }: Allocation,
  { dtype, shape }: Form,
  limits: DeviceLimits,
): void {
  if (size < Infinity) return;
  throw new OutOfMemoryError(
    `${operation}: a ${dtype} array of shape ${show(shape)} takes ${length * itemSize(dtype)} bytes, ` +
      `but this device's maxBufferBytes is ${limits.maxBufferBytes}. Work on it in parts.`,
  );
}
