/// <reference lib="esnext.disposable" preserve="true" />
import type { DType } from "../dtype/dtypes.js";
import type { DataOf, ElementOf, TypedArray } from "../dtype/elements.js";
import type { InexactOf, RealOf, SumOf } from "../dtype/inference.js";
import type { Scalar } from "../dtype/scalars.js";
import type { Axes, Shape } from "../layout/shape.js";
import type { SliceArgument } from "../layout/slicing.js";
import type { Order } from "../layout/strides.js";
import type { ArrayInternals } from "./context.js";
import type { Device } from "./device.js";
import type { CommonOf, Result } from "./inference.js";

/** An array, or a JavaScript scalar that takes the dtype of the arrays beside it. */
export type Operand = GpuArray | Scalar;

/** An element, or lists of them nested to any depth. */
export type Nested<T> = T | readonly Nested<T>[];

/** The type of an `out` option, which may be left out. */
export type MaybeArray = GpuArray | undefined;

/** The option of every operation that can write into an existing array. */
export interface OutOption<Out extends MaybeArray = MaybeArray> {
  /** Where to put the result, under NumPy's `same_kind` rule. It may overlap the inputs. */
  readonly out?: Out;
}

/** With `"tf32"`, tensor cores may round float32 factors to 11 significant bits. Sums stay in float32. */
export type Precision = "full" | "tf32";

/** The option of `matmul` and `gemm`. */
export interface PrecisionOption {
  /** `"full"` by default. Other dtypes than float32, and devices without TF32, ignore it. */
  readonly precision?: Precision;
}

/** The options that reductions share. */
export interface ReduceOptions<Out extends MaybeArray = MaybeArray> extends OutOption<Out> {
  /** The axes to reduce; all of them by default. */
  readonly axis?: Axes;
  /** Keeps the reduced axes with length 1, so that the result broadcasts against the input. */
  readonly keepdims?: boolean;
}

export interface DTypeOption<D extends DType = DType> {
  readonly dtype?: D;
}

/** The key under which an array shows the library its device's context. */
export const INTERNALS = Symbol("gpuarray.internals");

/** `Symbol.dispose`, or what compilers that lower `using` look for where it is missing. */
export const DISPOSE: typeof Symbol.dispose =
  (Symbol as Partial<SymbolConstructor>).dispose ??
  (Symbol.for("Symbol.dispose") as typeof Symbol.dispose);

/**
 * A mutable strided array on a device, with NumPy's semantics.
 *
 * Operations queue their work and return at once; only reads wait. Views share memory, and every
 * other result owns a new allocation, which `dispose`, `using` or `Device.scope` gives back.
 */
export interface GpuArray<out D extends DType = DType> extends Disposable {
  /** The device that holds the elements. */
  readonly device: Device;
  /** The type of the elements. */
  readonly dtype: D;
  /** The length of each axis. */
  readonly shape: Shape;
  /** The step between neighbours along each axis, in elements. */
  readonly strides: readonly number[];
  /** Where the first element lies in the allocation, in elements. */
  readonly offset: number;
  /** The number of axes. */
  readonly ndim: number;
  /** The number of elements. */
  readonly size: number;
  /** @internal */
  readonly [INTERNALS]: ArrayInternals;

  /** A view with the axes reversed. */
  readonly T: GpuArray<D>;
  /** A view with the axes in the given order, or reversed. */
  transpose(axes?: readonly number[]): GpuArray<D>;
  /** A read-only view that repeats this array to fill `shape`. */
  broadcastTo(shape: Shape | number): GpuArray<D>;
  /**
   * The same elements in row-major order under a new shape, in which one length may be -1. It is a
   * view where strides allow, else a copy; `copy` demands one or the other.
   */
  reshape(shape: Shape | number, options?: { readonly copy?: boolean }): GpuArray<D>;
  /** A view, given one argument for each leading axis: `x.slice(0, "::-1", null)`. */
  slice(...indices: SliceArgument[]): GpuArray<D>;

  /** Overwrites the elements with a broadcast array or scalar, or a row-major typed array. */
  assign(value: Operand | TypedArray): this;
  /** A copy in new memory. */
  copy(options?: { readonly order?: Order }): GpuArray<D>;
  /**
   * A copy in another dtype. Integers wrap. Floats become integers by truncation, saturating at the
   * ends of the range, with NaN as 0. Complex numbers lose their imaginary parts.
   */
  astype<T extends DType>(dtype: T): GpuArray<T>;
  /** A copy on another device, of any backend. */
  to(device: Device): Promise<GpuArray<D>>;
  /** Saves this array from being freed by any enclosing scope. */
  keep(): this;
  /** Frees an owner's memory, which ends its views too. A view ends only itself. */
  dispose(): void;

