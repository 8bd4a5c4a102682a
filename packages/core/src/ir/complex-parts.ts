// Complex values taken apart. A value of any other dtype is its own real part.
import { isComplex } from "../dtype/dtypes.js";
import { constant, join, split } from "./machine.js";
import type { Value } from "./value.js";

export const realPart = (x: Value): Value => (isComplex(x.dtype) ? split(x)[0] : x);

export const imaginaryPart = (x: Value): Value =>
  isComplex(x.dtype) ? split(x)[1] : constant(0, x.dtype);

export const conjugate = (x: Value): Value =>
  isComplex(x.dtype) ? join(x.dtype, [realPart(x), imaginaryPart(x).neg()]) : x;

/** Applies `change` to a real value, or to each part of a complex one. */
export const mapParts = (x: Value, change: (part: Value) => Value): Value =>
  isComplex(x.dtype) ? join(x.dtype, [change(realPart(x)), change(imaginaryPart(x))]) : change(x);
