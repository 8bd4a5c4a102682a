// The inside of a device, which operations reach through their operands.
import type { MatrixProduct } from "../backend/contract.js";
import type { DType } from "../dtype/dtypes.js";
import type { Grid, Target } from "../ir/nodes.js";
import type { Shape } from "../layout/shape.js";
import type { Layout, Order } from "../layout/strides.js";
import type { GpuArray } from "./array.js";
import type { DeviceInfo } from "./device.js";
import type { Launch, RawArguments, RawTemplate, ScalarArgument, Template } from "./launch.js";
import type { Profile } from "./profile.js";

export interface ArrayInternals {
  readonly context: Context;
  /** The same object for arrays that share memory. */
  readonly allocation: object;
  readonly isWritable: boolean;
  /** `keep`, for an array that the library holds. */
  hold(): void;
}

/** The operands of a `MatrixProduct`. */
export interface ProductOperands {
  readonly a: GpuArray;
  readonly b: GpuArray;
  readonly c: GpuArray;
  readonly alpha: ScalarArgument;
  readonly beta: ScalarArgument;
}

/** What an engine was asked for. It launches later, so that it can be fused with its neighbours. */
export interface Work {
  launch(planner: Planner): void;
}

/** What the body of an operation works with. Nothing runs until the body has returned. */
export interface Planner {
  /** The function that the user called, for error messages. */
  readonly operation: string;
  readonly target: Target;
  readonly profile: Profile;
  readonly info: DeviceInfo;
  /** A result, or a temporary, which fusion may do away with. Its contents are unknown. */
  allocate<D extends DType>(shape: Shape, dtype: D, order?: Order): GpuArray<D>;
  defer(work: Work): void;
  /** Runs a body, and tells any tape of the call. */
  call<Args extends readonly unknown[], R extends Planned>(
    body: Body<Args, R>,
    args: Args,
    knownAs?: object,
  ): R;
  /** What `find` gave the first time for a key like this, which is compared as a `Launch.spec` is. */
  recall<T>(key: unknown, find: () => T): T;
  launch<Args, Spec>(template: Template<Args, Spec>, launch: Launch<Args, Spec>): void;
  /** `groups` is the device's own grid, with no axis of 0. */
  launchRaw(template: RawTemplate, args: RawArguments, groups: Grid, groupShape: Grid): void;
  /** Hands a product to the backend's vendor library, and says whether that took it. */
  accelerate(product: MatrixProduct, operands: ProductOperands): boolean;
}

/** What a body may return: operands, arrays that it allocated, and lists and records of those. */
export type Planned = GpuArray | readonly GpuArray[] | Readonly<Record<string, GpuArray>> | void;

/**
 * An operation as allocations and launches; it may call other operations. It runs once for each
 * combination of layouts and settings in its arguments, and later calls replay what it did. So it
 * must take all it needs as arguments, and be one function, not a new closure for each call. Of
 * offsets, it may heed only their alignment, whether they are 0, and the gaps between aliases.
 */
export type Body<Args extends readonly unknown[], R extends Planned> = (
  planner: Planner,
  ...args: Args
) => R;

/** `body`, for other bodies to call. `grad` then sees each call, and not the work that it is made of. */
export function asOneStep<Args extends readonly unknown[], R extends Planned>(
  body: Body<Args, R>,
): Body<Args, R> {
  const step: Body<Args, R> = (planner, ...args) => planner.call(body, args, step);
  return step;
}

export interface Context {
  allocate<D extends DType>(operation: string, shape: Shape, dtype: D, order?: Order): GpuArray<D>;
  /** A new array that holds `bytes`. A body cannot call this. */
  upload<D extends DType>(
    operation: string,
    bytes: Uint8Array,
    shape: Shape,
    dtype: D,
    order?: Order,
  ): GpuArray<D>;
  /** An upload that follows from a call's arguments and is never written, which `record` allows. */
  table<D extends DType>(
    operation: string,
    bytes: Uint8Array,
    dtype: D,
    shape?: Shape,
  ): GpuArray<D>;
  /** Another layout of `base`'s memory, which must lie inside it. */
  view<D extends DType>(
    operation: string,
    base: GpuArray<D>,
    layout: Layout,
    isReadOnly?: boolean,
  ): GpuArray<D>;
  run<Args extends readonly unknown[], R extends Planned>(
    operation: string,
    body: Body<Args, R>,
    args: Args,
  ): R;
}
