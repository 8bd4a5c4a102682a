// The parts of complex numbers. Unlike NumPy's, `real` and `imag` give new arrays and not views.
import { isComplex } from "../../dtype/dtypes.js";
import { DTypeError } from "../../errors.js";
import { conjugate, imaginaryPart, realPart } from "../../ir/complex-parts.js";
import { arctan2 } from "../../ir/maths/angles.js";
import { trace } from "../../ir/trace.js";
import type { Value } from "../../ir/value.js";
import { unary } from "./signatures.js";

/** `x`, for a function that has no meaning for complex values. */
export function checkReal(name: string, x: Value): Value {
  if (!isComplex(x.dtype)) return x;
  throw new DTypeError(
    `${trace().emitter.operation}: ${name} is not defined for ${x.dtype}. Pass real(x) or imag(x).`,
  );
}

/** The real part. */
export const real = unary<"real">("real", realPart);

/** The imaginary part, which is zero for a dtype that is not complex. */
export const imag = unary<"real">("imag", imaginaryPart);

/** The angle from the positive real axis, from -π to π. */
export const angle = unary<"realInexact">("angle", (x) => arctan2(imaginaryPart(x), realPart(x)));

/** The complex conjugate. */
export const conj = unary<"same">("conj", conjugate);
