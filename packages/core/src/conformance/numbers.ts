// What the suite knows about dtypes. It is written apart from the library, so as to check it.
import { f16round } from "@petamoriken/float16";
import type { Complex, DType, ElementOf } from "../index.js";

export type Element = ElementOf<DType>;

const SIGNED = ["int8", "int16", "int32", "int64"] as const;
const UNSIGNED = ["uint8", "uint16", "uint32", "uint64"] as const;
export const INTEGERS = [...SIGNED, ...UNSIGNED] as const;
export const FLOATS = ["float16", "float32", "float64"] as const;
export const COMPLEXES = ["complex64", "complex128"] as const;
export const ALL_DTYPES = ["bool", ...INTEGERS, ...FLOATS, ...COMPLEXES] as const;

export const isComplex = (dtype: DType): boolean => dtype.startsWith("complex");
export const isInteger = (dtype: DType): boolean => dtype.includes("int");
export const isInexact = (dtype: DType): boolean => dtype.startsWith("float") || isComplex(dtype);

/** The width of an integer, a float, or one part of a complex number. */
export const bitsOf = (dtype: DType): number =>
  Number(/\d+/.exec(dtype)?.[0] ?? 1) / (isComplex(dtype) ? 2 : 1);

export function rangeOf(dtype: DType): [min: bigint, max: bigint] {
  const count = 1n << BigInt(bitsOf(dtype));
  return dtype.startsWith("int") ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

const FORMATS: Readonly<Record<number, { digits: number; leastExponent: number }>> = {
  16: { digits: 11, leastExponent: -14 },
  32: { digits: 24, leastExponent: -126 },
  64: { digits: 53, leastExponent: -1022 },
};

/** The gap between 1 and the next float. */
export const epsilonOf = (dtype: DType): number => 2 ** (1 - FORMATS[bitsOf(dtype)].digits);

export const leastNormalOf = (dtype: DType): number => 2 ** FORMATS[bitsOf(dtype)].leastExponent;

/** The gap between neighbouring floats around `x`. */
export const ulpOf = (x: number, dtype: DType): number =>
  Math.max(2 ** Math.min(1023, Math.floor(Math.log2(Math.abs(x)))), leastNormalOf(dtype)) *
  epsilonOf(dtype);

export const roundTo = (x: number, dtype: DType): number =>
  bitsOf(dtype) === 16 ? f16round(x) : bitsOf(dtype) === 32 ? Math.fround(x) : x;

export const toComplex = (x: Element): Complex =>
  typeof x === "object" ? x : { re: Number(x), im: 0 };

export const magnitude = (x: Element): number =>
  typeof x === "object" ? Math.hypot(x.re, x.im) : Math.abs(Number(x));

/** The element of `dtype` for an exact result: floats round, and integers wrap. */
export function stored(x: Element, dtype: DType): Element {
  const { re, im } = toComplex(x);
  if (dtype === "bool") return re !== 0 || im !== 0;
  if (isComplex(dtype)) return { re: roundTo(re, dtype), im: roundTo(im, dtype) };
  if (!isInteger(dtype)) return roundTo(re, dtype);
  const whole = typeof x === "bigint" ? x : BigInt(re);
  const wrapped = dtype.startsWith("u")
    ? BigInt.asUintN(bitsOf(dtype), whole)
    : BigInt.asIntN(bitsOf(dtype), whole);
  return bitsOf(dtype) === 64 ? wrapped : Number(wrapped);
}

/** Arithmetic on elements of any one kind: exact for bigints, and float64 for the rest. */
export function plus(a: Element, b: Element): Element {
  if (typeof a === "bigint" && typeof b === "bigint") return a + b;
  if (typeof a !== "object" && typeof b !== "object") return Number(a) + Number(b);
  const [x, y] = [toComplex(a), toComplex(b)];
  return { re: x.re + y.re, im: x.im + y.im };
}

export function times(a: Element, b: Element): Element {
  if (typeof a === "bigint" && typeof b === "bigint") return a * b;
  if (typeof a !== "object" && typeof b !== "object") return Number(a) * Number(b);
  const [x, y] = [toComplex(a), toComplex(b)];
  return { re: x.re * y.re - x.im * y.im, im: x.re * y.im + x.im * y.re };
}

export const minus = (a: Element, b: Element): Element =>
  plus(a, times(b, typeof b === "bigint" ? -1n : -1));

export const conjugated = (x: Element): Element =>
  typeof x === "object" ? { re: x.re, im: -x.im } : x;

export function showElement(x: unknown): string {
  if (Array.isArray(x)) return `[${x.map(showElement).join(", ")}]`;
  if (typeof x === "bigint") return `${x}n`;
  if (typeof x !== "object" || x === null) return Object.is(x, -0) ? "-0" : String(x);
  return `{ ${Object.entries(x)
    .map(([key, value]) => `${key}: ${showElement(value)}`)
    .join(", ")} }`;
}
