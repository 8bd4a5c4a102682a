import type { DType } from "../dtype/dtypes.js";
import type { Scalar } from "../dtype/scalars.js";
import { ArgumentError } from "../errors.js";
import type { Expression } from "./nodes.js";
import { trace } from "./trace.js";

/** A traced value, or a JavaScript scalar that takes the dtype of the value beside it. */
export type ValueLike = Value | Scalar;

export type Comparison = "eq" | "ne" | "lt" | "le";
export type UnaryMethod = "neg" | "abs" | "not";
export type BinaryMethod =
  | ("add" | "sub" | "mul" | "div" | "pow" | "quot" | "rem" | "min" | "max")
  | ("and" | "or" | "xor" | "shl" | "shr");

/** Turns operations on values into IR. Its rules are written with values, hence the indirection. */
export interface Lowering {
  unary(method: UnaryMethod, x: Value): Value;
  binary(method: BinaryMethod, a: ValueLike, b: ValueLike): Value;
  compare(method: Comparison, a: ValueLike, b: ValueLike): Value<"bool">;
  select(condition: Value, a: ValueLike, b: ValueLike): Value;
  convert<D extends DType>(x: Value, dtype: D): Value<D>;
  primitive(name: string, formula: (...operands: Value[]) => Value, operands: Value[]): Value;
}

/** `formula`, of typed values, as one step whose derivative `grad` knows by `name`. */
export const primitive =
  (name: string, formula: (...operands: Value[]) => Value) =>
  (...operands: Value[]): Value =>
    trace().lowering.primitive(name, formula, operands);

/** A JavaScript scalar that has not met a dtype yet: a literal, or an argument of the launch. */
export interface Untyped {
  /** The scalar, or for an argument one of the same JavaScript type. */
  readonly sample: Scalar;
  readonly isLiteral: boolean;
  /** The scalar, or something that the host derives from it, as a value of `dtype`. */
  as<D extends DType>(dtype: D, derived?: Derivation): Value<D>;
}

/** A function for the host to apply to a scalar. Equal names must mean equal functions. */
export interface Derivation {
  readonly name: string;
  readonly derive: (scalar: Scalar) => Scalar;
}

/**
 * One element inside a kernel. Its methods compute nothing: they add steps to the kernel being
 * traced, under the same dtype rules as arrays.
 */
export class Value<D extends DType = DType> {
  /** @internal */
  readonly untyped: Untyped | undefined;
  readonly #parts: readonly Expression[];
  #isUsed = false;

  /** @internal */
  constructor(
    readonly dtype: D,
    source: readonly Expression[] | Untyped,
    /** @internal Index arithmetic is known not to overflow, which compilers can exploit. */
    readonly isIndex = false,
  ) {
    this.untyped = "sample" in source ? source : undefined;
    this.#parts = "sample" in source ? [] : source;
  }

  /** @internal Whether any step has taken it. */
  static isUsed(x: Value): boolean {
    return x.#isUsed;
  }

  /** @internal The machine values that hold it: two for a complex or an emulated 64-bit integer. */
  get parts(): readonly Expression[] {
    this.#isUsed = true;
    return this.untyped ? this.untyped.as(this.dtype).parts : this.#parts;
  }

  /** Integers wrap around, here and in `sub`, `mul` and `neg`. */
  add(other: ValueLike): Value {
    return trace().lowering.binary("add", this, other);
  }

  sub(other: ValueLike): Value {
    return trace().lowering.binary("sub", this, other);
  }

  mul(other: ValueLike): Value {
    return trace().lowering.binary("mul", this, other);
  }

  /** True division: integers give float32. */
  div(other: ValueLike): Value {
    return trace().lowering.binary("div", this, other);
  }

  pow(exponent: ValueLike): Value {
    return trace().lowering.binary("pow", this, exponent);
  }

  /** Integer division that rounds toward zero. Dividing by zero gives zero. */
  quot(other: ValueLike): Value {
    return trace().lowering.binary("quot", this, other);
  }

  /** What `quot` leaves over, with the sign of this value. Dividing by zero gives zero. */
  rem(other: ValueLike): Value {
    return trace().lowering.binary("rem", this, other);
  }

  /** The lesser of two values, or NaN if either is. */
  min(other: ValueLike): Value {
    return trace().lowering.binary("min", this, other);
  }

  /** The greater of two values, or NaN if either is. */
  max(other: ValueLike): Value {
    return trace().lowering.binary("max", this, other);
  }

  neg(): Value {
    return trace().lowering.unary("neg", this);
  }

  abs(): Value {
    return trace().lowering.unary("abs", this);
  }

  /** Bitwise on integers and logical on bool, as are `or`, `xor` and `not`. */
  and(other: ValueLike): Value {
    return trace().lowering.binary("and", this, other);
  }

  or(other: ValueLike): Value {
    return trace().lowering.binary("or", this, other);
  }

  xor(other: ValueLike): Value {
    return trace().lowering.binary("xor", this, other);
  }

  not(): Value {
    return trace().lowering.unary("not", this);
  }

  /** Shifts left. A count that is negative, or the dtype's width or more, shifts every bit out. */
  shl(count: ValueLike): Value {
    return trace().lowering.binary("shl", this, count);
  }

  /** Shifts right, keeping the sign of signed dtypes. */
  shr(count: ValueLike): Value {
    return trace().lowering.binary("shr", this, count);
  }

  eq(other: ValueLike): Value<"bool"> {
    return trace().lowering.compare("eq", this, other);
  }

  ne(other: ValueLike): Value<"bool"> {
    return trace().lowering.compare("ne", this, other);
  }

  lt(other: ValueLike): Value<"bool"> {
    return trace().lowering.compare("lt", this, other);
  }

  le(other: ValueLike): Value<"bool"> {
    return trace().lowering.compare("le", this, other);
  }

  gt(other: ValueLike): Value<"bool"> {
    return trace().lowering.compare("lt", other, this);
  }

  ge(other: ValueLike): Value<"bool"> {
    return trace().lowering.compare("le", other, this);
  }

  /** `a` where this value is true or not zero, else `b`. Both are evaluated. */
  select(a: ValueLike, b: ValueLike): Value {
    return trace().lowering.select(this, a, b);
  }

  /** Converts as `GpuArray.astype` does. */
  astype<T extends DType>(dtype: T): Value<T> {
    return trace().lowering.convert(this, dtype);
  }

  /** @internal JavaScript's own operators would quietly give NaN or a string. */
  [Symbol.toPrimitive](): never {
    throw new ArgumentError(
      "A traced value has no number on the host, so JavaScript's operators cannot use it. " +
        "Write a.add(b) for a + b, a.lt(b) for a < b, and c.select(a, b) for c ? a : b. In the " +
        "body of a kernel, write x.get(i) for x[i], k.when for if, and k.loop for a for loop.",
    );
  }
}
