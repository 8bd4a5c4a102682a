// What the library passes to its kernels, and what their bodies see in its place.
import type { GpuArrayError } from "../errors.js";
import type { DType } from "../dtype/dtypes.js";
import { equals, type Scalar } from "../dtype/scalars.js";
import type { Builder } from "../ir/builder.js";
import type { ArrayAccess, Verbatim } from "../ir/nodes.js";
import type { Source, Tensor } from "../ir/tensor.js";
import type { Value } from "../ir/value.js";
import type { Layout } from "../layout/strides.js";
import type { GpuArray } from "./array.js";

/** A scalar whose value may change between runs of one plan, but only within its `scalarClass`. */
export class ScalarArgument {
  readonly value: Scalar;

  constructor(value: Scalar) {
    // A jitted function may change its complex number before the launch is made.
    this.value = typeof value === "object" ? { re: value.re, im: value.im } : value;
  }

  get isZero(): boolean {
    return equals(this.value, 0);
  }

  get isOne(): boolean {
    return equals(this.value, 1);
  }
}

/** An array without memory, each of whose elements is its own position in a layout. */
export class Positions {
  constructor(readonly layout: Layout) {}
}

/** Stands for the device's log of late errors. */
export class FaultLogArgument {
  readonly isFaultLog = true;
}

/** Pass this to a kernel that takes indices from an array; its body gets an `IndexChecker`. */
export const CHECKED = new FaultLogArgument();

export interface IndexChecker {
  /**
   * `index` as a position along an axis of `length`, with negative ones counted from the end. One
   * out of range is logged as a late `IndexError`, and the caller must then not touch memory by it.
   */
  check(index: Value, length: Value): { readonly index: Value; readonly isValid: Value };
}

/** What is wrong with an operation's data, given the index of an element at fault. */
export type Complaint = (index: bigint) => string | GpuArrayError;

/** For kernels that check their data, or check indices by themselves and count none from the end. */
export interface FaultReporter extends IndexChecker {
  /** Logs a late error unless `isValid`. Text becomes an `ArgumentError`. */
  demand(isValid: Value, complaint: Complaint, index?: Value): void;
  /** The number by which the log knows an axis, such as "axis 0 of x". */
  codeOf(axis: string): Value;
  report(axis: Value, index: Value, length: Value): void;
}

/** What the engines read elements from. */
export type Input = GpuArray | ScalarArgument | Positions;

/**
 * Numbers, which must be integers, reach the kernel as indices, so that new sizes compile nothing.
 * Strings, booleans and functions pass through unchanged, and select a program.
 */
export type Traced<A> = A extends GpuArray
  ? Tensor
  : A extends ScalarArgument | Positions
    ? Source
    : A extends FaultLogArgument
      ? FaultReporter
      : A extends number
        ? Value
        : A extends (...args: never[]) => unknown
          ? A
          : A extends object
            ? { readonly [K in keyof A]: Traced<A[K]> }
            : A;

/**
 * A kernel before it has met its arguments. One program is compiled for each `Spec` and each
 * combination of the arguments' dtypes, ranks and aliasing.
 */
export interface Template<Args, Spec = undefined> {
  readonly name: string;
  /** Whether it stores to every element of each array that it changes. */
  readonly fills?: boolean;
  readonly body: (k: Builder, args: Traced<Args>, spec: Spec) => void;
}

export type RawSource = Pick<Verbatim, "header" | "body">;

/** A kernel in the backends' own languages. */
export interface RawTemplate {
  readonly name: string;
  /** Those without `access` are scalars. */
  readonly params: readonly { name: string; dtype: DType; access?: ArrayAccess }[];
  /** By dialect. */
  readonly sources: ReadonlyMap<string, RawSource>;
}

export type RawArguments = Readonly<Record<string, GpuArray | ScalarArgument>>;

export interface Launch<Args, Spec> {
  readonly args: Args;
  /** Plain data, compared by value; functions and class instances in it are compared by identity. */
  readonly spec: Spec;
  readonly groups: number;
  /** By default the profile's. */
  readonly groupSize?: number;
}

const structures = new WeakMap<object, unknown>();

/** Has programs know a closure by what it was built from, so that it can be made anew for each plan. */
export function keyedBy<F extends object>(structure: unknown, fn: F): F {
  structures.set(fn, structure);
  return fn;
}

export const structureOf = (fn: object): unknown => structures.get(fn);
