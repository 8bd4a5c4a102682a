// The operations behind `assign`, `copy` and `astype`.
import { checkChoice, checkOperand, checkOptions, run, viewOf } from "../../api/arguments.js";
import { INTERNALS, isGpuArray, type GpuArray } from "../../api/array.js";
import type { Planner } from "../../api/context.js";
import type { ScalarArgument } from "../../api/launch.js";
import { checkDType, isComplex, type DType } from "../../dtype/dtypes.js";
import { dtypeOfData, type TypedArray } from "../../dtype/elements.js";
import { checkCast } from "../../dtype/promotion.js";
import { checkFits } from "../../dtype/scalars.js";
import { ShapeError, show } from "../../errors.js";
import { pickAxes, type Order } from "../../layout/strides.js";
import { copyOf, mapInto, passThrough } from "../../kernels/map.js";
import { checkWritable } from "../../kernels/operands.js";
import { range, type Shape } from "../../layout/shape.js";
import { bytesOfData } from "./host-data.js";

export const checkOrder = (operation: string, order: unknown = "C"): Order =>
  checkChoice(operation, "order", order, ["C", "F"]);

function planAssign(planner: Planner, target: GpuArray, value: GpuArray | ScalarArgument): void {
  const { operation } = planner;
  checkWritable(operation, target);
  if (!isGpuArray(value)) {
    checkFits(operation, value.value, target.dtype);
    return mapInto(planner, passThrough, [value], [target]);
  }
  checkCast(operation, value.dtype, target.dtype);
  // As in NumPy, extra leading axes of length 1 do no harm.
  const axes = range(value.ndim).filter(
    (axis) => axis >= value.ndim - target.ndim || value.shape[axis] !== 1,
  );
  mapInto(planner, passThrough, [viewOf(operation, value, pickAxes(value, axes))], [target]);
}

function assignData(operation: string, target: GpuArray, data: TypedArray, own: DType): void {
  const isInterleaved = isComplex(target.dtype);
  if (data.length !== target.size * (isInterleaved ? 2 : 1)) {
    throw new ShapeError(
      `${operation}: ${data.length} numbers do not fill a ${target.dtype} array of shape ${show(target.shape)}.`,
    );
  }
  // What `data()` gives for these dtypes must be welcome back.
  const dtype = isInterleaved || (target.dtype === "bool" && own === "uint8") ? target.dtype : own;
  checkCast(operation, dtype, target.dtype);
  const staged = dtype === "float64" ? target.dtype : dtype;
  using source = target[INTERNALS].context.upload(
    operation,
    bytesOfData(operation, data, staged),
    target.shape,
    staged,
  );
  run(operation, planAssign, target, source);
}

export function assign(operation: string, target: GpuArray, value: unknown): void {
  const dtype = dtypeOfData(value);
  if (dtype) assignData(operation, target, value as TypedArray, dtype);
  else run(operation, planAssign, target, checkOperand(operation, "the value", value));
}

export function copy<A extends GpuArray>(
  operation: string,
  x: A,
  options?: { readonly order?: Order },
): A {
  const { order } = checkOptions(operation, options, ["order"]);
  return run(operation, copyOf<A>, x, checkOrder(operation, order));
}

function planConversion(planner: Planner, x: GpuArray, dtype: DType): GpuArray {
  const result = planner.allocate(x.shape, dtype);
  mapInto(planner, passThrough, [x], [result]);
  return result;
}

export function astype<D extends DType>(x: GpuArray, dtype: D): GpuArray<D> {
  checkDType("astype", dtype);
  return run("astype", planConversion, x, dtype) as GpuArray<D>;
}

export function planReshape(planner: Planner, x: GpuArray, shape: Shape): GpuArray {
  return copyOf(planner, x).reshape(shape);
}

export const reshapedCopy = <D extends DType>(x: GpuArray<D>, shape: Shape): GpuArray<D> =>
  run("reshape", planReshape, x, shape) as GpuArray<D>;
