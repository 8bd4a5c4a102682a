// The operations behind a device's `array`, `zeros`, `eye` and their kin.
import { checkInteger, checkOptions, run } from "../../api/arguments.js";
import type { GpuArray } from "../../api/array.js";
import type { Context, Planner } from "../../api/context.js";
import type { ArrayOptions, CreateOptions } from "../../api/device.js";
import { Positions, type ScalarArgument } from "../../api/launch.js";
import { checkDType, type DType } from "../../dtype/dtypes.js";
import { defaultDType, isScalar } from "../../dtype/scalars.js";
import { ArgumentError, ShapeError, show } from "../../errors.js";
import { mapInto, type Compute } from "../../kernels/map.js";
import { checkShape, sizeOf, type Shape } from "../../layout/shape.js";
import { assign, checkOrder, copy } from "./copying.js";
import { fromSource } from "./host-data.js";

export function array(context: Context, data: unknown, options?: ArrayOptions): GpuArray {
  const {
    dtype,
    shape: wanted,
    order,
  } = checkOptions("array", options, ["dtype", "shape", "order"]);
  if (dtype !== undefined) checkDType("array", dtype);
  const host = fromSource("array", data, dtype);
  const shape = wanted === undefined ? host.shape : checkShape("array", wanted);
  if (sizeOf(shape) !== sizeOf(host.shape)) {
    throw new ShapeError(`array: ${sizeOf(host.shape)} elements do not fill shape ${show(shape)}.`);
  }
  if (checkOrder("array", order) === "C" || host.shape.length <= 1) {
    return context.upload("array", host.bytes, shape, host.dtype, order);
  }
  using rowMajor = context.upload("array", host.bytes, shape, host.dtype);
  return copy("array", rowMajor, { order });
}

export function empty(
  operation: string,
  context: Context,
  shape: unknown,
  options?: CreateOptions,
  fallback: DType = "float32",
): GpuArray {
  const { dtype = fallback, order } = checkOptions(operation, options, ["dtype", "order"]);
  checkDType(operation, dtype);
  return context.allocate(
    operation,
    checkShape(operation, shape),
    dtype,
    checkOrder(operation, order),
  );
}

/** `blank` once `fill` has set its elements. If that throws, nothing is left allocated. */
export function filled(blank: GpuArray, fill: (blank: GpuArray) => void): GpuArray {
  try {
    fill(blank);
    return blank;
  } catch (error) {
    blank.dispose();
    throw error;
  }
}

export function full(
  operation: string,
  context: Context,
  shape: unknown,
  value: unknown,
  options?: CreateOptions,
): GpuArray {
  if (!isScalar(value))
    throw new ArgumentError(`${operation}: the value must be a scalar, not ${show(value)}.`);
  const blank = empty(operation, context, shape, options, defaultDType(value));
  return filled(blank, () => assign(operation, blank, value));
}

/** `full` for a body, which may not look at its scalar's value. */
export function planFull(
  planner: Planner,
  shape: Shape,
  value: ScalarArgument,
  dtype: DType,
): GpuArray {
  const result = planner.allocate(shape, dtype);
  assign(planner.operation, result, value);
  return result;
}

const isZero: Compute = ([distance]) => [distance.eq(0)];

function planEye(planner: Planner, out: GpuArray, k: number): void {
  mapInto(
    planner,
    isZero,
    [new Positions({ shape: out.shape, strides: [-1, 1], offset: -k })],
    [out],
  );
}

export function eye(
  context: Context,
  n: number,
  options?: CreateOptions & { m?: number; k?: number },
): GpuArray {
  const { m = n, k = 0, ...rest } = checkOptions("eye", options, ["m", "k", "dtype", "order"]);
  checkInteger("eye", "k", k);
  return filled(empty("eye", context, [n, m], rest), (out) => run("eye", planEye, out, k));
}
