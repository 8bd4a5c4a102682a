import { checkArray } from "../../api/arguments.js";
import type { GpuArray, MaybeArray, OutOption } from "../../api/array.js";
import type { Result } from "../../api/inference.js";
import { checkDType, isFloat, itemSize, type DType } from "../../dtype/dtypes.js";
import { DTypeError } from "../../errors.js";
import { halfBits, halfFromBits } from "../../ir/lower/half.js";
import { join, split } from "../../ir/machine.js";
import { bitsOfFloat, floatOfBits } from "../../ir/maths/bits.js";
import { Value } from "../../ir/value.js";
import { variants } from "../../kernels/variants.js";
import { unary } from "../elementwise/signatures.js";

/** An integer whose low bits are those of `x` in memory. */
function bitsOf(x: Value): Value {
  if (x.dtype === "float16") return halfBits(x);
  if (x.dtype !== "complex64") return isFloat(x.dtype) ? bitsOfFloat(x) : x;
  const [low, high] = split(x).map((part) => bitsOfFloat(part).astype("uint64"));
  return high.shl(32).or(low);
}

function fromBits(bits: Value, dtype: DType): Value {
  if (dtype === "float16") return halfFromBits(bits.astype("uint16").astype("uint32"));
  if (isFloat(dtype)) return floatOfBits(bits.astype(dtype === "float32" ? "uint32" : "uint64"));
  if (dtype !== "complex64") return bits.astype(dtype);
  const parts = [bits, bits.shr(32)].map((word) => fromBits(word, "float32"));
  return join(dtype, parts);
}

const castTo = /* @__PURE__ */ variants((dtype: DType) =>
  unary<"same">("bitcast", (x) => (x.dtype === dtype ? x : fromBits(bitsOf(x), dtype))),
);

/**
 * A copy whose elements have the same bits in another dtype of the same size, as NumPy's `view`
 * shows them. A NaN stays a NaN, but may not keep its sign and payload.
 */
export function bitcast<T extends DType, Out extends MaybeArray = undefined>(
  x: GpuArray,
  dtype: T,
  options?: OutOption<Out>,
): Result<T, Out>;
export function bitcast<T extends DType>(x: Value, dtype: T): Value<T>;
export function bitcast(x: GpuArray | Value, dtype: DType, options?: OutOption): GpuArray | Value {
  const from = (x instanceof Value ? x : checkArray("bitcast", "x", x)).dtype;
  checkDType("bitcast", dtype);
  if (itemSize(from) !== itemSize(dtype)) {
    throw new DTypeError(
      `bitcast: ${from} has ${8 * itemSize(from)} bits, but ${dtype} has ${8 * itemSize(dtype)}. ` +
        `Choose a dtype of the same size, or convert the values with astype.`,
    );
  }
  return x instanceof Value ? castTo(dtype)(x.astype(from)) : castTo(dtype)(x, options);
}
