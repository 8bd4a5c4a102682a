import { checkDevice, checkFlag, checkNotSpread, checkOptions } from "../api/arguments.js";
import {
  DISPOSE,
  INTERNALS,
  type DTypeOption,
  type GpuArray,
  type Nested,
  type Operand,
  type OutOption,
  type ReduceOptions,
} from "../api/array.js";
import type { ArrayInternals, Context } from "../api/context.js";
import type { Device } from "../api/device.js";
import type { DType } from "../dtype/dtypes.js";
import { decode, type DataOf, type ElementOf, type TypedArray } from "../dtype/elements.js";
import { ArgumentError, ShapeError, show } from "../errors.js";
import { checkShape, type Shape } from "../layout/shape.js";
import { sliced, type SliceArgument } from "../layout/slicing.js";
import { broadcast, reshaped, resolveShape, transposed, type Order } from "../layout/strides.js";
import {
  abs,
  add,
  divide,
  multiply,
  negative,
  power,
  subtract,
} from "../ops/elementwise/arithmetic.js";
import {
  equal,
  greater,
  greaterEqual,
  less,
  lessEqual,
  notEqual,
} from "../ops/elementwise/comparison.js";
import { assign, astype, copy, reshapedCopy } from "../ops/arrays/copying.js";
import { max, min } from "../ops/reductions/extrema.js";
import { matmul } from "../ops/shapes/matmul.js";
import { mean, sum } from "../ops/reductions/sums.js";
import type { Form } from "../runtime/form.js";
import { ArrayHandle, type Lease, type Memory } from "../runtime/memory.js";
import { activeTracer, checkNotJitting } from "../runtime/tracer.js";
import { read, readItem, readLists, type Reader } from "./reading.js";

/** What an array needs from its device. */
export interface ArrayHome extends Context, Reader {
  readonly device: Device;
  readonly memory: Memory;
}

export const homeOf = checkDevice as (operation: string, device: unknown) => ArrayHome;

/** The public interfaces infer each result's dtype, which an implementation cannot restate. */
export const typed = (result: GpuArray): never => result as never;

