import type { GpuArray } from "../api/array.js";
import { isComplex } from "../dtype/dtypes.js";
import { conjugate } from "../ir/complex-parts.js";
import { elementwise } from "../kernels/elementwise.js";
import { swapLastAxes } from "../kernels/product.js";
import type { Transposition } from "./arguments.js";

const conjugated = elementwise(conjugate, { name: "conjugate" });

/** The matrices that a `trans` option stands for. Only conjugation makes a copy. */
export function applyTransposition(a: GpuArray, trans: Transposition): GpuArray {
  if (trans === "none") return a;
  return swapLastAxes(trans === "conjugate" && isComplex(a.dtype) ? conjugated(a) : a);
}
