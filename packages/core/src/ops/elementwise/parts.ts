// The parts of complex numbers. Unlike NumPy's, `real` and `imag` give new arrays and not views.
import type { MaybeArray, Operand, OutOption } from "../../api/array.js";
import type { CommonOf, Result } from "../../api/inference.js";
import type { Promote } from "../../dtype/inference.js";
import { conjugate, imaginaryPart, realPart } from "../../ir/complex-parts.js";
import { join } from "../../ir/machine.js";
import { arctan2 } from "../../ir/maths/angles.js";
import { checkReal } from "../../ir/maths/function.js";
import type { Value, ValueLike } from "../../ir/value.js";
import { binary, unary } from "./signatures.js";

/** The number with these real parts, exactly: in complex128 if they are float64, else in complex64. */
export const complex = /* @__PURE__ */ binary(
  "complex",
  (re, im) => {
    checkReal("complex", re.dtype);
    if (re.dtype === "float64") return join("complex128", [re, im]);
    return join("complex64", [re.astype("float32"), im.astype("float32")]);
  },
  "common",
) as {
  <A extends Operand, B extends Operand, Out extends MaybeArray = undefined>(
    re: A,
    im: B,
    options?: OutOption<Out>,
  ): Result<Promote<CommonOf<[A, B]>, "complex64">, Out>;
  (re: ValueLike, im: ValueLike): Value;
};

/** The real part. */
export const real = unary<"real">("real", realPart);

/** The imaginary part, which is zero for a dtype that is not complex. */
export const imag = unary<"real">("imag", imaginaryPart);

/** The angle from the positive real axis, from -π to π. */
export const angle = unary<"realInexact">("angle", (x) => arctan2(imaginaryPart(x), realPart(x)));

/** The complex conjugate. */
export const conj = unary<"same">("conj", conjugate);
