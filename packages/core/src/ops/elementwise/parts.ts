// The parts of complex numbers. Unlike NumPy's, `real` and `imag` give new arrays and not views.
import { conjugate, imaginaryPart, realPart } from "../../ir/complex-parts.js";
import { arctan2 } from "../../ir/maths/angles.js";
import { unary } from "./signatures.js";

/** The real part. */
export const real = unary<"real">("real", realPart);

/** The imaginary part, which is zero for a dtype that is not complex. */
export const imag = unary<"real">("imag", imaginaryPart);

/** The angle from the positive real axis, from -π to π. */
export const angle = unary<"realInexact">("angle", (x) => arctan2(imaginaryPart(x), realPart(x)));

/** The complex conjugate. */
export const conj = unary<"same">("conj", conjugate);
