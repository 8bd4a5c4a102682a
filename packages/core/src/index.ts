export { isGpuArray } from "./api/array.js";
export type {
  GpuArray,
  Nested,
  Operand,
  OutOption,
  Precision,
  ReduceOptions,
} from "./api/array.js";
export { CONTAINER, type Container, type Contents } from "./api/container.js";
export type {
  ArrayOptions,
  ArraySource,
  CreateOptions,
  Device,
  DeviceFeatures,
  DeviceInfo,
  DeviceOptions,
  DeviceStats,
  MemoryUsage,
  SoftwareFloat64,
  OpenDevice,
  StridedData,
} from "./api/device.js";
export type { Results } from "./api/inference.js";
export type { Extent } from "./api/kernel.js";
export type { Profile, ProfileInUse, ProfileOption } from "./api/profile.js";
export type { RandomGenerator } from "./api/random.js";
export type { KernelTiming, Recording, Timings } from "./api/recording.js";
export type { DeviceLimits, DeviceSummary } from "./backend/contract.js";
export type { WrapOptions } from "./device/interop.js";
export type { ComplexDType, DType, FloatDType, IntegerDType } from "./dtype/dtypes.js";
export type { DataOf, ElementOf, TypedArray } from "./dtype/elements.js";
export type { Promote, RealOf } from "./dtype/inference.js";
export type { Complex, Scalar } from "./dtype/scalars.js";
export {
  ArgumentError,
  CompileError,
  DeviceError,
  DisposedError,
  DTypeError,
  GpuArrayError,
  IndexError,
  OutOfMemoryError,
  ShapeError,
  UnavailableError,
  UnsupportedError,
} from "./errors.js";
export type { Value, ValueLike } from "./ir/value.js";
export type { Axes, Shape } from "./layout/shape.js";
export type { SliceArgument, SliceRange } from "./layout/slicing.js";
export type { Order } from "./layout/strides.js";

export { elementwise, type Elementwise } from "./kernels/elementwise.js";
export { reduction, type Reduction } from "./kernels/reduction.js";
export * from "./kernels/custom/index.js";
export * from "./device/collectives.js";
export { softwareFloat64 } from "./device/software-float64.js";
export { customVjp, stopGradient, type Cotangent } from "./transforms/grad/custom.js";
export { grad, valueAndGrad, vjp, type Gradient } from "./transforms/grad/grad.js";
export { jit, type Jitted } from "./transforms/jit.js";

export * as blas from "./blas/routines.js";

export * from "./ops/arrays/index.js";
export * from "./ops/distances/index.js";
export * from "./ops/elementwise/index.js";
export * from "./ops/histograms/index.js";
export * from "./ops/indexing/index.js";
export * from "./ops/maths/index.js";
export * from "./ops/ordering/index.js";
export * from "./ops/printing/index.js";
export * from "./ops/products/index.js";
export * from "./ops/reductions/index.js";
export * from "./ops/shapes/index.js";
export * from "./ops/signal/index.js";
