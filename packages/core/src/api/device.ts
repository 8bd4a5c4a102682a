import type { DeviceLimits, DeviceSummary } from "../backend/contract.js";
import type { DType } from "../dtype/dtypes.js";
import type { DTypeOfData, TypedArray } from "../dtype/elements.js";
import type { Promote } from "../dtype/inference.js";
import type { Complex, Scalar } from "../dtype/scalars.js";
import type { GpuArrayError } from "../errors.js";
import type { OPAQUE } from "../ir/nodes.js";
import type { Shape } from "../layout/shape.js";
import type { Order } from "../layout/strides.js";
import type { DTypeOption, GpuArray, Nested } from "./array.js";
import type { KernelCompiler } from "./kernel.js";
import type { ProfileInUse, ProfileOption } from "./profile.js";
import type { RandomGenerator, RandomOptions } from "./random.js";
import type { Recording, Timings } from "./recording.js";

/** The options of every backend's `openDevice`. */
export interface DeviceOptions {
  /** An index into `listDevices()`, or part of a name. By default a GPU wins over a CPU driver. */
  readonly device?: number | string;
  /** By default, the one that `gpuarray tune` saved for the device, or else its built-in one. */
  readonly profile?: ProfileOption;
  /** The most bytes to hold on the device, in arrays and in the pool together. */
  readonly memoryLimit?: number;
  /** With `softwareFloat64`, a device that lacks float64 and complex128 gets them. Any other ignores it. */
  readonly float64?: SoftwareFloat64;
}

/** The type of `softwareFloat64`. It is a value to import, so that other bundles leave its code out. */
export interface SoftwareFloat64 {
  readonly [OPAQUE]: "softwareFloat64";
}

/** The ways in which devices differ, besides their dtypes and limits. */
export interface DeviceFeatures {
  /** Whether float32 arithmetic may treat subnormal numbers as zero. Copies keep them. */
  readonly flushesSubnormals: boolean;
  /** Whether float64 is done in software, as the option `float64` allows. */
  readonly softwareFloat64?: boolean;
  /** How many threads exchange values without shared memory; 1 if none do. */
  readonly subgroupSize: number;
  /** The vendor library that serves matrix products, if one is in use. */
  readonly vendorBlas: string | undefined;
  /** Which of a raw kernel's sources it runs, such as `"wgsl"`, if any. */
  readonly dialect: string | undefined;
}

/** What an open device is, and what it can do. */
export interface DeviceInfo extends DeviceSummary {
  readonly dtypes: readonly DType[];
  readonly features: DeviceFeatures;
  readonly limits: DeviceLimits;
  readonly profile: ProfileInUse;
}

/** Device memory in bytes, with each allocation rounded up to the pool's sizes. */
export interface MemoryUsage {
  /** Held by arrays. */
  readonly live: number;
  /** Freed, and kept for reuse. */
  readonly pooled: number;
  /** The most that `live` has been. */
  readonly peak: number;
}

/** Counts since the device was opened. */
export interface DeviceStats {
  readonly launches: number;
  readonly compiles: number;
}

/** The options of every method that makes an array. */
export interface CreateOptions<D extends DType = DType> extends DTypeOption<D> {
  /** The order of the elements in memory; row-major by default. */
  readonly order?: Order;
}

/** The options of `Device.array`. */
export interface ArrayOptions<D extends DType = DType> extends CreateOptions<D> {
  /** The shape to give the elements. Flat data is taken to be in the given `order` already. */
  readonly shape?: Shape | number;
}

/** A strided view of host data, such as the `ndarray` package makes. Strides count elements. */
export interface StridedData<Data = TypedArray | readonly Scalar[]> {
  readonly data: Data;
  readonly shape: Shape;
  readonly stride: readonly number[];
  readonly offset: number;
}

/** What an array can be made from. */
export type ArraySource = Nested<Scalar | TypedArray> | StridedData;

/** The dtype that host data gets when none is asked for. */
export type DTypeOfSource<T> = DTypeOfElements<T extends StridedData<infer Data> ? Data : T>;

