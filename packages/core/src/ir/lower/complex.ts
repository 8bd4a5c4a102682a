import { mapParts } from "../complex-parts.js";
import { constant, join, split } from "../machine.js";
import { isNan } from "../maths/bits.js";
import { complexPower } from "../maths/complex/exponential.js";
import { hypot } from "../maths/roots.js";
import type { Value } from "../value.js";
import type { Rules } from "./rules.js";

const onParts =
  (combine: (a: Value[], b: Value[]) => Value[]) =>
  (a: Value, b: Value): Value =>
    join(a.dtype, combine(split(a), split(b)));

/** Smith's method: scaling by the divisor's larger part avoids needless overflow. */
const divide = onParts(([a, b], [c, d]) => {
  const isWide = c.abs().ge(d.abs());
  const [large, small] = [isWide.select(c, d), isWide.select(d, c)];
  const [first, second] = [isWide.select(a, b), isWide.select(b, a)];
  const isZero = large.eq(0);
  const ratio = small.div(large);
  const scale = large.add(small.mul(ratio));
  const im = second.sub(first.mul(ratio)).div(scale);
  const zero = constant(0, a.dtype);
  return [
    isZero.select(a.div(zero), first.add(second.mul(ratio)).div(scale)),
    isZero.select(b.div(zero), isWide.select(im, im.neg())),
  ];
});

/** NumPy orders complex numbers by real part, then by imaginary part. */
const ordered =
  (method: "lt" | "le") =>
  (a: Value, b: Value): Value => {
    const [[aRe, aIm], [bRe, bIm]] = [split(a), split(b)];
    const byReal = aRe.lt(bRe).and(isNan(aIm).or(isNan(bIm)).not());
    return byReal.or(aRe.eq(bRe).and(aIm[method](bIm)));
  };

export const complexRules: Rules = {
  add: onParts(([a, b], [c, d]) => [a.add(c), b.add(d)]),
  sub: onParts(([a, b], [c, d]) => [a.sub(c), b.sub(d)]),
  mul: onParts(([a, b], [c, d]) => [a.mul(c).sub(b.mul(d)), a.mul(d).add(b.mul(c))]),
  div: divide,
  pow: complexPower,
  neg: (z) => mapParts(z, (part) => part.neg()),
  abs: (z) => hypot(...split(z)),
  min: (a, b) => a.le(b).or(isNan(a)).select(a, b),
  max: (a, b) => a.ge(b).or(isNan(a)).select(a, b),
  eq(a, b) {
    const [[aRe, aIm], [bRe, bIm]] = [split(a), split(b)];
    return aRe.eq(bRe).and(aIm.eq(bIm));
  },
  ne: (a, b) => a.eq(b).not(),
  lt: ordered("lt"),
  le: ordered("le"),
};