export class DeviceArray<D extends DType = DType>
  extends ArrayHandle<D>
  implements GpuArray<D>, ArrayInternals
{
  declare [Symbol.dispose]: () => void;

  constructor(
    readonly context: ArrayHome,
    lease: Lease,
    form: Form<D>,
    offset: number,
    isOwner: boolean,
  ) {
    super(context.memory, lease, form, offset, isOwner);
  }

  get [INTERNALS](): ArrayInternals {
    return this;
  }
  get [Symbol.toStringTag](): string {
    return "GpuArray";
  }
  get isWritable(): boolean {
    return this.form.isWritable;
  }
  get device(): Device {
    return this.context.device;
  }
  get dtype(): D {
    return this.form.dtype;
  }
  get shape(): Shape {
    return this.form.shape;
  }
  get strides(): readonly number[] {
    return this.form.strides;
  }
  get ndim(): number {
    return this.form.shape.length;
  }
  get size(): number {
    return this.form.size;
  }

  get T(): GpuArray<D> {
    return this.transpose();
  }

  transpose(...args: [axes?: readonly number[]]): GpuArray<D> {
    checkNotSpread("transpose", args);
    return this.context.view("transpose", this, transposed(this, args[0]));
  }

  broadcastTo(...args: [shape: Shape | number]): GpuArray<D> {
    checkNotSpread("broadcastTo", args);
    const layout = broadcast("broadcastTo", this, checkShape("broadcastTo", args[0]));
    return this.context.view("broadcastTo", this, layout, true);
  }

  reshape(...args: Parameters<GpuArray["reshape"]>): GpuArray<D> {
    checkNotSpread("reshape", args);
    const [target, options] = args;
    const { copy: copies } = checkOptions("reshape", options, ["copy"]);
    if (copies !== undefined) checkFlag("reshape", "copy", copies);
    const shape = resolveShape(this.shape, target);
    const layout = copies ? undefined : reshaped(this, shape);
    if (layout) return this.context.view("reshape", this, layout);
    if (copies !== false) return reshapedCopy(this, shape);
    throw new ShapeError(
      `reshape: strides ${show(this.strides)} cannot show shape ${show(this.shape)} as ${show(shape)}. Allow a copy.`,
    );
  }

  slice(...indices: SliceArgument[]): GpuArray<D> {
    return this.context.view("slice", this, sliced(this, indices));
  }

  assign(value: Operand | TypedArray, extra?: unknown): this {
    if (extra !== undefined) {
      throw new ArgumentError(
        `assign: expected one value, not ${show(value)} and ${show(extra)}. To set part of an array, use x.slice(i).assign(value), or put.`,
      );
    }
    assign("assign", this, value);
    return this;
  }

  copy(options?: { readonly order?: Order }): GpuArray<D> {
    return copy("copy", this, options);
  }

  astype<T extends DType>(dtype: T): GpuArray<T> {
    return astype(this, dtype);
  }

  keep(): this {
    checkNotJitting("keep");
    this.checkAlive("keep");
    this.hold();
    return this;
  }

  override dispose(): void {
    const tracer = activeTracer();
    const isOutside = tracer && this.lease.lender && !this.isDisposed && !this.lease.isFreed;
    if (isOutside) tracer.dispose(this);
    else super.dispose();
  }

  to(device: Device): Promise<GpuArray<D>> {
    return read("to", this, (bytes) =>
      homeOf("to", device).upload("to", new Uint8Array(bytes), this.shape, this.dtype),
    );
  }

  data(): Promise<DataOf<D>> {
    return read("data", this, (bytes) => decode(bytes, this.dtype));
  }

  toArray(): Promise<Nested<ElementOf<D>>> {
    return readLists(this);
  }

  item(): Promise<ElementOf<D>> {
    return readItem(this);
  }

  add(other: Operand, options?: OutOption): never {
    return typed(add(this, other, options));
  }
  sub(other: Operand, options?: OutOption): never {
    return typed(subtract(this, other, options));
  }
  mul(other: Operand, options?: OutOption): never {
    return typed(multiply(this, other, options));
  }
  div(other: Operand, options?: OutOption): never {
    return typed(divide(this, other, options));
  }
  pow(exponent: Operand, options?: OutOption): never {
    return typed(power(this, exponent, options));
  }
  neg(options?: OutOption): never {
    return typed(negative(this, options));
  }
  abs(options?: OutOption): never {
    return typed(abs(this, options));
  }
  matmul(other: GpuArray, options?: OutOption): never {
    return typed(matmul(this, other, options));
  }
  eq(other: Operand, options?: OutOption): never {
    return typed(equal(this, other, options));
  }
  ne(other: Operand, options?: OutOption): never {
    return typed(notEqual(this, other, options));
  }
  lt(other: Operand, options?: OutOption): never {
    return typed(less(this, other, options));
  }
  le(other: Operand, options?: OutOption): never {
    return typed(lessEqual(this, other, options));
  }
  gt(other: Operand, options?: OutOption): never {
    return typed(greater(this, other, options));
  }
  ge(other: Operand, options?: OutOption): never {
    return typed(greaterEqual(this, other, options));
  }
  sum(options?: ReduceOptions & DTypeOption): never {
    return typed(sum(this, options));
  }
  mean(options?: ReduceOptions & DTypeOption): never {
    return typed(mean(this, options));
  }
  min(options?: ReduceOptions): never {
    return typed(min(this, options));
  }
  max(options?: ReduceOptions): never {
    return typed(max(this, options));
  }

  override toString(): string {
    const state = this.isDisposed || this.lease.isFreed ? ", disposed" : "";
    const { backend, name } = this.device.info;
    return `GpuArray(${this.dtype}, [${this.shape.join(", ")}], ${backend}: ${name}${state})`;
  }

  /** Without it, a logger that serialises an array would print the whole runtime. */
  toJSON(): string {
    return this.toString();
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** `x + 1` and `x > 0` would otherwise give a string and false. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    throw new ArgumentError(
      "JavaScript's operators cannot use a GpuArray. Write x.add(y) for x + y, or read it with await x.item().",
    );
  }

  static {
    this.prototype[DISPOSE] = function (this: DeviceArray) {
      this.dispose();
    };
  }
}