type DTypeOfElements<T> = T extends TypedArray
  ? DTypeOfData<T>
  : [T] extends [Nested<number>]
    ? "float32"
    : [T] extends [Nested<boolean>]
      ? "bool"
      : [T] extends [Nested<bigint>]
        ? "int64"
        : [T] extends [Nested<Complex>]
          ? "complex64"
          : [T] extends [Nested<infer Row extends TypedArray>]
            ? Promote<DTypeOfData<Row>, DTypeOfData<Row>>
            : DType;

/** An open device: one queue of work, one pool of memory, and the arrays made from it. */
export interface Device extends KernelCompiler, Disposable {
  /** What the device is, and what it can do. */
  readonly info: DeviceInfo;
  /** Resolves with the cause if the device fails for good. */
  readonly lost: Promise<GpuArrayError>;

  /**
   * Copies host data to the device before it returns. A typed array keeps its dtype, also as a row in
   * a list; numbers become float32, bigints int64 and `{ re, im }` complex64. With a complex `dtype`,
   * a typed array holds interleaved parts. An object of the `ndarray` package gives its shape too.
   */
  array<T extends ArraySource, D extends DType = DTypeOfSource<T>>(
    data: T,
    options?: ArrayOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** An array with unknown contents. */
  empty<D extends DType = "float32">(
    shape: Shape | number,
    options?: CreateOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** An array of zeros. */
  zeros<D extends DType = "float32">(
    shape: Shape | number,
    options?: CreateOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** An array of ones. */
  ones<D extends DType = "float32">(
    shape: Shape | number,
    options?: CreateOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** An array with `value` in every element. */
  full<T extends Scalar, D extends DType = DTypeOfSource<T>>(
    shape: Shape | number,
    value: T,
    options?: CreateOptions<D>,
  ): GpuArray<NoInfer<D>>;
  /** An `n` by `m` matrix with ones on diagonal `k`, where positive is above the main one. */
  eye<D extends DType = "float32">(
    n: number,
    options?: CreateOptions<D> & { readonly m?: number; readonly k?: number },
  ): GpuArray<NoInfer<D>>;
  /** `start`, `start + step`, and so on, short of `stop`. */
  arange<D extends DType = "float32">(stop: number, options?: DTypeOption<D>): GpuArray<NoInfer<D>>;
  arange<D extends DType = "float32">(
    start: number,
    stop: number,
    options?: DTypeOption<D>,
  ): GpuArray<NoInfer<D>>;
  arange<D extends DType = "float32">(
    start: number,
    stop: number,
    step: number,
    options?: DTypeOption<D>,
  ): GpuArray<NoInfer<D>>;
  /** `count` evenly spaced numbers from `start` to `stop`, which `endpoint: false` leaves out. */
  linspace<D extends DType = "float32">(
    start: number,
    stop: number,
    count: number,
    options?: DTypeOption<D> & { readonly endpoint?: boolean },
  ): GpuArray<NoInfer<D>>;
  /** A generator of random arrays, whose state lives on this device. */
  random(options?: RandomOptions): RandomGenerator;

  /**
   * Runs `fn`, which must be synchronous, and frees the arrays that it allocated. Those that it
   * returns, bare or inside lists and plain objects, and those marked with `keep()`, live on.
   */
  scope<T>(fn: () => T extends PromiseLike<unknown> ? never : T): T;
  /**
   * Runs `fn`, which must be synchronous and neither read nor upload, and logs its launches for
   * `replay`. The recording owns all that `fn` allocates. JavaScript numbers are frozen into it, so
   * vary them through 0-d arrays.
   */
  record<T>(fn: () => T extends PromiseLike<unknown> ? never : T): Recording<T>;
  /** Times each kernel on the device, from now until `fn` returns or its promise settles. */
  profile<T>(fn: () => T): Promise<Timings<Awaited<T>>>;
  /** Starts queued work without waiting for it. */
  flush(): void;
  /** Waits for all queued work, and reports each late error once. */
  synchronize(): Promise<void>;
  /** The device memory in use now, and at its peak. */
  memory(): MemoryUsage;
  /** How many kernels have been launched and compiled. */
  stats(): DeviceStats;
  /** Frees everything on the device. Reads that have begun still finish. */
  dispose(): void;
}

/** The `openDevice` of any backend. */
export type OpenDevice = (options?: DeviceOptions) => Promise<Device>;
