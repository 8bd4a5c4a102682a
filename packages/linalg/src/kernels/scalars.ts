// Steps on one real or complex element.
import { conj, imag, real, type Value } from "@gpuarray/core";
import { isComplex } from "../dtypes.js";

export const conjugate = (x: Value): Value => (isComplex(x.dtype) ? conj(x) : x);

export const realPart = (x: Value): Value => (isComplex(x.dtype) ? real(x) : x);

const overParts = (x: Value, term: (part: Value) => Value): Value =>
  isComplex(x.dtype) ? term(real(x)).add(term(imag(x))) : term(x);

export const squaredSize = (x: Value): Value => overParts(x, (part) => part.mul(part));

/** |re| + |im|, by which LAPACK picks pivots. */
export const roughSize = (x: Value): Value => overParts(x, (part) => part.abs());

/** Unlike the modulus, it cannot overflow. */
export const largerPart = (x: Value): Value =>
  isComplex(x.dtype) ? real(x).abs().max(imag(x).abs()) : x.abs();
