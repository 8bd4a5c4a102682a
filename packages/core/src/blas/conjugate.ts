import type { GpuArray } from "../api/array.js";
import { isComplex } from "../dtype/dtypes.js";
import { join, split } from "../ir/machine.js";
import type { Value } from "../ir/value.js";
import { elementwise } from "../kernels/elementwise.js";
import { swapLastAxes } from "../kernels/product.js";
import type { Transposition } from "./arguments.js";

export function conjugate(x: Value): Value {
  if (!isComplex(x.dtype)) return x;
  const [re, im] = split(x);
  return join(x.dtype, [re, im.neg()]);
}

const conjugated = elementwise(conjugate, { name: "conjugate" });

/** The matrices that a `trans` option stands for. Only conjugation makes a copy. */
export function applyTransposition(a: GpuArray, trans: Transposition): GpuArray {
  if (trans === "none") return a;
  return swapLastAxes(trans === "conjugate" && isComplex(a.dtype) ? conjugated(a) : a);
}