  /** The elements as they are now, in row-major order, with complex parts interleaved. */
  data(): Promise<DataOf<D>>;
  /** The elements as they are now, in nested lists. */
  toArray(): Promise<Nested<ElementOf<D>>>;
  /** The only element. */
  item(): Promise<ElementOf<D>>;

  /** `this + other`. Like all arithmetic and comparisons, it broadcasts and works by element. */
  add<B extends Operand, Out extends MaybeArray = undefined>(
    other: B,
    options?: OutOption<Out>,
  ): Result<CommonOf<[GpuArray<D>, B]>, Out>;
  /** `this - other`. */
  sub<B extends Operand, Out extends MaybeArray = undefined>(
    other: B,
    options?: OutOption<Out>,
  ): Result<CommonOf<[GpuArray<D>, B]>, Out>;
  /** `this * other`. */
  mul<B extends Operand, Out extends MaybeArray = undefined>(
    other: B,
    options?: OutOption<Out>,
  ): Result<CommonOf<[GpuArray<D>, B]>, Out>;
  /** True division: integers give float32. */
  div<B extends Operand, Out extends MaybeArray = undefined>(
    other: B,
    options?: OutOption<Out>,
  ): Result<CommonOf<[GpuArray<D>, B], "inexact">, Out>;
  /** `this ** exponent`. */
  pow<B extends Operand, Out extends MaybeArray = undefined>(
    exponent: B,
    options?: OutOption<Out>,
  ): Result<CommonOf<[GpuArray<D>, B], "numeric">, Out>;
  /** `-this`. */
  neg<Out extends MaybeArray = undefined>(options?: OutOption<Out>): Result<D, Out>;
  /** The magnitude of each element. */
  abs<Out extends MaybeArray = undefined>(options?: OutOption<Out>): Result<RealOf<D>, Out>;
  /** The matrix product, with NumPy's rules for vectors and batches. */
  matmul<B extends GpuArray, Out extends MaybeArray = undefined>(
    other: B,
    options?: OutOption<Out> & PrecisionOption,
  ): Result<CommonOf<[GpuArray<D>, B]>, Out>;

  /** `this == other`. */
  eq<Out extends MaybeArray = undefined>(
    other: Operand,
    options?: OutOption<Out>,
  ): Result<"bool", Out>;
  /** `this != other`. */
  ne<Out extends MaybeArray = undefined>(
    other: Operand,
    options?: OutOption<Out>,
  ): Result<"bool", Out>;
  /** `this < other`. */
  lt<Out extends MaybeArray = undefined>(
    other: Operand,
    options?: OutOption<Out>,
  ): Result<"bool", Out>;
  /** `this <= other`. */
  le<Out extends MaybeArray = undefined>(
    other: Operand,
    options?: OutOption<Out>,
  ): Result<"bool", Out>;
  /** `this > other`. */
  gt<Out extends MaybeArray = undefined>(
    other: Operand,
    options?: OutOption<Out>,
  ): Result<"bool", Out>;
  /** `this >= other`. */
  ge<Out extends MaybeArray = undefined>(
    other: Operand,
    options?: OutOption<Out>,
  ): Result<"bool", Out>;

  /** The sum over `axis`, or of all elements. */
  sum<T extends DType = SumOf<D>, Out extends MaybeArray = undefined>(
    options?: ReduceOptions<Out> & DTypeOption<T>,
  ): Result<NoInfer<T>, Out>;
  /** The mean over `axis`, or of all elements. */
  mean<T extends DType = InexactOf<D>, Out extends MaybeArray = undefined>(
    options?: ReduceOptions<Out> & DTypeOption<T>,
  ): Result<NoInfer<T>, Out>;
  /** The least over `axis`, or of all elements. */
  min<Out extends MaybeArray = undefined>(options?: ReduceOptions<Out>): Result<D, Out>;
  /** The greatest over `axis`, or of all elements. */
  max<Out extends MaybeArray = undefined>(options?: ReduceOptions<Out>): Result<D, Out>;
}

/** Whether a value is an array of any device. */
export const isGpuArray = (value: unknown): value is GpuArray =>
  // A device has internals too, but only an array is its own.
  typeof value === "object" && value !== null && (value as GpuArray)[INTERNALS] === value;
